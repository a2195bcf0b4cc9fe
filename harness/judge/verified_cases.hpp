// Keeps the multiprecision reference's work. Most results are the same on every target and with every
// release.
#pragma once

#include <mutex>
#include <unordered_map>

#include "generators/spec.hpp"
#include "harness/judge/judge.hpp"
#include "harness/support/cache.hpp"

namespace intrincheck {

/// Any thread may call it.
class VerifiedCases {
 public:
  VerifiedCases(Cache cache, Seed seed);

  /// Gives multiprecision's tally. If that has judged these very results by this very formula before, a
  /// faster engine does the work, and must come to the same tally.
  Tally judge(const Judge& judge, const Rows& inputs, const Rows& actual);
  /// Adds what is new to the cache.
  void save() const;

 private:
  /// From the hash of a judgement to that of its tally.
  using Hashes = std::unordered_map<std::uint64_t, std::uint64_t>;

  Hashes load() const;

  Cache cache_;
  std::string key_;
  std::mutex mutex_;
  Hashes stored_;
  Hashes added_;
};

}  // namespace intrincheck
