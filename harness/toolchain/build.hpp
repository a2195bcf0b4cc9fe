// Runs the tools of a toolchain on one source.
#pragma once

#include <chrono>

#include "harness/toolchain/toolchain.hpp"

namespace intrincheck {

/// The flags that give opt or llc its target.
std::vector<std::string> llvm_flags(const Tool& tool, Target target);

struct BuildError {
  enum class Kind : std::uint8_t { rejected, crashed, hung };

  ToolKind tool = ToolKind::nvrtc;
  Kind kind = Kind::rejected;
  /// What the tool said: all of it for a build, and one line for a kernel.
  std::string message;
  /// The signal of a crash.
  int signal = 0;
};

struct Build {
  std::string ptx;
  /// Empty where the driver's JIT assembles the PTX.
  std::string cubin;
  std::optional<BuildError> error;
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
