// The reports of shards, or of hunts, as one.
#pragma once

#include "harness/result/result.hpp"

namespace intrincheck {

struct NamedReport {
  std::string name;
  Report report;
};

std::vector<NamedReport> read_reports(const std::vector<std::string>& files);

/// Throws UserError unless the reports are each shard of one run, once and complete.
Report merge(std::vector<NamedReport> parts);

}  // namespace intrincheck
