#pragma once

#include "harness/result/comparison.hpp"

namespace intrincheck {

std::string comparison_text(const Comparison& comparison, const Environment& now);
std::string comparison_json(const Comparison& comparison);

}  // namespace intrincheck
