// Starting the programs that are timed.
#pragma once

#include "harness/support/process.hpp"

namespace intrincheck::bench {

/// Throws UserError unless it exits with 0.
void run(const Command& command);
/// Runs a command with a cache of this suite's choosing.
void run_with(const fs::path& cache, Command command);
/// `intrincheck` and then the words.
Command suite(Command words);

}  // namespace intrincheck::bench
