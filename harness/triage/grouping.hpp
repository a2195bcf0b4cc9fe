// Tells which reduced programs show one defect.
#pragma once

#include "harness/kernel/kernel.hpp"

namespace intrincheck {

struct Reduced {
  const Kernel* kernel = nullptr;
  /// What a tool or the device said, for a failure without a wrong case.
  std::string message;
};

/// The positions of the failures in each group. It is an estimate: only a fix shows what was one defect.
std::vector<std::vector<std::size_t>> group_by_defect(std::span<const Reduced> failures);

}  // namespace intrincheck
