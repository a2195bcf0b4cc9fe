// The result for programs that fail only when they share a kernel.
#pragma once

#include "harness/report/report.hpp"
#include "harness/search/packer.hpp"

namespace intrincheck {

/// `like` is any result of the same path, target and toolchain.
Result report_crowd(const Crowd& crowd, const Result& like, const Setting& setting, const KnownIssues& known);

}  // namespace intrincheck
