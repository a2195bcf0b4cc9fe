// The functions of C's math library that have one right answer (CUDA Math API).
#pragma once

#include "reference/ops/floating.hpp"

namespace intrincheck {

/// fmod, and LLVM's frem.
Outcome float_remainder(Format format, const Term& a, const Term& b);
/// remquo: the remainder of the nearest quotient, and that quotient's sign and low three bits.
Outcomes nearest_remainder(Format format, const Term& a, const Term& b);
/// fdim
Outcome positive_difference(Format format, const Term& a, const Term& b);
/// ldexp
Outcome scaled(Format format, const Term& a, const Term& exponent);
/// frexp: the fraction and the exponent.
Outcomes fraction_and_exponent(Format format, const Term& a);
/// modf: the fraction and the whole part.
Outcomes fraction_and_whole(Format format, const Term& a);
/// ilogb
Term integer_exponent(Format format, const Term& a);
/// logb
Outcome float_exponent(Format format, const Term& a);
/// nextafter
Outcome next_toward(Format format, const Term& a, const Term& b);

}  // namespace intrincheck
