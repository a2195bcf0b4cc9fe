#include "harness/judge/verified_digest.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/support/hash.hpp"

namespace intrincheck {
namespace {

// An entry holds the unjudged cases, each issue's cases, and for a bounded op with a worst case: its rank,
// its words, and a byte for each peak, in hundredths.
constexpr std::size_t peak_words = Errors::bin_count / sizeof(Bits);
using PeakBytes = std::array<std::uint8_t, Errors::bin_count>;
using PeakWords = std::array<Bits, peak_words>;

}  // namespace

VerifiedDigest::VerifiedDigest(const Kernel& kernel, const Judge& judge, const std::string& cases,
                               const Sums& digests)
    : kernel_(kernel),
      key_(LedgerKey{
          hash64(fmt::format("vouched {} {} {}", judge.fingerprint(), cases, fmt::join(digests, " ")))}) {}

std::optional<Tally> VerifiedDigest::find(const Ledger& ledger, std::uint64_t cases,
                                          std::size_t issues) const {
  const std::optional<Sums> entry = ledger.find(key_);
  const std::size_t inputs = kernel_.input_words();
  const std::size_t results = kernel_.result_words().size();
  if (!entry || (entry->size() != 1 + issues && entry->size() != 3 + issues + inputs + results + peak_words))
    return std::nullopt;
  auto next = entry->begin();
  const auto take = [&](std::size_t count) {
    const auto first = std::exchange(next, next + static_cast<std::ptrdiff_t>(count));
    return Sums(first, next);
  };
  Tally tally;
  tally.counts.unjudged = *next++;
  tally.counts.checked = cases - tally.counts.unjudged;
  for (const Bits count : take(issues)) {
    tally.issues.push_back({count});
    tally.counts.known += count;
  }
  if (next == entry->end()) return tally;
  tally.errors.rank.first = *next++ != 0;
  tally.errors.rank.second = std::bit_cast<double>(*next++);
  tally.errors.worst = Witness{take(inputs), take(results)};
  PeakWords words{};
  std::ranges::copy(take(peak_words), words.begin());
  std::ranges::transform(std::bit_cast<PeakBytes>(words), tally.errors.peaks.begin(),
                         [](std::uint8_t peak) { return static_cast<float>(peak) / 100; });
  return tally;
}

bool VerifiedDigest::store(Ledger& ledger, const Tally& tally, std::size_t issues) const {
  if (tally.counts.mismatched + tally.counts.drifted > 0) return false;
  Sums entry{tally.counts.unjudged};
  for (std::size_t i = 0; i < issues; ++i)
    entry.push_back(i < tally.issues.size() ? tally.issues[i].cases : 0);
  if (const Errors& errors = tally.errors; errors.worst) {
    entry.insert(entry.end(),
                 {errors.rank.first ? Bits{1} : Bits{0}, std::bit_cast<Bits>(errors.rank.second)});
    entry.insert(entry.end(), errors.worst->inputs.begin(), errors.worst->inputs.end());
    entry.insert(entry.end(), errors.worst->actual.begin(), errors.worst->actual.end());
    PeakBytes bytes{};
    std::ranges::transform(errors.peaks, bytes.begin(), [](float peak) {
      return static_cast<std::uint8_t>(std::min(100 * peak, 255.0F));
    });
    std::ranges::copy(std::bit_cast<PeakWords>(bytes), std::back_inserter(entry));
  }
  ledger.store(key_, entry);
  return true;
}

}  // namespace intrincheck
