// The compilers and assemblers on this machine.
#pragma once

#include <compare>

#include "harness/support/cache.hpp"

namespace intrincheck {

enum class ToolKind : std::uint8_t { nvrtc, nvcc, clang, opt, llc, ptxas, driver_jit, external };

std::string_view name_of(ToolKind kind);
std::optional<ToolKind> parse_tool_kind(std::string_view name);

struct Version {
  std::vector<int> numbers;

  static std::optional<Version> parse(std::string_view text);
  std::string text() const;
  int major() const { return numbers.empty() ? 0 : numbers.front(); }
  /// Compares only as many numbers as both have, so 13.0.88 is within 13.0.
  std::weak_ordering compare(const Version& other) const;
};

struct Tool {
  ToolKind kind = ToolKind::nvrtc;
  fs::path path;
  Version version;
  std::vector<std::string> flags;
  /// Changes when the file does.
  std::string stamp;

  /// "ptxas 13.0.88 -O0"
  std::string label() const;
};

/// The folders that may hold a CUDA Toolkit, the preferred first.
std::vector<fs::path> cuda_roots();
/// The folder of cuda_fp16.h for a tool of the toolkit. Throws UserError if there is none.
fs::path cuda_include_directory(const fs::path& tool);

/// Asks a program, or the NVRTC library, for its version. An empty name means the default one. Throws
/// UserError.
Tool find_tool(ToolKind kind, const std::string& name, const Cache& cache);
/// The toolkit's own program of this name, if it has one.
std::optional<fs::path> find_cuda_program(const std::string& name);

/// Another program of the same LLVM release: opt-19 for llc-19.
std::optional<fs::path> find_beside(const Tool& llc, std::string_view name);

/// The program that runs NVRTC.
fs::path nvrtc_worker();

}  // namespace intrincheck
