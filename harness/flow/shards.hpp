// One run in parts, and its parts as one report.
#pragma once

#include "harness/flow/context.hpp"
#include "harness/flow/plan.hpp"

namespace intrincheck {

/// Reads "2/8". The number 0 stands for the last, so that counting from 0 covers every shard too.
Shard parse_shard(std::string_view text);

/// Whether each job belongs to the shard. The shards are stretches of the plan of about equal cost, since
/// neighbours share their headers and inputs.
std::vector<bool> jobs_of(const Plan& plan, Shard shard, Tier tier);

struct NamedReport {
  std::string name;
  Report report;
};

/// Throws UserError unless the reports are each shard of one run, once and complete.
Report merge(std::vector<NamedReport> parts);

}  // namespace intrincheck
