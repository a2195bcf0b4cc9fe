#include "harness/support/cache.hpp"

#include <algorithm>
#include <charconv>

#include "harness/support/error.hpp"
#include "harness/support/hash.hpp"
#include "harness/support/text.hpp"

// An entry is a line with the hash of its key and body, then the body: each part's length on a line, and the
// part.

namespace intrincheck {
namespace {

constexpr std::string_view layout = "objects-1";
constexpr std::size_t entry_limit = 1024 * mebibyte;

std::string seal(std::string_view name, std::string_view body) {
  return hash_text(std::string(name) + hash_text(body));
}

}  // namespace

Cache::Cache(const fs::path& directory, std::uintmax_t limit)
    : limit_(limit), room_(std::make_shared<std::atomic<std::intmax_t>>(0)) {
  std::error_code error;
  fs::create_directories(directory / layout, error);
  if (!error) directory_ = directory;
}

Cache Cache::standard() {
  std::uintmax_t limit = default_limit;
  if (const auto text = environment_variable("INTRINCHECK_CACHE_MIB")) {
    const auto mebibytes = parse_number<std::uint32_t>(trim(*text));
    if (!mebibytes) throw UserError("INTRINCHECK_CACHE_MIB must be a whole number, not " + printable(*text));
    limit = *mebibytes * mebibyte;
  }
  if (const auto chosen = environment_variable("INTRINCHECK_CACHE")) return Cache(*chosen, limit);
  if (const auto base = environment_variable("XDG_CACHE_HOME"))
    return Cache(fs::path(*base) / "intrincheck", limit);
  if (const auto home = environment_variable("HOME"))
    return Cache(fs::path(*home) / ".cache" / "intrincheck", limit);
  return {};
}

// Leaves an eighth free, so that the folder is seldom measured.
void Cache::prune() const {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  std::uintmax_t total = 0;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory_ / layout, error)) {
    const std::uintmax_t size = entry.file_size(error);
    if (error) continue;
    entries.emplace_back(entry.last_write_time(error), size, entry.path());
    total += size;
  }
  std::ranges::sort(entries);
  for (const auto& [used, size, path] : entries) {
    if (total <= limit_ - (limit_ / 8)) break;
    fs::remove(path, error);
    total -= size;
  }
  *room_ = static_cast<std::intmax_t>(limit_ / 8);
}

std::optional<std::vector<std::string>> Cache::get(std::string_view key) const {
  if (directory_.empty()) return std::nullopt;
  const std::string name = hash_text(key);
  std::string contents;
  try {
    contents = read_if_present(directory_ / layout / name, entry_limit).value_or("");
  } catch (const UserError&) {
    return std::nullopt;
  }
  std::string_view body = contents;
  const std::string_view stored_seal = take_line(body);
  if (stored_seal != seal(name, body)) return std::nullopt;

  std::error_code ignored;
  fs::last_write_time(directory_ / layout / name, fs::file_time_type::clock::now(), ignored);
  std::vector<std::string> parts;
  while (!body.empty()) {
    const std::string_view line = take_line(body);
    std::size_t length = 0;
    std::from_chars(line.begin(), line.end(), length);
    parts.emplace_back(body.substr(0, length));
    body.remove_prefix(parts.back().size());
  }
  return parts;
}

void Cache::put(std::string_view key, const std::vector<std::string>& parts) const {
  if (directory_.empty()) return;
  const std::string name = hash_text(key);
  std::string body;
  for (const std::string& part : parts) body.append(std::to_string(part.size())).append("\n").append(part);
  try {
    write_file(directory_ / layout / name, seal(name, body) + "\n" + body);
  } catch (const UserError&) {
    return;
  }
  *room_ -= std::ssize(body);
  if (*room_ <= 0) prune();
}

}  // namespace intrincheck
