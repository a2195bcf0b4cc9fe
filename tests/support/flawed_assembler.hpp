// An sm_90 that really runs the PTX, on the model, after a rewrite that stands for a defect of the optimiser.
#pragma once

#include "harness/device/device.hpp"

namespace intrincheck::test {

/// Which forms of a module the rewrite applies to.
enum class Flawed : std::uint8_t { optimised, always, jit };

/// `pattern` and `replacement` are those of std::regex_replace.
std::unique_ptr<Device> flawed_assembler(const std::string& pattern, std::string replacement,
                                         Flawed when = Flawed::optimised);

}  // namespace intrincheck::test
