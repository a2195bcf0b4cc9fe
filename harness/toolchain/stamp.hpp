// What a tool's output depends on besides its command and its input. The cache and the journal key on it.
#pragma once

#include "harness/support/process.hpp"

namespace intrincheck {

struct Stamp {
  /// Changes when any of the files that it covers does.
  std::string text;
  /// Whether it covers all that the tool depends on. Only then may the tool's output be cached.
  bool is_complete = false;

  /// Covers the environment too.
  std::string key() const;
};

/// Covers a file, or everything under a folder.
std::string stamp_of(const fs::path& path);

struct Probed {
  Finished finished;
  Stamp stamp;
};

/// Runs a command, and has the dynamic loader list the programs and libraries that it loads. The stamp covers
/// those. It is complete only for a program that runs no other, so not for a script.
Probed probe(const Command& command);

}  // namespace intrincheck
