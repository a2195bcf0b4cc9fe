// From the reduced programs of a search to one result for each defect.
#pragma once

#include "harness/device/device.hpp"
#include "harness/flow/context.hpp"
#include "harness/flow/plan.hpp"
#include "harness/search/reduce.hpp"

namespace intrincheck {

struct Sighting {
  Failure failure;
  /// The label of the toolchain that it was seen with.
  std::string toolchain;
};

/// Runs each program alone through each toolchain, as `run` would. That confirms it, matches it with the
/// known issues, names its stage, and shows which toolchains it affects.
std::vector<Result> report_defects(std::span<const Sighting> sightings, Target arch,
                                   const std::vector<Toolchain>& toolchains, Device& device,
                                   Context& context);

}  // namespace intrincheck
