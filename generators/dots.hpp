// Dot products that cancel, lose bits in alignment, carry, underflow or overflow.
#pragma once

#include <span>

#include "generators/random.hpp"

namespace intrincheck {

/// Fills in the words of two vectors and an addend, which must be zero.
void draw_dot(Random& random, const InputSpec& spec, std::span<Bits> words);

}  // namespace intrincheck
