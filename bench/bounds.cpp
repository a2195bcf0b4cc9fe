// How fast the host judges the sweep of a bounded op. Correctly rounded results stand in for a GPU's.
#include <fmt/format.h>

#include "bench/bench.hpp"
#include "harness/judge/prefilter.hpp"
#include "harness/support/error.hpp"
#include "suites/suites.hpp"

namespace intrincheck::bench {

void time_prefilter(const std::vector<std::string>& patterns) {
  constexpr std::uint32_t samples = 512;
  constexpr std::uint32_t length = 16 * Assessor::run_length;
  fmt::print("\nScreening on one core, over {} stretches of all f32 inputs\n", samples);
  for (const Kernel& kernel : suites::select_kernels(patterns, all_paths())) {
    if (!Prefilter::takes(kernel) || kernel.inputs().front().lanes > 1) continue;
    const Judge judge(kernel, {}, false);
    Prefilter prefilter(kernel, judge);
    double seconds = 0;
    for (std::uint32_t sample = 0; sample < samples; ++sample) {
      const std::uint32_t first = (sample << 23U) + ((sample * 331 % 2048) * length);
      std::vector results(kernel.results().size(), std::vector<std::uint32_t>(length));
      for (std::size_t r = 0; r < results.size(); ++r) {
        for (std::uint32_t i = 0; i < length; ++i)
          results[r][i] = static_cast<std::uint32_t>(
              judge.bounds()->assessor(r).target({number_in(f32, first + i)}, false).nearest);
      }
      seconds += median_seconds(1, [&] {
        if (prefilter.judge(first, {{results.begin(), results.end()}}).counts.mismatched > 0)
          throw UserError(fmt::format("{} failed from {:#x} on", kernel.name(), first));
      });
    }
    fmt::print("{:<22}{:>6.1f} ns a case\n", kernel.name(), 1e9 * seconds / samples / length);
  }
}

}  // namespace intrincheck::bench
