// A folder of results that cost time to make, shared by concurrent runs.
#pragma once

#include <vector>

#include "harness/support/files.hpp"

namespace intrincheck {

class Cache {
 public:
  /// A cache that keeps nothing.
  Cache() = default;
  /// Keeps nothing if the folder cannot be made.
  explicit Cache(const fs::path& directory);
  /// $INTRINCHECK_CACHE, or intrincheck under $XDG_CACHE_HOME or ~/.cache.
  static Cache standard();

  /// Nothing if the entry is absent or damaged.
  std::optional<std::vector<std::string>> get(std::string_view key) const;
  /// A full disk loses the entry, not the run.
  void put(std::string_view key, const std::vector<std::string>& parts) const;

  /// Empty if nothing is kept.
  const fs::path& directory() const { return directory_; }

 private:
  fs::path directory_;
};

}  // namespace intrincheck
