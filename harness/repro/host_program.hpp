// The host's side of a reproducer. Each program exits with 1 while the defect exists, and with 2 if it cannot
// tell.
#pragma once

#include "harness/result/result.hpp"

namespace intrincheck {

/// Runs the finding's case on the kernel `k0` of its own file. Throws UserError if the finding does not fit.
std::string launching_main(const Kernel& kernel, const Finding& finding);
/// The same as a whole file, for the `k0` of kernel.bin.
std::string loading_program(const Kernel& kernel, const Finding& finding);
/// Compiles repro.cu with NVRTC, whose options are its arguments.
extern const std::string_view nvrtc_program;

}  // namespace intrincheck
