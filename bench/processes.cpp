// Whole processes on a GPU.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/bench.hpp"
#include "bench/commands.hpp"
#include "harness/support/scratch.hpp"

namespace intrincheck::bench {

void time_one_op() {
  const ScratchDirectory scratch;
  write_file(scratch / "empty", "intrincheck-ledger 1\n");
  fmt::print("\nintrincheck run OP --path asm --tier full\n{:<18}{:>20}{:>22}{:>18}\n", "op",
             "ledger, warm cache", "ledger, empty cache", "nothing stored");
  for (const std::string& op : timed_ops) {
    const Command command = suite({"run", op, "--path", "asm", "--tier", "full"});
    Command without_ledger = command;
    without_ledger.insert(without_ledger.end(), {"--ledger", scratch / "empty"});
    const double cold = median_seconds(3, [&] { run_with(ScratchDirectory().path(), command); });
    const double bare = median_seconds(3, [&] { run_with(ScratchDirectory().path(), without_ledger); });
    const double warm = median_seconds(3, [&] { run_with(scratch / "cache", command); });
    fmt::print("{:<18}{:>18.2f} s{:>20.2f} s{:>16.2f} s\n", op, warm, cold, bare);
  }
}

void time_quick_tier(const fs::path& tests) {
  fmt::print("{:>12}{:>12}\n", "empty cache", "warm");
  for (const Command& command :
       {suite({"run"}), Command{"ctest", "--test-dir", tests, "-L", "gpu", "-LE", "self", "-j16"}}) {
    const ScratchDirectory cache;
    const double cold = median_seconds(1, [&] { run_with(cache.path(), command); });
    const double warm = median_seconds(1, [&] { run_with(cache.path(), command); });
    fmt::print("{:>10.1f} s{:>10.1f} s  {}\n", cold, warm, fmt::join(command, " "));
  }
}

}  // namespace intrincheck::bench
