// Inputs that are a function of the case's index, so that a kernel can make them itself.
#pragma once

#include <optional>
#include <span>

#include "reference/term.hpp"

namespace intrincheck {

struct Exhaustive {
  std::uint64_t count;
  Terms operands;
};

/// Every input, if the operands have at most 32 bits in all. Failing that, if the first two are packed pairs
/// of 16-bit lanes: every pair of values in each lane, with scrambled bits in the other operands.
std::optional<Exhaustive> exhaustive(std::span<const Type> operands);

/// A permutation of the 32-bit numbers in which every bit of the result depends on every bit of `bits`.
Term scramble(const Term& bits);

}  // namespace intrincheck
