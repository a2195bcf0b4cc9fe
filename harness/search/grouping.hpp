// Tells which reduced programs show one defect.
#pragma once

#include "harness/search/reduce.hpp"

namespace intrincheck {

/// The positions of the failures in each group, the one that best stands for it first.
std::vector<std::vector<std::size_t>> group_by_defect(std::span<const Failure> failures);

}  // namespace intrincheck
