// An op's PTX statements, for inline PTX and for modules that are written in PTX.
#pragma once

#include <span>

#include "harness/op/op.hpp"

namespace intrincheck {

/// The width of the register that holds a value. Inline PTX has no constraint for a byte or a predicate.
int register_bits(Type type);

/// The op's code on these registers. An immediate operand is given as its number.
std::string ptx_code(const Op& op, std::span<const std::string> results,
                     std::span<const std::string> operands);

}  // namespace intrincheck
