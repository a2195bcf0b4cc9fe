#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/bench.hpp"
#include "generators/cases.hpp"
#include "harness/flow/verify.hpp"
#include "harness/judge/judge.hpp"
#include "harness/support/error.hpp"
#include "suites/suites.hpp"

namespace intrincheck::bench {
namespace {

void run(const Command& command) {
  const Finished finished = run_process(command, std::chrono::hours(1));
  if (!finished.succeeded())
    throw UserError(fmt::format("{} failed:\n{}", fmt::join(command, " "), finished.output));
}

void run_suite(const fs::path& cache, Command words) {
  words.insert(words.begin(),
               {"env", "INTRINCHECK_CACHE=" + cache.string(), program_directory() / "intrincheck"});
  run(words);
}

/// Right results for random cases of every 40th op, which nothing was tuned on.
std::string vectors(std::size_t lines) {
  const std::vector<const Op*> ops = suites::catalog().select({}, std::array{Path::inline_asm});
  const std::size_t stride = 40;
  std::string text;
  for (std::size_t i = 0; i + stride <= ops.size(); i += stride) {
    const Program program = plain_program(*ops[i]);
    const Columns cases = Cases(program.spec(), Seed{99}, 1).take(lines / (ops.size() / stride));
    const Rows rows = rows_of(cases);
    const Columns results =
        Formula(Expectation(program, program.input_terms()).observed()).evaluate(rows, fastest_engine());
    for (std::size_t row = 0; row < rows.count; ++row)
      text += vector_line(program, rows, results, row) + "\n";
  }
  return text;
}

}  // namespace

void time_one_op() {
  const ScratchDirectory scratch;
  write_file(scratch / "empty", "intrincheck-ledger 1\n");
  fmt::print("intrincheck run OP --path asm --tier full\n{:<18}{:>20}{:>22}{:>18}\n", "op",
             "ledger, warm cache", "ledger, empty cache", "nothing stored");
  for (const std::string& op : timed_ops) {
    const Command words{"run", op, "--path", "asm", "--tier", "full"};
    Command without_ledger = words;
    without_ledger.insert(without_ledger.end(), {"--ledger", scratch / "empty"});
    const double cold = median_seconds(3, [&] { run_suite(ScratchDirectory().path(), words); });
    const double bare = median_seconds(3, [&] { run_suite(ScratchDirectory().path(), without_ledger); });
    const double warm = median_seconds(3, [&] { run_suite(scratch / "cache", words); });
    fmt::print("{:<18}{:>18.2f} s{:>20.2f} s{:>16.2f} s\n", op, warm, cold, bare);
  }
}

void time_host_commands() {
  const ScratchDirectory scratch;
  const auto show = [&](int repeats, const Command& words) {
    const double seconds = median_seconds(repeats, [&] { run_suite(scratch / "cache", words); });
    fmt::print("{:>10.1f} ms  intrincheck {}\n", 1e3 * seconds, fmt::join(words, " "));
  };
  show(11, {"--help"});
  show(11, {"list"});
  show(11, {"eval", "fma.rn.f32", "1", "2", "3"});
  show(1, {"compile", "--arch", "sm_90"});
  show(3, {"compile", "--arch", "sm_90"});
  for (const std::size_t lines : {400'000, 4'000'000}) {
    write_file(scratch / "vectors", vectors(lines));
    const double seconds =
        median_seconds(3, [&] { run_suite(scratch / "cache", {"verify", "-j1", scratch / "vectors"}); });
    fmt::print("{:>10.1f} ms  intrincheck verify -j1, {} lines: {:.1f} million a second\n", 1e3 * seconds,
               lines, static_cast<double>(lines) / seconds / 1e6);
  }
}

void time_peer(const Command& command) {
  fmt::print("{:.2f} s  {}\n", median_seconds(1, [&] { run(command); }), fmt::join(command, " "));
}

}  // namespace intrincheck::bench
