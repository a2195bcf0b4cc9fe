// Reports for a terminal.
#pragma once

#include "harness/result/conclusion.hpp"
#include "harness/result/result.hpp"

namespace intrincheck {

/// The verdict, the program, and where it ran.
std::string label_of(const Result& result);
/// The command that repeats a result.
std::string again(const Result& result, const Environment& environment);
/// What a reader could wrongly assume was covered, a line each.
std::string caveats(const Report& report, const Summary& summary);
/// What ran where.
std::string heading_text(const Environment& environment);
/// One result with its witnesses, its rule, and the command that repeats it.
std::string result_text(const Result& result, const Environment& environment);
/// The failures, the known issues, a table by family, and the closing lines.
std::string report_text(const Report& report);
/// "worst error 2 ulp at 0x3f000001 (0.50000006); documented bound: 2 ulp"
std::string accuracy_text(const Accuracy& accuracy);
/// A line, or nothing if no case ran.
std::string counts_text(const Counts& counts);
/// "0 new failures, 3 known defects"
std::string verdict_line(const Summary& summary);

}  // namespace intrincheck
