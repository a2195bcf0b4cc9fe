// One run in parts.
#pragma once

#include "harness/execute/context.hpp"
#include "harness/execute/plan.hpp"

namespace intrincheck {

/// Reads "2/8". The number 0 stands for the last, so that counting from 0 covers every shard too.
Shard parse_shard(std::string_view text);

/// Whether each job belongs to the shard. The shards are stretches of the plan of about equal cost, since
/// neighbours share their headers and inputs.
std::vector<bool> jobs_of(const Plan& plan, Shard shard, Tier tier);

}  // namespace intrincheck
