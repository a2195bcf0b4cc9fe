// The full tier's second half.
#pragma once

#include "harness/tier/recorder.hpp"

namespace intrincheck {

void run_sweeps(std::vector<LoadedJob>& sweeps, Device& device, Context& context, Recorder& recorder);

}  // namespace intrincheck
