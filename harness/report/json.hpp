// Reports as JSON.
#pragma once

#include "harness/report/report.hpp"
#include "harness/support/files.hpp"

namespace intrincheck {

std::string to_json(const Report& report);
/// Throws UserError, naming the file and what is wrong with it.
Report read_report(const fs::path& file);

/// One result with its findings on one line, as a journal keeps it.
std::string to_json_line(const Result& result);
/// Nothing if the line is damaged.
std::optional<Result> from_json_line(std::string_view line);

}  // namespace intrincheck
