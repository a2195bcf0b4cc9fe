// The compilers and assemblers on this machine.
#pragma once

#include <compare>
#include <vector>

#include "harness/op/arch.hpp"
#include "harness/support/cache.hpp"
#include "harness/toolchain/stamp.hpp"
#include "harness/toolchain/toolkit.hpp"

namespace intrincheck {

enum class ToolKind : std::uint8_t { nvrtc, nvcc, clang, opt, llc, ptxas, driver_jit, external, nvdisasm };

std::string_view name_of(ToolKind kind);
std::optional<ToolKind> parse_tool_kind(std::string_view name);

struct Version {
  std::vector<int> numbers;

  static std::optional<Version> parse(std::string_view text);
  std::string text() const;
  int major() const { return numbers.empty() ? 0 : numbers.front(); }
  /// Its first two numbers.
  Version release() const;
  /// Compares only as many numbers as both have, so 13.0.88 is within 13.0.
  std::weak_ordering compare(const Version& other) const;
};

struct Tool {
  ToolKind kind = ToolKind::nvrtc;
  fs::path path;
  Version version;
  std::vector<std::string> flags;
  Stamp stamp;
  /// The architectures that it lists as its targets. Empty if it lists none.
  std::vector<Arch> archs;

  /// "ptxas 13.0.88 -O0"
  std::string label() const;
  bool may_have(Arch arch) const;
  /// Whether its stamp covers all that it reads. A flag may name a file, such as a plugin or a header.
  bool is_cacheable() const;
};

/// Finds a program by its path or on the PATH, or NVRTC by its library or folder, and asks it for its release
/// and its targets. Throws UserError.
Tool find_tool(ToolKind kind, const std::string& name, const Cache& cache);

/// The toolkit of an NVRTC, or the one whose programs an nvcc runs.
std::optional<Toolkit> toolkit_of(const Tool& tool);

/// Another program of the same LLVM release: opt-19 for llc-19.
std::optional<fs::path> find_beside(const Tool& llc, std::string_view name);

/// The program that runs NVRTC.
fs::path nvrtc_worker();

}  // namespace intrincheck
