// The source text of a module of kernels. docs/kernels.md gives their convention.
#pragma once

#include <span>
#include <string>

#include "harness/kernel/kernel.hpp"

namespace intrincheck {

struct Source {
  /// A heading, and then a definition for each kernel.
  Source(std::string heading, std::span<const std::string> definitions);

  std::string text;
  /// The line on which each definition starts, and last the line after the end.
  std::vector<int> first_lines;
};

/// The nth kernel of a module, which computes one case a thread.
std::string kernel_name(std::size_t position);
/// The form of it that digests or stores a block of a sweep.
std::string sweep_name(std::size_t position);

/// For kernels on the asm or builtin path.
Source emit_cuda(std::span<const Kernel* const> kernels, bool with_sweeps);
/// For kernels on the ir path, which has no sweeps. Kernels for one case need no index.
Source emit_llvm(std::span<const Kernel* const> kernels, bool for_one_case = false);
/// For kernels that are `is_ptx`.
Source emit_ptx(std::span<const Kernel* const> kernels, std::string_view version, std::string_view target);
/// The same as CUDA C++, each one statement of inline PTX, for a compiler that takes no PTX.
Source emit_ptx_in_cuda(std::span<const Kernel* const> kernels);

}  // namespace intrincheck
