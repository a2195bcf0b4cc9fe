#include "harness/judge/ledger.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/support/error.hpp"
#include "harness/support/hash.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::string_view heading = "intrincheck-ledger 1";
constexpr std::size_t journal_limit = 256 * mebibyte;

std::string line_for(LedgerKey key, const Sums& sums) {
  const std::string body = fmt::format("{:016x} {:x}", static_cast<std::uint64_t>(key), fmt::join(sums, " "));
  return fmt::format("{} {:08x}", body, static_cast<std::uint32_t>(hash64(body)));
}

}  // namespace

void Ledger::add_lines(std::string_view lines) {
  const std::scoped_lock lock(mutex_);
  while (!lines.empty()) {
    const std::string_view line = trim(take_line(lines));
    Sums numbers;
    for (const std::string_view word : split(line, " "))
      std::from_chars(word.begin(), word.end(), numbers.emplace_back(), 16);
    if (numbers.size() < 3) continue;
    const auto key = static_cast<LedgerKey>(numbers.front());
    const Sums sums(numbers.begin() + 1, numbers.end() - 1);
    if (line_for(key, sums) == line) entries_[key] = sums;
  }
}

void Ledger::add(std::string_view text, std::string_view origin) {
  if (trim(take_line(text)) != heading)
    throw UserError(fmt::format("{} does not begin with '{}'", printable(origin), heading));
  add_lines(text);
}

void Ledger::keep_in(const Cache& cache) {
  if (cache.directory().empty()) return;
  journal_ = cache.directory() / "ledger-1.txt";
  add_lines(read_if_present(journal_, journal_limit).value_or(""));
}

std::optional<Sums> Ledger::find(LedgerKey key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(key);
  return found == entries_.end() ? std::nullopt : std::optional(found->second);
}

void Ledger::store(LedgerKey key, const Sums& sums) {
  const std::scoped_lock lock(mutex_);
  entries_[key] = sums;
  try {
    // The line end comes first, so that a line cut short by a crash does not spoil the next.
    if (!journal_.empty()) append_to_file(journal_, "\n" + line_for(key, sums));
  } catch (const UserError&) {
    journal_.clear();
  }
}

void Ledger::note_observed(LedgerKey key) {
  const std::scoped_lock lock(mutex_);
  observed_.push_back(key);
}

std::vector<LedgerKey> Ledger::observed() const {
  const std::scoped_lock lock(mutex_);
  return observed_;
}

std::string Ledger::text_for(std::vector<LedgerKey> keys) const {
  const std::scoped_lock lock(mutex_);
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  std::string text = std::string(heading) + "\n";
  for (const LedgerKey key : keys) text += line_for(key, entries_.at(key)) + "\n";
  return text;
}

}  // namespace intrincheck
