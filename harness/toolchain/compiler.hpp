// Compiles many programs as one module, and finds out which of them a failure belongs to.
#pragma once

#include <span>

#include "harness/op/program.hpp"
#include "harness/toolchain/build.hpp"

namespace intrincheck {

/// Programs that compiled together. The nth member's kernels have the nth names.
struct Unit {
  std::string ptx;
  std::string cubin;
  /// Positions in the list that was compiled.
  std::vector<std::size_t> members;
};

struct Rejection {
  std::size_t member = 0;
  ToolKind stage = ToolKind::nvrtc;
  std::string diagnostic;
};

struct Compiled {
  std::vector<Unit> units;
  std::vector<Rejection> rejections;
};

struct CompileRequest {
  const Toolchain* toolchain = nullptr;
  Target target;
  bool with_sweeps = false;
};

/// The message of a log's first error, without its place.
std::string first_error(std::string_view log);

/// Each program ends in one unit or one rejection. Throws UserError if the toolchain cannot even compile an
/// empty module, since no program is then to blame.
Compiled compile(std::span<const Program* const> programs, const CompileRequest& request,
                 const BuildSettings& settings);

}  // namespace intrincheck
