#include "bench/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/bench.hpp"
#include "harness/support/error.hpp"

namespace intrincheck::bench {

void run(const Command& command) {
  const Finished finished = run_process(command, std::chrono::hours(1));
  if (!finished.succeeded())
    throw UserError(fmt::format("{} failed:\n{}", fmt::join(command, " "), finished.output));
}

void run_with(const fs::path& cache, Command command) {
  command.insert(command.begin(), {"env", "INTRINCHECK_CACHE=" + cache.string()});
  run(command);
}

Command suite(Command words) {
  words.insert(words.begin(), program_directory() / "intrincheck");
  return words;
}

void time_peer(const Command& command) {
  fmt::print("{:.2f} s  {}\n", median_seconds(1, [&] { run(command); }), fmt::join(command, " "));
}

}  // namespace intrincheck::bench
