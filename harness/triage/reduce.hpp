// Takes from failing kernels whatever they fail without.
#pragma once

#include <cstdio>

#include "harness/result/result.hpp"
#include "harness/triage/candidates.hpp"

namespace intrincheck {

struct Failure {
  /// Its hint is a wrong case, if it ran.
  Candidate candidate;
  Problem problem;
  /// The packed kernel in which it went wrong, if it was in one.
  std::shared_ptr<const Candidate> pack;
  /// The known issue that was shown to be its cause, or null.
  const KnownIssue* known = nullptr;
  /// How many chains came down to it.
  std::uint64_t count = 1;
  /// In a tier, a hash of each of them.
  std::vector<std::uint32_t> origins;
};

/// Says for each kernel how it fails, if it does.
using Tester = std::function<std::vector<std::optional<Failure>>(std::span<const Candidate>)>;

/// What the failures that are taken for one have in common: their known issue, or else their outline.
std::string merge_key(const Failure& failure);

/// Reduces them all together, a step a round, until no step has the same symptom and the same known issue.
std::vector<Failure> reduce(std::vector<Failure> failures, const Tester& test, const OpSampler& sampler,
                            std::FILE* progress = nullptr);

}  // namespace intrincheck
