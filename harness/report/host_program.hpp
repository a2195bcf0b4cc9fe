// The host's side of a reproducer. Each program exits with 1 while the defect exists, and with 2 if it cannot
// tell.
#pragma once

#include "harness/report/report.hpp"

namespace intrincheck {

/// Runs the finding's case on the kernel `k0` of its own file. Throws UserError if the finding does not fit.
std::string launching_main(const Program& program, const Finding& finding);
/// The same as a whole file, for the `k0` of kernel.bin. `is_pack` says that `emit_packs` made that.
std::string loading_program(std::span<const Program> programs, const Finding& finding, bool is_pack);
/// Compiles repro.cu with NVRTC, whose options are its arguments.
extern const std::string_view nvrtc_program;

}  // namespace intrincheck
