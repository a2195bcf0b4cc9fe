// The full tier of the ops that have no sweep, because their operands are wide or their threads work
// together.
#pragma once

#include "harness/tier/recorder.hpp"

namespace intrincheck {

/// Judges many more cases from the run's seed.
void run_samples(std::vector<LoadedJob>& pending, const Context& context, Recorder& recorder);

}  // namespace intrincheck
