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
inline Term is_finite(Format format, const Term& a) { return magnitude(format, a) <= format.max_finite(); }
inline Term is_infinite(Format format, const Term& a) { return !(is_nan(format, a) | is_finite(format, a)); }
inline Term is_zero(Format format, const Term& a) { return magnitude(format, a) == 0; }
inline Term is_subnormal(Format format, const Term& a) {
  return (magnitude(format, a) < format.min_normal()) & (magnitude(format, a) > 0);
}

/// A subnormal becomes the zero of its sign.
inline Term flushed(Format format, const Term& a) {
  return select(magnitude(format, a) < format.min_normal(), a & format.sign_bit(), a);
}

}  // namespace intrincheck
