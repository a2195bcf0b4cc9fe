#include "reference/ops/convert.hpp"

namespace intrincheck {
namespace {

constexpr Bits scale_nan = 0xff;

/// The NaN that sm_90 converts a NaN to.
Term observed_nan(const Conversion& c, const Term& a) {
  const bool is_copy = !c.ftz && !c.to_integral && c.clamp == Clamp::none &&
                       ((c.from == c.to && c.to.width >= 32) || (c.from == bf16 && c.to == f32));
  const bool keeps_payload = (c.from == f64 || c.to == f64) && c.to.specials != Specials::none;
  if (!is_copy && !keeps_payload) return c.to.canonical_nan();

  const Term source = c.ftz && c.from == f32 ? Term(f32.canonical_nan()) : a;
  const int growth = c.to.fraction_bits - c.from.fraction_bits;
  const Term payload = growth >= 0 ? field(source, 0, c.from.fraction_bits) << growth
                                   : field(source, -growth, c.to.fraction_bits);
  return with_sign(c.to, payload | c.to.overflow() | (is_copy ? 0 : c.to.quiet_bit()),
                   sign_of(c.from, source));
}

Term operand(const Conversion& c, const Term& a) { return c.ftz && c.from == f32 ? flushed(f32, a) : a; }

Outcome float_to_float(const Conversion& c, const Term& a) {
  const Opcode opcode = c.to_integral ? Opcode::float_to_integral : Opcode::float_convert;
  // Only a narrowing from f64 can leave an f32 subnormal that flushing the operand did not remove.
  const bool flushes_result = c.ftz && c.to == f32 && (c.from == f64 || c.from == bf16);
  return finish({c.to, c.rounding, flushes_result, c.clamp}, [&](Underflow underflow) {
    Term bits = Term::step(opcode, {c.from, c.to, c.rounding, underflow}, {operand(c, a)});
    if (c.keeps_finite)
      bits = with_sign(c.to, min(magnitude(c.to, bits), c.to.max_finite()), sign_of(c.to, bits));
    const Term nan = observed_nan(c, a);
    return nan.is(c.to.canonical_nan()) && !c.keeps_finite ? bits : select(is_nan(c.from, a), nan, bits);
  });
}

Outcome float_to_integer(const Conversion& c, const Term& a) {
  const Term clamped = Term::step(Opcode::float_to_integer, {c.from, c.to, c.rounding}, {operand(c, a)});
  const Bits for_nan = c.from == f64 || c.to.width == 64 ? c.to.sign_bit() : 0;
  return wrap(select(is_nan(c.from, a), for_nan, clamped), c.to);
}

Term integer_to_float(Format to, Rounding rounding, const Term& a) {
  return Term::step(Opcode::integer_to_float, {.to = to, .rounding = rounding}, {a, 0});
}

Conversion rounding_by(Conversion conversion, Rounding rounding) {
  conversion.rounding = rounding;
  return conversion;
}

}  // namespace

Outcome convert(const Conversion& conversion, const Term& a) {
  const Conversion& c = conversion;
  if (c.from.is_float()) return c.to.is_float() ? float_to_float(c, a) : float_to_integer(c, a);
  if (!c.to.is_float()) return c.clamp == Clamp::none ? wrap(a, c.to) : clamp(a, c.to);
  const Term rounded = integer_to_float(c.to, c.rounding, a);
  return finish({.format = c.to, .clamp = c.clamp}, [&](Underflow) { return rounded; }).value;
}

Term is_representable(const Conversion& conversion, const Term& a) {
  const Conversion& c = conversion;
  const Term whole = Term::step(Opcode::float_to_integral, {c.from, c.from, c.rounding}, {a});
  const Term low = integer_to_float(c.from, Rounding::toward_zero, lowest(c.to));
  const Term end =
      Term::step(Opcode::integer_to_float, {.to = c.from}, {1, c.to.width - (c.to.is_signed() ? 1 : 0)});
  return float_compare(c.from, Relation::greater | Relation::equal, whole, low) &
         float_compare(c.from, Relation::less, whole, end);
}

Outcome convert_stochastic(const Conversion& conversion, const Term& a) {
  const Outcome truncated = convert(rounding_by(conversion, Rounding::toward_zero), a);
  const Outcome raised = convert(rounding_by(conversion, Rounding::away_from_zero), a);
  return {truncated.value, select(raised.value == truncated.value, truncated.other, raised.value),
          truncated.open};
}

Outcome convert_stochastic(const Conversion& conversion, const Term& a, const Term& random) {
  const int discarded = f32.fraction_bits - conversion.to.fraction_bits;
  const Term carries = field(a, 0, discarded) + random > low_mask(discarded);
  const Outcome chosen = select(carries, convert(rounding_by(conversion, Rounding::away_from_zero), a),
                                convert(rounding_by(conversion, Rounding::toward_zero), a));
  // Outside the normal range of a narrower exponent, other bits are discarded than the ISA describes.
  const Term exponent = field(a, f32.fraction_bits, 8) - f32.bias();
  const Term described = Term(conversion.to.bias() == f32.bias()) |
                         ((exponent >= conversion.to.min_exponent()) & (exponent <= conversion.to.bias()));
  return unspecified_if(random > low_mask(discarded),
                        select(described, chosen, convert_stochastic(conversion, a)));
}

Outcome convert_to_scale(const Conversion& conversion, const Term& a) {
  const Format from = conversion.from;
  const Term size = magnitude(from, a);
  const Term raised = conversion.rounding == Rounding::up ? size + from.fraction_mask() : size;
  const Term exponent = max((raised >> from.fraction_bits) - (from.bias() - f32.bias()), 0);
  // The smallest scale, 2^-127, is a subnormal of f32 and bf16: the one with only its top fraction bit set.
  const Term scale = select(size <= from.quiet_bit(), 0, exponent);
  const Term bounded = min(scale, conversion.keeps_finite ? scale_nan - 1 : scale_nan);
  return select(is_nan(from, a), scale_nan, bounded);
}

Outcome convert_from_scale(const Term& scale) {
  const Term number = select(scale == 0, bf16.quiet_bit(), scale << bf16.fraction_bits);
  return any_nan(bf16, select(scale == scale_nan, bf16.canonical_nan(), number));
}

Outcome convert_lane(const Conversion& conversion, const Term& a) {
  if (conversion.from.kind == Kind::untyped) return convert_from_scale(a);
  return conversion.to.kind == Kind::untyped ? convert_to_scale(conversion, a) : convert(conversion, a);
}

}  // namespace intrincheck
