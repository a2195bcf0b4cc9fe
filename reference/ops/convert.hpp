// Conversions of one lane (PTX ISA 9.7.9.21). Integer operands are values; floating-point ones are bits.
#pragma once

#include "reference/ops/floating.hpp"

namespace intrincheck {

struct Conversion {
  Format from;
  Format to;
  Rounding rounding = Rounding::nearest_even;
  bool to_integral = false;  ///< .rni and its kin
  bool ftz = false;          ///< Applies to an f32 operand and an f32 result.
  Clamp clamp = Clamp::none;
  bool keeps_finite = false;  ///< .satfinite
};

Outcome convert(const Conversion& conversion, const Term& a);

/// The condition that a float-to-integer conversion needs no clamping. C and CUDA define no other case.
Term is_representable(const Conversion& conversion, const Term& a);

/// .rs from f32, where the ISA does not place the random bits: either neighbour.
Outcome convert_stochastic(const Conversion& conversion, const Term& a);
/// .rs from f32, with the random bits that are added to the discarded ones.
Outcome convert_stochastic(const Conversion& conversion, const Term& a, const Term& random);

/// To ue8m0: the power of two at or below, or at or above, the magnitude.
Outcome convert_to_scale(const Conversion& conversion, const Term& a);
/// From ue8m0 to bf16.
Outcome convert_from_scale(const Term& scale);

/// `convert`, where an untyped format stands for ue8m0.
Outcome convert_lane(const Conversion& conversion, const Term& a);

}  // namespace intrincheck
