// Runs the tools of a toolchain on one source.
#pragma once

#include <chrono>

#include "harness/toolchain/toolchain.hpp"

namespace intrincheck {

/// The flags that give opt or llc its target.
std::vector<std::string> llvm_flags(const Tool& tool, Target target);

struct Build {
  std::string ptx;
  /// Empty where the driver's JIT assembles the PTX.
  std::string cubin;
  /// The stage that failed, if one did, and what it said.
  std::optional<ToolKind> failed;
  std::string log;
};

struct BuildSettings {
  Cache cache;
  std::chrono::seconds time_limit{120};
  /// The PTX only has to be valid: no machine code of it will run.
  bool check_only = false;
  /// A tool is stopped after this long, if that is sooner than its time limit.
  std::chrono::milliseconds cutoff = std::chrono::milliseconds::max();
};

/// Throws UserError where the machine is at fault and not the source, as with a full disk.
Build build(const Toolchain& toolchain, const std::string& source, Target target,
            const BuildSettings& settings);

}  // namespace intrincheck
