// From the user's choice of tools to the toolchains that it stands for.
#pragma once

#include <map>
#include <span>

#include "harness/toolchain/toolchain.hpp"

namespace intrincheck {

/// Each list with more than one entry multiplies the matrix.
struct ToolOptions {
  /// Programs by kind. "jit" among those for ptxas is the driver's JIT.
  std::map<ToolKind, std::vector<std::string>> programs;
  /// Sets of extra flags by kind, each separated by spaces.
  std::map<ToolKind, std::vector<std::string>> flags;

  bool names(ToolKind kind) const { return programs.contains(kind) && !programs.at(kind).empty(); }
};

/// Every toolchain that the paths need. Throws UserError for a tool that is missing, or that nothing would
/// use.
std::vector<Toolchain> make_toolchains(const ToolOptions& options, std::span<const Path> paths,
                                       const Cache& cache);

}  // namespace intrincheck
