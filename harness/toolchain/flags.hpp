// What the flags of nvcc, NVRTC, clang, llc and ptxas mean for a run.
#pragma once

#include <array>

#include "harness/toolchain/toolchain.hpp"

namespace intrincheck {

/// nvcc takes flags from these, before and after those of its command line.
inline constexpr std::array nvcc_flag_variables{"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};

/// The flags that a compiler would hand to its own ptxas.
std::vector<std::string> flags_for_assembler(const Tool& compiler);

FloatFlags float_flags_of(const Toolchain& toolchain);

}  // namespace intrincheck
