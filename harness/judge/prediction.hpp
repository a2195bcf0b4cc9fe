// What the reference expects of a whole sweep.
#pragma once

#include <functional>

#include "harness/emit/sweep_layout.hpp"
#include "harness/judge/judge.hpp"
#include "harness/judge/ledger.hpp"

namespace intrincheck {

/// The structured cases of one spec, made when they are first needed. Any thread may call it.
class StructuredInputs {
 public:
  /// They are made in `storage`, whose memory thus serves one spec after another.
  StructuredInputs(InputSpec spec, Columns& storage) : spec_(std::move(spec)), columns_(storage) {}
  const Columns& get();

 private:
  InputSpec spec_;
  std::once_flag made_;
  Columns& columns_;
};

/// The rows of some of a sweep's cases. They have no columns if the sweep is exhaustive.
Rows sweep_rows(const SweepLayout& layout, StructuredInputs& inputs, std::uint64_t first, std::size_t count);

/// Bytes that differ between any two sweeps whose number or structured inputs might differ.
std::string cases_fingerprint(const Kernel& kernel, const SweepLayout& layout);

/// The sweep of a program whose only defects are the given known issues.
class Prediction {
 public:
  Prediction(const Kernel& kernel, const IssueList& issues);

  const SweepLayout& layout() const { return layout_; }
  LedgerKey key() const { return key_; }
  /// Pairs of factors: those of each digest, of the count of unjudged cases, and of each issue's count.
  const Terms& factors() const { return factors_; }
  int word_bits() const { return word_bits_; }

  /// Whether the sums begin with these digests.
  static bool matches(const Sums& sums, const Sums& digests);
  /// What judging `count` cases would find, given their sums.
  Tally tally(const Sums& sums, std::uint64_t count) const;

 private:
  SweepLayout layout_;
  Terms factors_;
  std::size_t issue_count_;
  LedgerKey key_{};
  int word_bits_ = 0;
};

/// The sums of each block. Predictions with the same cases are computed together, which shares much of the
/// work.
std::vector<Sums> block_sums(std::span<const Prediction* const> predictions, StructuredInputs& inputs);
Sums total_of(const std::vector<Sums>& blocks);

/// Makes the entries that the ledger lacks. The predictions must all be exhaustive, or all have these inputs.
/// `made` is called with the number of entries just added.
void complete(Ledger& ledger, std::span<const Prediction* const> predictions, StructuredInputs& inputs,
              const std::function<void(std::size_t)>& made = {});

}  // namespace intrincheck
