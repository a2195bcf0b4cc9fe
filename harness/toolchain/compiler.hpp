// Compiles many programs as one module, and finds out which of them a failure belongs to.
#pragma once

#include <span>

#include "harness/kernel/kernel.hpp"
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
  BuildError error;
};

struct Compiled {
  std::vector<Unit> units;
  std::vector<Rejection> rejections;
};

/// How long a tool may take.
enum class Patience : std::uint8_t {
  time_limit,
  /// For many small kernels in PTX. One takes a hundredth of these 2 s, and a module a quarter.
  brief,
  /// For a tool that is known to hang: little more than the kernels should take.
  least,
};

struct CompileRequest {
  const Toolchain* toolchain = nullptr;
  Target target;
  bool with_sweeps = false;
  Patience patience = Patience::time_limit;
};

/// How many kernels to try at a time after a module of `count` has failed, and the log names none of them.
std::size_t part_size_after(const BuildError& error, std::size_t count);

/// Each kernel ends in one unit or one rejection. Either all or none of them are `is_ptx`. Throws UserError
/// if the toolchain cannot even compile an empty module, since no kernel is then to blame.
Compiled compile(std::span<const Kernel* const> kernels, const CompileRequest& request,
                 const BuildSettings& settings);

}  // namespace intrincheck
