// The source text of a module of kernels. docs/kernels.md gives their convention.
#pragma once

#include <span>

#include "harness/op/program.hpp"

namespace intrincheck {

struct Source {
  std::string text;
  /// The line on which each program's kernels start, and last the line after the end.
  std::vector<int> first_lines;

  /// Notes that the next program starts here.
  void mark();

 private:
  std::size_t counted_ = 0;
};

/// The kernel that computes one case a thread, for the nth program of a module.
std::string kernel_name(std::size_t position);
/// The kernel that digests or stores a block of a sweep.
std::string sweep_name(std::size_t position);

/// CUDA C++ for programs on the asm or builtin path.
Source emit_cuda(std::span<const Program* const> programs, bool with_sweeps);
/// LLVM IR for programs on the ir path, which has no sweeps. Kernels for one case need no index.
Source emit_llvm(std::span<const Program* const> programs, bool for_one_case = false);

/// How many programs share a packed kernel, and how many cases it computes.
inline constexpr std::size_t pack_size = 16;
inline constexpr std::size_t pack_cases = 512;
/// PTX for programs on the asm path in plain surroundings. The nth kernel has the nth `pack_size` of them,
/// and their columns follow one another in its buffers.
std::string emit_packs(std::span<const Program* const> programs, std::string_view version,
                       std::string_view target);

/// The same kernels as CUDA C++, each one statement of inline PTX, for a compiler that takes no PTX.
std::string emit_packs_in_cuda(std::span<const Program* const> programs);

}  // namespace intrincheck
