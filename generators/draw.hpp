// Random values for one lane of each operand, aimed at the hard cases of a shape.
#pragma once

#include <span>

#include "generators/random.hpp"

namespace intrincheck {

/// One value on its own: an edge, plain random bits, or a pattern such as a rounding tie.
Bits draw_value(Random& random, Type lane, Format target, std::span<const Bits> edges);

/// Changes values drawn on their own so that they cancel, tie, nearly underflow or are nearly equal.
void relate(Random& random, const InputSpec& spec, std::span<Bits> values);

}  // namespace intrincheck
