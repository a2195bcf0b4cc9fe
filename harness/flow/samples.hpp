// The full tier of the ops that have no sweep, because their operands are wide or their threads work
// together.
#pragma once

#include "harness/flow/sweeps.hpp"

namespace intrincheck {

/// Judges many more cases from the run's seed.
void run_samples(std::vector<PendingSweep>& pending, const Context& context);

}  // namespace intrincheck
