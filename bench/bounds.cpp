// How fast the host judges the sweep of a bounded op. Correctly rounded results stand in for a GPU's.
#include <fmt/format.h>

#include "bench/bench.hpp"
#include "harness/judge/sieve.hpp"
#include "harness/support/error.hpp"
#include "suites/suites.hpp"

namespace intrincheck::bench {

void time_sieve(const std::vector<std::string>& patterns) {
  constexpr std::uint32_t samples = 512;
  constexpr std::uint32_t length = 16 * Assessor::run_length;
  fmt::print("\nScreening on one core, over {} stretches of all f32 inputs\n", samples);
  for (const Program& program : suites::select_programs(patterns, all_paths())) {
    if (!Sieve::takes(program) || program.inputs().front().lanes > 1) continue;
    const Judge judge(program, {}, false);
    Sieve sieve(program, judge);
    double seconds = 0;
    for (std::uint32_t sample = 0; sample < samples; ++sample) {
      const std::uint32_t first = (sample << 23U) + ((sample * 331 % 2048) * length);
      std::vector results(program.results().size(), std::vector<std::uint32_t>(length));
      for (std::size_t r = 0; r < results.size(); ++r) {
        for (std::uint32_t i = 0; i < length; ++i)
          results[r][i] = static_cast<std::uint32_t>(
              judge.bounds()->assessor(r).target({number_in(f32, first + i)}, false).nearest);
      }
      seconds += median_seconds(1, [&] {
        if (sieve.judge(first, {{results.begin(), results.end()}}).counts.mismatched > 0)
          throw UserError(fmt::format("{} failed from {:#x} on", program.name(), first));
      });
    }
    fmt::print("{:<22}{:>6.1f} ns a case\n", program.name(), 1e9 * seconds / samples / length);
  }
}

}  // namespace intrincheck::bench
