#pragma once

#include "harness/device/device.hpp"
#include "harness/execute/context.hpp"
#include "harness/toolchain/compiler.hpp"

namespace intrincheck {

/// Launches each program on every value of its one input of 32 bits, and judges nothing. Throws UserError if
/// one does not compile.
void launch_on_all_inputs(std::span<const Kernel> kernels, const CompileRequest& request, Device& device,
                          const Context& context);

}  // namespace intrincheck
