// IEEE 754 arithmetic: the exact result, then one rounding.
#pragma once

#include "reference/steps/rounding.hpp"

namespace intrincheck::steps {

template <class I>
Number<I> product(const Number<I>& a, const Number<I>& b) {
  return {a.negative != b.negative, a.significand * b.significand, a.exponent + b.exponent};
}

/// The sum of two numbers of at most `length` bits.
///
/// Both are aligned three bits below the larger one's last. The smaller loses bits only when it is too small
/// to cancel more than one leading bit, and then a jammed bit stands for them.
template <class I>
Number<I> sum(const Number<I>& a, const Number<I>& b, int length, Rounding rounding) {
  const auto top = [](const Number<I>& term) {
    constexpr int below_any_number = -4096;
    return select(term.significand == 0, I(below_any_number), term.exponent + bit_length(term.significand));
  };
  const I unit = maximum(top(a), top(b)) - (length + 3);
  const auto aligned = [&unit](const Number<I>& term) {
    const I excess = unit - term.exponent;
    const I dropped = maximum(excess, I(0));
    const I widened = shift_left(term.significand, dropped - excess);
    const I kept = shift_right(widened, dropped);
    const I magnitude = Truncated<I>{kept, shift_left(kept, dropped) != widened}.jammed();
    return select(term.negative, -magnitude, magnitude);
  };
  const I total = aligned(a) + aligned(b);
  const Mask<I> negative_zero =
      rounding == Rounding::down ? a.negative || b.negative : a.negative && b.negative;
  return {total < 0 || (total == 0 && negative_zero), maximum(total, -total), unit};
}

template <class I>
I add_decoded(const Mode& mode, const Decoded<I>& a, const Decoded<I>& b, int length) {
  Number<I> total = sum<I>(a, b, length, mode.rounding);
  const auto infinite = a.unbounded || b.unbounded;
  total.negative =
      (a.unbounded && a.negative) || (b.unbounded && b.negative) || (!infinite && total.negative);
  return encode(mode, total, infinite,
                a.nan || b.nan || (a.unbounded && b.unbounded && a.negative != b.negative));
}

template <class I>
Decoded<I> multiply_decoded(const Decoded<I>& a, const Decoded<I>& b) {
  const auto zero = a.zero || b.zero;
  const auto unbounded = a.unbounded || b.unbounded;
  return {product<I>(a, b), zero, a.nan || b.nan || (zero && unbounded), unbounded};
}

template <class I>
I float_add(const Mode& mode, const I& a, const I& b) {
  return add_decoded(mode, decode(mode.from, a), decode(mode.from, b), mode.from.precision());
}

template <class I>
I float_multiply(const Mode& mode, const I& a, const I& b) {
  const Decoded<I> exact = multiply_decoded(decode(mode.from, a), decode(mode.from, b));
  return encode<I>(mode, exact, exact.unbounded, exact.nan);
}

template <class I>
I float_fma(const Mode& mode, const I& a, const I& b, const I& c) {
  return add_decoded(mode, multiply_decoded(decode(mode.from, a), decode(mode.from, b)), decode(mode.from, c),
                     2 * mode.from.precision());
}

template <class I>
I float_divide(const Mode& mode, const I& dividend, const I& divisor) {
  const Decoded<I> a = decode(mode.from, dividend);
  const Decoded<I> b = decode(mode.from, divisor);
  const Number<I> top = normalized<I>(a, mode.from.precision());
  const Number<I> bottom = normalized<I>(b, mode.from.precision());
  const int scale = mode.from.precision() + 2;
  const I quotient = long_division(top.significand, 1, scale, bottom.significand).jammed();
  const Number<I> exact{a.negative != b.negative, select(a.zero || b.unbounded, I(0), quotient),
                        top.exponent - bottom.exponent - scale};
  return encode(mode, exact, a.unbounded || b.zero,
                a.nan || b.nan || (a.zero && b.zero) || (a.unbounded && b.unbounded));
}

/// The same number with an even exponent, and a significand of `precision` bits or one more.
template <class I>
Number<I> with_even_exponent(const Number<I>& number, int precision) {
  const Number<I> normal = normalized(number, precision);
  const I odd = normal.exponent & 1;
  return {normal.negative, shift_left(normal.significand, odd), normal.exponent - odd};
}

template <class I>
I float_sqrt(const Mode& mode, const I& bits) {
  const Decoded<I> a = decode(mode.from, bits);
  const auto nan = a.nan || (a.negative && !a.zero);
  if (all(nan)) return literal<I>(mode.to.canonical_nan());
  const int precision = mode.from.precision();
  const Number<I> radicand = with_even_exponent<I>(a, precision);
  const int scale = (precision + 4) / 2;
  const I root = square_root(radicand.significand, (precision + 2) / 2, scale).jammed();
  const Number<I> exact{a.negative, select(a.zero, I(0), root), (radicand.exponent >> 1) - scale};
  return encode(mode, exact, a.unbounded, nan);
}

template <class I>
I float_rsqrt(const Mode& mode, const I& bits) {
  const Decoded<I> a = decode(mode.from, bits);
  const auto nan = a.nan || (a.negative && !a.zero);
  if (all(nan)) return literal<I>(mode.to.canonical_nan());
  const int precision = mode.from.precision();
  const Number<I> radicand = with_even_exponent<I>(a, precision);
  // The floor of a root is also the root of the floor, so truncating twice loses nothing.
  const int scale = ((3 * precision) + 6) / 2;
  const Truncated<I> reciprocal = long_division(I(1), 0, 2 * scale, radicand.significand);
  Truncated<I> root = square_root(reciprocal.value, precision + 4, 0);
  root.inexact = root.inexact || reciprocal.inexact;
  const Number<I> exact{a.negative, select(a.unbounded, I(0), root.jammed()),
                        -(radicand.exponent >> 1) - scale};
  return encode(mode, exact, a.zero, nan);
}

}  // namespace intrincheck::steps
