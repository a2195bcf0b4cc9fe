// Floating-point arithmetic on one lane (PTX ISA 9.7.3 to 9.7.5).
#pragma once

#include "reference/ops/float_bits.hpp"
#include "reference/outcome.hpp"

namespace intrincheck {

enum class Clamp : std::uint8_t {
  none,
  unit,  ///< .sat: to [0, 1], and NaN to +0.
  relu,  ///< .relu: negative to 0, and NaN to the canonical NaN.
};

/// A result format with the modifiers that shape the result.
struct FloatMode {
  Format format;
  Rounding rounding = Rounding::nearest_even;
  bool ftz = false;
  Clamp clamp = Clamp::none;
};

/// Exactly this value, except that any NaN will do for a NaN.
Outcome any_nan(Format format, const Term& value);

/// Narrows an outcome that allows any NaN to a quiet one, unless `may_signal` holds.
Outcome quiet_nan(Format format, const Outcome& outcome, const Term& may_signal);

/// Narrows it to a quiet NaN that has the payload of a NaN operand, if there is one (IEEE 754 6.2.3). Its
/// sign stays open, and so do the bits in which several such payloads differ.
Outcome propagated_nan(Format format, const Outcome& outcome, const Terms& operands);

/// Applies `mode.ftz` and `mode.clamp` to a result, which `compute` gives for each way to underflow.
Outcome finish(const FloatMode& mode, const std::function<Term(Underflow)>& compute);

Outcome float_add(const FloatMode& mode, const Term& a, const Term& b);
Outcome float_subtract(const FloatMode& mode, const Term& a, const Term& b);
Outcome float_multiply(const FloatMode& mode, const Term& a, const Term& b);
Outcome float_fma(const FloatMode& mode, const Term& a, const Term& b, const Term& c);
/// fma.oob: zero where a factor is the NaN that marks an out-of-bounds tensor element.
Outcome float_fma_oob(const FloatMode& mode, const Term& a, const Term& b, const Term& c);
Outcome float_divide(const FloatMode& mode, const Term& a, const Term& b);
Outcome float_sqrt(const FloatMode& mode, const Term& a);
Outcome float_rsqrt(const FloatMode& mode, const Term& a);
Outcome float_negate(const FloatMode& mode, const Term& a);
Outcome float_abs(const FloatMode& mode, const Term& a);

struct Extremum {
  Format format;
  bool is_max = false;
  bool ftz = false;
  bool keeps_nan = false;  ///< .NaN
  bool absolute = false;   ///< .abs
  bool xor_sign = false;   ///< .xorsign
};

/// min or max of two or three numbers.
Outcome float_extremum(const Extremum& mode, const Terms& operands);

/// The condition that a and b compare in one of these ways.
Term float_compare(Format format, Relation relation, const Term& a, const Term& b, bool ftz = false);

}  // namespace intrincheck
