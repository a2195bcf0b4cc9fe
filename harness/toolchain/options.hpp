// From the user's choice of tools to the toolchains that it stands for.
#pragma once

#include <map>
#include <span>

#include "harness/toolchain/toolchain.hpp"

namespace intrincheck {

/// Each list with more than one entry multiplies the matrix.
struct ToolOptions {
  /// The folders of toolkits, which give whatever is not named below.
  std::vector<std::string> toolkits;
  /// Programs by kind. "jit" among those for ptxas is the driver's JIT.
  std::map<ToolKind, std::vector<std::string>> programs;
  /// Sets of extra flags by kind, each separated by spaces.
  std::map<ToolKind, std::vector<std::string>> flags;

  std::optional<std::string> nvdisasm;

  bool names(ToolKind kind) const { return programs.contains(kind) && !programs.at(kind).empty(); }
};

/// The toolkits of --cuda, or else the standard one, if there is one.
std::vector<Toolkit> chosen_toolkits(const ToolOptions& options);

/// The last stage of a toolchain as a program of its own: its ptxas, or its toolkit's if that is of the
/// release of its NVRTC. For the driver's JIT it is the toolkit's, of any release.
std::optional<Tool> ptxas_for(const Toolchain& toolchain, const Cache& cache);

/// Every toolchain that the paths need. Throws UserError for a tool that is missing, or that nothing would
/// use.
std::vector<Toolchain> make_toolchains(const ToolOptions& options, std::span<const Path> paths,
                                       const Cache& cache);

/// That of --nvdisasm, else the newest in the chosen toolkits, else the one on the PATH or beside this
/// program.
std::optional<Tool> find_nvdisasm(const ToolOptions& options, const Cache& cache);

/// The same, but throws UserError in place of returning none.
Tool required_nvdisasm(const ToolOptions& options, const Cache& cache);

/// A ptxas with -O0 in place of its own level.
Tool unoptimising(Tool ptxas);

}  // namespace intrincheck
