// Compares results with what the reference allows.
#pragma once

#include "harness/judge/accuracy.hpp"
#include "harness/judge/known_issues.hpp"
#include "reference/formula.hpp"

namespace intrincheck {

/// In cases. Each case is either checked or unjudged; the other counts are parts of those.
struct Counts {
  std::uint64_t checked = 0;
  std::uint64_t unjudged = 0;
  /// Wrong, and not a known issue.
  std::uint64_t mismatched = 0;
  std::uint64_t known = 0;
  /// Allowed, but not what this architecture was observed to give.
  std::uint64_t drifted = 0;

  Counts& operator+=(const Counts& other);
  friend bool operator==(const Counts&, const Counts&) = default;
};

/// What judging some cases found.
struct Tally {
  static constexpr std::size_t witness_limit = 3;

  struct OfIssue {
    std::uint64_t cases = 0;
    /// Cases that the issue says go wrong, and that did not.
    std::uint64_t unexpected_passes = 0;
    std::optional<Witness> witness;
    Bits fingerprint = 0;
  };

  Counts counts;
  std::vector<Witness> wrong;
  /// The sum of a hash of each wrong case, with its inputs and results.
  Bits fingerprint = 0;
  std::optional<Witness> drift;
  /// In the order of the judge's issues.
  std::vector<OfIssue> issues;
  /// Of a bounded op.
  Errors errors;

  /// Keeps the witnesses that come first.
  Tally& operator+=(const Tally& other);
};

/// The parts of a judgement as terms, for the judge and the ledger to share.
class Expectation {
 public:
  Expectation(const Kernel& kernel, Terms inputs);

  /// The result words that sm_90 is observed to give, defects apart.
  Terms observed() const;
  Term allows(const Terms& words) const;
  Term is_observed(const Terms& words) const;
  /// The condition that no bit of any result is specified.
  Term is_unspecified() const;
  const Outcomes& words() const { return words_; }
  const Terms& inputs() const { return inputs_; }
  const std::optional<Interval>& interval() const { return interval_; }

 private:
  std::vector<Type> types_;
  Terms inputs_;
  Outcomes words_;
  std::optional<Interval> interval_;
};

class Judge {
 public:
  /// `notes_drift` says whether the results come from the observed architecture. Only the first
  /// `result_count` result words are judged, if that is not 0.
  Judge(const Kernel& kernel, const IssueList& issues, bool notes_drift, std::size_t result_count = 0);

  /// The multiprecision reference confirms each witness that another engine finds.
  Tally judge(const Rows& inputs, const Rows& actual, Engine engine) const;

  /// Null unless the op is bounded.
  const BoundJudge* bounds() const { return bounds_ ? &*bounds_ : nullptr; }
  /// Bytes that differ between any two judges that might differ, also across builds.
  std::string fingerprint() const { return formula_.fingerprint() + (bounds_ ? bounds_->fingerprint() : ""); }

 private:
  std::optional<BoundJudge> bounds_;
  Formula formula_;
  std::size_t issue_count_;
};

}  // namespace intrincheck
