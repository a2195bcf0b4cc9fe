// Passes most results of an exhaustive sweep of a bounded op in bulk, and leaves the rest to the judge.
#pragma once

#include <atomic>

#include "harness/device/device.hpp"
#include "harness/judge/judge.hpp"

namespace intrincheck {

/// Any thread may call it.
class Prefilter {
 public:
  Prefilter(const Kernel& kernel, const Judge& judge);

  /// Whether the program is one that it can take: bounded, with one operand of 32 bits.
  static bool takes(const Kernel& kernel);

  /// Judges the results for the inputs from `first` on.
  Tally judge(std::uint32_t first, const Fetched& results);

 private:
  void filter_runs(std::uint32_t first, const Fetched& results, Tally& tally);
  void filter_pairs(std::uint32_t first, const Fetched& results, Tally& tally);
  void judge_rows(std::uint32_t first, const Fetched& results, std::span<const std::uint32_t> rows,
                  Tally& tally) const;

  const Judge& judge_;
  Type type_;
  /// The greatest severity so far. Only a result that might exceed it needs a closer look.
  std::atomic<double> worst_ = 0;
  /// For each lane and 16-bit input: one more than a result that was right, or 0.
  std::vector<std::atomic<std::uint32_t>> passed_;
};

}  // namespace intrincheck
