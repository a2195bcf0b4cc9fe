// Tells which reduced programs show one defect.
#pragma once

#include "harness/op/program.hpp"

namespace intrincheck {

struct Symptom {
  const Program* program = nullptr;
  /// What a tool or the device said, for a failure without a wrong case.
  std::string message;
};

/// The positions of the symptoms in each group. It is an estimate: only a fix shows what was one defect.
std::vector<std::vector<std::size_t>> group_by_defect(std::span<const Symptom> symptoms);

}  // namespace intrincheck
