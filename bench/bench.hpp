#pragma once

#include <algorithm>
#include <chrono>
#include <functional>

#include "harness/support/process.hpp"

namespace intrincheck::bench {

/// The ops that peer suites are timed on.
inline const std::vector<std::string> timed_ops{"brev.b32", "cvt.rn.f16.f32", "cvt.rni.s32.f32",
                                                "sqrt.rn.f32"};

inline double median_seconds(int repeats, const std::function<void()>& action) {
  std::vector<double> times;
  for (int i = 0; i < repeats; ++i) {
    const auto start = std::chrono::steady_clock::now();
    action();
    times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// 2^32 sweeps by digest, beside copying every result out and judging it.
void time_sweeps();
/// 2^32 sweeps of bounded functions, with and without a ledger entry.
void time_bounded_sweeps();
/// The whole process for one op, with and without its ledger entry.
void time_one_op();
/// The quick tier, through `intrincheck run` and through the ctest of a build or an installed folder.
void time_quick_tier(const fs::path& tests);
/// The commands that need no GPU.
void time_host_commands();
/// The host's share of the sweep of each bounded op that the patterns name.
void time_prefilter(const std::vector<std::string>& patterns);
/// Any command, such as a peer suite's.
void time_peer(const Command& command);

}  // namespace intrincheck::bench
