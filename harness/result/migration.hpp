// Reports of release 0.2 have some facts only as words. These work them out as such a report is read.
#pragma once

#include "harness/result/result.hpp"

namespace intrincheck {

/// From its message and its evidence.
void infer_symptom(Finding& finding);
/// From the labels in its results.
void infer_toolchains(Report& report);

}  // namespace intrincheck
