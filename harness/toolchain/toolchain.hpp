// The stages from source text to what the driver loads.
#pragma once

#include <mutex>

#include "harness/op/op.hpp"
#include "harness/toolchain/tool.hpp"

namespace intrincheck {

/// The newest PTX that a release of CUDA reads: 8.4 for 12.4.
Version ptx_version_of(const Version& cuda);

/// The include folders of a toolkit.
class Headers {
 public:
  explicit Headers(Toolkit toolkit);

  const Toolkit& toolkit() const { return toolkit_; }
  const std::vector<fs::path>& folders() const { return folders_; }
  /// Without numbers if they do not say.
  const Version& release() const { return release_; }
  /// Covers every file in them. Any thread may call it.
  const std::string& stamp() const;

 private:
  Toolkit toolkit_;
  std::vector<fs::path> folders_;
  Version release_;
  mutable std::once_flag stamped_;
  mutable std::string stamp_;
};

struct Toolchain {
  /// In order. The last makes the machine code: NVRTC itself, ptxas, or the driver's JIT.
  std::vector<Tool> stages;
  /// Where its libdevice comes from, and a ptxas for a second opinion.
  std::optional<Toolkit> toolkit;
  /// Null unless it compiles CUDA source.
  std::shared_ptr<const Headers> headers;
  /// Counts from 2 among the toolchains of a run whose tools have the same names, releases and flags.
  int duplicate = 0;
  /// Its last stage as a toolchain of its own, for kernels that are written in PTX. Null for an NVRTC that
  /// has no ptxas of the very same build.
  std::shared_ptr<const Toolchain> assembler;

  /// "llc 19.1.7 + ptxas 13.0.88"
  std::string label() const;
  /// The same, with the target that an llc uses in place of one that it lacks.
  std::string label(Target target) const;
  const Tool* find(ToolKind kind) const;
  bool compiles(Path path) const;
  /// Whether its tools are recent enough for an op.
  bool has(const Op& op) const;
  /// The tool that cannot compile for an architecture, or null.
  const Tool* lacking(Arch arch) const;
  /// Whether its source is PTX already.
  bool only_assembles() const;
  /// Changes when its tools or headers do, as far as that can be seen.
  std::string stamp() const;
};

/// The target itself, or if this release of LLVM lacks it, the newest before it that the release has.
Target llvm_target(const Tool& llvm, Target wanted);

}  // namespace intrincheck
