// A folder of results that cost time to make, shared by concurrent runs.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "harness/support/files.hpp"

namespace intrincheck {

class Cache {
 public:
  static constexpr std::uintmax_t default_limit = 2048 * mebibyte;

  /// A cache that keeps nothing.
  Cache() = default;
  /// Keeps nothing if the folder cannot be made. Beyond `limit` bytes, the entries longest unused go.
  explicit Cache(const fs::path& directory, std::uintmax_t limit = default_limit);

  /// $INTRINCHECK_CACHE, or intrincheck under $XDG_CACHE_HOME or ~/.cache, with a limit of
  /// $INTRINCHECK_CACHE_MIB. Throws UserError if that is no number.
  static Cache standard();

  /// Nothing if the entry is absent or damaged.
  std::optional<std::vector<std::string>> get(std::string_view key) const;
  /// A full disk loses the entry, not the run.
  void put(std::string_view key, const std::vector<std::string>& parts) const;

  /// Empty if nothing is kept.
  const fs::path& directory() const { return directory_; }

 private:
  void prune() const;

  fs::path directory_;
  std::uintmax_t limit_ = 0;
  /// How many bytes may be added before the folder is measured again. Copies share it.
  std::shared_ptr<std::atomic<std::intmax_t>> room_;
};

}  // namespace intrincheck
