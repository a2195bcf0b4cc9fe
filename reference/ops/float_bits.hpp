// Questions about a floating-point bit pattern that need no rounding.
#pragma once

#include "reference/term.hpp"

namespace intrincheck {

inline Term magnitude(Format format, const Term& a) { return field(a, 0, format.width - 1); }
inline Term sign_of(Format format, const Term& a) { return field(a, format.width - 1, 1); }
inline Term with_sign(Format format, const Term& a, const Term& negative) {
  return magnitude(format, a) | (negative << (format.width - 1));
}
inline Term negated(Format format, const Term& a) { return a ^ format.sign_bit(); }

inline Term is_nan(Format format, const Term& a) { return magnitude(format, a) > format.max_number(); }
inline Term is_signalling(Format format, const Term& a) {
  return is_nan(format, a) & ((a & format.quiet_bit()) == 0);
}
inline Term is_finite(Format format, const Term& a) { return magnitude(format, a) <= format.max_finite(); }
inline Term is_infinite(Format format, const Term& a) { return !(is_nan(format, a) | is_finite(format, a)); }
inline Term is_zero(Format format, const Term& a) { return magnitude(format, a) == 0; }
inline Term is_subnormal(Format format, const Term& a) {
  return (magnitude(format, a) < format.min_normal()) & (magnitude(format, a) > 0);
}

/// A finite magnitude is its significand times 2^(binade + lowest_place). The subnormals have binade 0.
inline Term binade(Format format, const Term& a) {
  return max(magnitude(format, a) >> format.fraction_bits, 1) - 1;
}
inline Term significand(Format format, const Term& a) {
  return field(magnitude(format, a) - (binade(format, a) << format.fraction_bits), 0, format.precision());
}
constexpr int lowest_place(Format format) { return format.min_exponent() - format.fraction_bits; }

/// An integer times a power of two, rounded once.
inline Term float_of(Format format, const Term& integer, const Term& exponent,
                     Rounding rounding = Rounding::nearest_even) {
  return Term::step(Opcode::integer_to_float, {.to = format, .rounding = rounding}, {integer, exponent});
}

/// A subnormal becomes the zero of its sign.
inline Term flushed(Format format, const Term& a) {
  return select(magnitude(format, a) < format.min_normal(), a & format.sign_bit(), a);
}

}  // namespace intrincheck
