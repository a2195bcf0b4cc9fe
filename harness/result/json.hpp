// Reports as JSON.
#pragma once

#include "harness/result/result.hpp"
#include "harness/support/files.hpp"

namespace intrincheck {

std::string to_json(const Report& report);
/// Throws UserError, naming the file and what is wrong with it.
Report read_report(const fs::path& file);

/// Results with their findings, on one line, and back.
std::string to_json(std::span<const Result> results);
std::vector<Result> parse_results(std::string_view text);

}  // namespace intrincheck
