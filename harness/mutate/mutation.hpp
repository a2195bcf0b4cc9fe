// The `mutate` command: how many planted faults does the quick tier catch?
#pragma once

#include "harness/device/device.hpp"
#include "harness/execute/context.hpp"
#include "harness/mutate/mutants.hpp"

namespace intrincheck {

struct MutationScore {
  std::size_t caught = 0;
  /// Uncaught, and no input was found on which the fault gives a result that the original's rule forbids.
  std::size_t harmless = 0;
  /// Did not compile, or could not run.
  std::size_t untested = 0;
  /// Each with an input that would have caught it.
  std::vector<std::string> survivors;
};

MutationScore score_mutants(const std::deque<Mutant>& mutants, Target arch, const Toolchain& toolchain,
                            Device& device, Context& context);

}  // namespace intrincheck
