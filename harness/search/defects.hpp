// From the reduced programs of a search to one result for each defect.
#pragma once

#include "harness/device/device.hpp"
#include "harness/execute/context.hpp"
#include "harness/execute/plan.hpp"
#include "harness/triage/reduce.hpp"

namespace intrincheck {

struct SearchFailure {
  Failure failure;
  /// The label of the toolchain that it was seen with.
  std::string toolchain;
};

/// Runs each program alone through each toolchain, as `run` would. That confirms it, matches it with the
/// known issues, names its stage, and shows which toolchains it affects.
std::vector<Result> report_defects(std::span<const SearchFailure> failures, Target arch,
                                   const std::vector<Toolchain>& toolchains, Device& device,
                                   Context& context);

}  // namespace intrincheck
