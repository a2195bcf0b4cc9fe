// A kernel without what triggers a known defect.
#pragma once

#include "harness/judge/known_issues.hpp"
#include "reference/formula.hpp"

namespace intrincheck {

struct Cure {
  Kernel kernel;
  Columns inputs;
};

/// Each value that the issues' patterns mark is stored by what computes it, and loaded by what uses it;
/// marked surroundings become plain ones. So every op still runs on the values that it had. Nothing if there
/// is no such kernel.
std::optional<Cure> cure_of(const Kernel& kernel, const Rows& inputs, const IssueList& issues);

}  // namespace intrincheck
