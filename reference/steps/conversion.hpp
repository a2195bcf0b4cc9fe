// Conversions between floating-point formats, and to and from integers.
#pragma once

#include "reference/steps/rounding.hpp"

namespace intrincheck::steps {

template <class I>
I float_convert(const Mode& mode, const I& bits) {
  const Decoded<I> a = decode(mode.from, bits);
  return encode<I>(mode, a, a.unbounded, a.nan);
}

/// The nearest whole number in the direction of the rounding, with an exponent of at least zero.
template <class I>
Number<I> whole(const Mode& mode, const Number<I>& number) {
  const I exponent = maximum(number.exponent, I(0));
  const I dropped = minimum(exponent - number.exponent, I(mode.from.precision() + 1));
  return {number.negative, round_off(number.significand, dropped, number.negative, mode.rounding), exponent};
}

template <class I>
I float_to_integral(const Mode& mode, const I& bits) {
  const Decoded<I> a = decode(mode.from, bits);
  return encode(mode, whole<I>(mode, a), a.unbounded, a.nan);
}

/// The bit pattern of the integer, clamped to the range of `mode.to`. A NaN counts as an infinity.
template <class I>
I float_to_integer(const Mode& mode, const I& bits) {
  const Decoded<I> a = decode(mode.from, bits);
  const Number<I> rounded = whole<I>(mode, a);
  const int room = mode.to.is_signed() ? mode.to.width - 1 : mode.to.width;
  const auto too_large = a.unbounded || I(room) < bit_length(rounded.significand) + rounded.exponent;
  const I magnitude = shift_left(rounded.significand, minimum(rounded.exponent, I(room)));
  const I if_positive = select(too_large, low_bits<I>(room), magnitude);
  if (!mode.to.is_signed()) return select(a.negative, I(0), if_positive);
  const I if_negative =
      select(too_large, literal<I>(mode.to.sign_bit()), -magnitude & low_bits<I>(mode.to.width));
  return select(a.negative, if_negative, if_positive);
}

/// Rounds value * 2^exponent.
template <class I>
I integer_to_float(const Mode& mode, const I& value, const I& exponent) {
  const auto never = I(0) != 0;
  return encode(mode, Number<I>{value < 0, maximum(value, -value), exponent}, never, never);
}

}  // namespace intrincheck::steps
