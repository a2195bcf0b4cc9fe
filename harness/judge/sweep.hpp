// Judges a sweep by its digests, and case by case where they differ.
#pragma once

#include "harness/device/device.hpp"
#include "harness/judge/prediction.hpp"

namespace intrincheck {

/// The sweep kernel of one program.
struct SweepKernel {
  const Kernel* kernel = nullptr;
  Module* module = nullptr;
  std::size_t position = 0;
  IssueList issues;
  bool notes_drift = false;
};

struct SweepTally {
  Tally tally;
  /// Blocks whose digest was wrong although every result fetched from them was right.
  std::uint64_t unexplained_blocks = 0;
  /// Over all blocks.
  Sums digests;
  /// The entry that says these very results were verified, if there is one.
  std::optional<LedgerKey> verified;
};

/// Structured inputs must already be staged on the device. The prediction of a bounded op is not used.
SweepTally judge_sweep(const SweepKernel& sweep_kernel, const Prediction& prediction, Ledger& ledger,
                       StructuredInputs& inputs);

/// Fetches every result of some blocks, and judges each. `digests` are those that the device gave for all
/// blocks.
SweepTally judge_blocks(const SweepKernel& sweep_kernel, const SweepLayout& layout,
                        std::span<const Blocks> runs, const Columns& digests, StructuredInputs& inputs);

}  // namespace intrincheck
