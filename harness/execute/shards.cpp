#include "harness/execute/shards.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <ranges>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/emit/sweep_layout.hpp"
#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t max_shards = 4096;

/// Rough milliseconds of one core, with the ledger at hand.
std::uint64_t cost_of(const Job& job, Tier tier) {
  const Kernel& kernel = *job.kernel;
  if (job.done) return 0;
  const bool is_large = kernel.op().threads > 1 || kernel.op().approximation;
  const std::uint64_t quick = is_large ? 40 : (kernel.path() == Path::builtin ? 12 : 6);
  if (tier == Tier::quick || !kernel.is_plain() || kernel.path() == Path::ir) return quick;
  if (!kernel.has_sweep()) return quick + 600;
  return quick + (SweepLayout(kernel).count > (1U << 24U) ? 200 : 60);
}

}  // namespace

Shard parse_shard(std::string_view text) {
  Shard shard;
  const auto [slash, first_error] = std::from_chars(text.begin(), text.end(), shard.number);
  const bool is_read =
      first_error == std::errc{} && slash != text.end() && *slash == '/' && slash + 1 != text.end() &&
      std::from_chars(slash + 1, text.end(), shard.count) == std::from_chars_result{text.end(), {}};
  if (!is_read || shard.count == 0 || shard.count > max_shards || shard.number > shard.count)
    throw UserError(fmt::format("--shard takes I/N, with I from 1 to N and N at most {}, not '{}'",
                                max_shards, printable(text)));
  if (shard.number == 0) shard.number = shard.count;
  return shard;
}

std::vector<bool> jobs_of(const Plan& plan, Shard shard, Tier tier) {
  std::vector<bool> own(plan.jobs.size(), true);
  if (shard.count == 1) return own;
  std::vector<std::uint64_t> costs;
  costs.reserve(own.size());
  for (const Job& job : plan.jobs) costs.push_back(cost_of(job, tier));
  const std::uint64_t total = std::reduce(costs.begin(), costs.end()) + 1;
  std::uint64_t before = 0;
  for (std::size_t j = 0; j < own.size(); before += costs[j++])
    own[j] = (before + (costs[j] / 2)) * shard.count / total == shard.number - 1;
  return own;
}

}  // namespace intrincheck
