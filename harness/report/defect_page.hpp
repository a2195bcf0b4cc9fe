// The table of known defects, for people.
#pragma once

#include "harness/result/defect_table.hpp"

namespace intrincheck {

/// A line for each defect.
std::string defect_lines(const DefectTable& table);
/// In Markdown, with the defects that reach furthest first.
std::string defect_page(const DefectTable& table, const Environment& environment);

}  // namespace intrincheck
