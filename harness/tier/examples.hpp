// Runs the examples of the known defects.
#pragma once

#include "harness/execute/context.hpp"
#include "harness/result/defect_table.hpp"

namespace intrincheck {

/// Each defect is tried once with each release of the tool at fault.
DefectTable measure_defects(std::span<const Defect* const> defects, std::span<const Target> targets,
                            std::span<const Toolchain> toolchains, Device& device, Context& context);

}  // namespace intrincheck
