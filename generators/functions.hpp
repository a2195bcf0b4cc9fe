// Arguments at which elementary and special functions are hard.
#pragma once

#include <span>

#include "generators/random.hpp"

namespace intrincheck {

/// Fills in a word for each operand.
void draw_for_function(Random& random, const InputSpec& spec, std::span<Bits> words);

}  // namespace intrincheck
