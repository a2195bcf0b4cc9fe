#include "reference/ops/floating.hpp"

#include <ranges>

namespace intrincheck {
namespace {

/// The NaN that sm_90 gives. Only f64 has payloads: the first NaN of `sources`, made quiet, or else a
/// default.
Term observed_nan(Format format, const Terms& sources) {
  if (format != f64) return format.canonical_nan();
  Term nan = format.sign_bit() | format.overflow() | format.quiet_bit();
  for (const Term& source : std::views::reverse(sources)) {
    nan = select(is_nan(format, source), source | format.quiet_bit(), nan);
  }
  return nan;
}

/// One rounded step. `nan_sources` lists the operands in the order in which their payloads win.
Outcome rounded(Opcode opcode, const FloatMode& mode, Terms operands, const Terms& nan_sources) {
  const Format format = mode.format;
  if (mode.ftz) {
    for (Term& operand : operands) operand = flushed(format, operand);
  }
  return finish(mode, [&](Underflow underflow) {
    const Term result = Term::step(opcode, {format, format, mode.rounding, underflow}, operands);
    return format == f64 ? select(is_nan(format, result), observed_nan(format, nan_sources), result) : result;
  });
}

/// The assembler may exchange a and b, and with them whose payload wins.
Outcome in_either_order(Format format, Outcome outcome, const Terms& exchanged_sources) {
  if (format == f64)
    outcome.other =
        select(is_nan(format, outcome.value), observed_nan(format, exchanged_sources), outcome.other);
  return outcome;
}

Outcome with_new_sign(const FloatMode& mode, const Term& a, const Term& negative) {
  const Term changed = with_sign(mode.format, mode.ftz ? flushed(mode.format, a) : a, negative);
  return any_nan(mode.format, select(is_nan(mode.format, a), observed_nan(mode.format, {a}), changed));
}

/// Orders numbers as integers, with -0 below +0.
Term rank(Format format, const Term& a) {
  return magnitude(format, a) ^ field(a, format.width - 1, signed_format(1));
}

}  // namespace

Outcome any_nan(Format format, const Term& value) {
  return {value, value, select(is_nan(format, value), format.sign_bit() | format.fraction_mask(), 0)};
}

Outcome quiet_nan(Format format, const Outcome& outcome, const Term& may_signal) {
  const Term is_any_nan = outcome.open == (format.sign_bit() | format.fraction_mask());
  return {outcome.value, outcome.other,
          select(is_any_nan & !may_signal, outcome.open & ~format.quiet_bit(), outcome.open)};
}

Outcome propagated_nan(Format format, const Outcome& outcome, const Terms& operands) {
  Term has_nan = 0;
  Term differing = format.sign_bit();
  for (const Term& operand : operands) {
    has_nan = has_nan | is_nan(format, operand);
    differing = differing | select(is_nan(format, operand), operand ^ outcome.value, 0);
  }
  const Outcome quiet = quiet_nan(format, outcome, 0);
  return {quiet.value, quiet.other, select(has_nan, quiet.open & differing, quiet.open)};
}

Outcome finish(const FloatMode& mode, const std::function<Term(Underflow)>& compute) {
  const Format format = mode.format;
  Outcome result = compute(mode.ftz ? Underflow::flush_after_rounding : Underflow::gradual);
  if (mode.ftz) {
    // The ISA does not say whether a result that rounds up to the smallest normal number was subnormal.
    const Term earliest = compute(Underflow::flush_before_rounding);
    const Term latest = flushed(format, compute(Underflow::gradual));
    result.other = select(result.value == latest, earliest, latest);
  }
  if (mode.clamp == Clamp::none) return {result.value, result.other, any_nan(format, result.value).open};

  const Outcome clamped = transform(result, [&](const Term& bits) {
    const Term at_least_zero = select(sign_of(format, bits), 0, magnitude(format, bits));
    return mode.clamp == Clamp::unit ? select(is_nan(format, bits), 0, min(at_least_zero, format.one()))
                                     : select(is_nan(format, bits), format.canonical_nan(), at_least_zero);
  });
  // Nor does it say whether -0, which equals 0, needs clamping.
  return either(clamped.value, select(result.value == format.sign_bit(), result.value, clamped.other));
}

Outcome float_add(const FloatMode& mode, const Term& a, const Term& b) {
  return in_either_order(mode.format, rounded(Opcode::float_add, mode, {a, b}, {b, a}), {a, b});
}

Outcome float_subtract(const FloatMode& mode, const Term& a, const Term& b) {
  return in_either_order(mode.format, rounded(Opcode::float_add, mode, {a, negated(mode.format, b)}, {b, a}),
                         {a, b});
}

Outcome float_multiply(const FloatMode& mode, const Term& a, const Term& b) {
  return in_either_order(mode.format, rounded(Opcode::float_multiply, mode, {a, b}, {b, a}), {a, b});
}

Outcome float_fma(const FloatMode& mode, const Term& a, const Term& b, const Term& c) {
  return in_either_order(mode.format, rounded(Opcode::float_fma, mode, {a, b, c}, {b, c, a}), {a, c, b});
}

Outcome float_fma_oob(const FloatMode& mode, const Term& a, const Term& b, const Term& c) {
  // The ISA does not give the marker's bits, so any NaN operand may count as one.
  constexpr Bits observed_marker = 0x7ff7;
  const Format format = mode.format;
  const Outcome plain = float_fma(mode, a, b, c);
  const Term marked = (magnitude(format, a) == observed_marker) | (magnitude(format, b) == observed_marker);
  const Term suspect = is_nan(format, a) | is_nan(format, b) | is_nan(format, c);
  return select(marked, either(0, plain.value), {plain.value, select(suspect, 0, plain.other), plain.open});
}

Outcome float_divide(const FloatMode& mode, const Term& a, const Term& b) {
  return rounded(Opcode::float_divide, mode, {a, b}, {a, b});
}

Outcome float_sqrt(const FloatMode& mode, const Term& a) {
  return rounded(Opcode::float_sqrt, mode, {a}, {a});
}
Outcome float_rsqrt(const FloatMode& mode, const Term& a) {
  return rounded(Opcode::float_rsqrt, mode, {a}, {a});
}

Outcome float_negate(const FloatMode& mode, const Term& a) {
  return with_new_sign(mode, a, !sign_of(mode.format, a));
}
Outcome float_abs(const FloatMode& mode, const Term& a) { return with_new_sign(mode, a, 0); }

Outcome float_extremum(const Extremum& mode, const Terms& operands) {
  const Format format = mode.format;
  const auto prepared = [&](const Term& a) {
    const Term kept = mode.ftz ? flushed(format, a) : a;
    return mode.absolute ? magnitude(format, kept) : kept;
  };
  Term best = prepared(operands.front());
  Term any_is_nan = is_nan(format, best);
  for (std::size_t i = 1; i < operands.size(); ++i) {
    const Term next = prepared(operands[i]);
    const Term better =
        mode.is_max ? rank(format, next) > rank(format, best) : rank(format, next) < rank(format, best);
    best = select(is_nan(format, best), next, select(is_nan(format, next), best, select(better, next, best)));
    any_is_nan = any_is_nan | is_nan(format, next);
  }
  const Term number =
      mode.xor_sign ? with_sign(format, best, sign_of(format, operands.front() ^ operands.back())) : best;
  if (mode.keeps_nan) return select(any_is_nan, format.canonical_nan(), number);
  return in_either_order(
      format, any_nan(format, select(is_nan(format, best), observed_nan(format, {best}), number)), operands);
}

Term float_compare(Format format, Relation relation, const Term& a, const Term& b, bool ftz) {
  const Underflow underflow = ftz ? Underflow::flush_before_rounding : Underflow::gradual;
  return Term::step(Opcode::float_compare,
                    {.from = format, .to = pred, .underflow = underflow, .relation = relation}, {a, b});
}

}  // namespace intrincheck
