// Running other programs, never through a shell.
#pragma once

#include <chrono>
#include <map>
#include <vector>

#include "harness/support/files.hpp"

namespace intrincheck {

using Command = std::vector<std::string>;

struct Finished {
  int status = 0;
  bool timed_out = false;
  /// Standard output and standard error together.
  std::string output;

  bool succeeded() const { return status == 0 && !timed_out; }
  /// The signal that ended it, if one did.
  std::optional<int> signal() const {
    constexpr int signalled = 128;
    return !timed_out && status > signalled && status < 255 ? std::optional(status - signalled)
                                                            : std::nullopt;
  }
};

/// Environment variables by name.
using Variables = std::map<std::string, std::string>;

Variables process_environment();

/// Kills the program at the time limit. `changes` go over this program's environment, and an empty value
/// removes a variable. Throws UserError if it cannot be started.
Finished run_process(const Command& command, std::chrono::milliseconds limit, const fs::path& directory = {},
                     const Variables& changes = {});

/// The absolute path of a program given by a path, or by a name to look for in $PATH and then in `also`.
std::optional<fs::path> find_program(const std::string& name, const std::vector<fs::path>& also = {});

}  // namespace intrincheck
