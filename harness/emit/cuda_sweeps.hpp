// The kernel that digests or stores the blocks of a sweep.
#pragma once

#include "harness/kernel/kernel.hpp"

namespace intrincheck {

std::string sweep_kernel(const Kernel& kernel, std::size_t position);

}  // namespace intrincheck
