// The kernel that digests or stores the blocks of a sweep.
#pragma once

#include "harness/op/program.hpp"

namespace intrincheck {

/// `loads` are expressions for the inputs of case i of n, for a sweep that is not exhaustive.
std::string sweep_kernel(const Program& program, std::size_t position, std::vector<std::string> loads);

}  // namespace intrincheck
