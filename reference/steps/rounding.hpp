// Taking a floating-point number apart, and the one routine that rounds an exact value back.
#pragma once

#include "reference/steps/integer.hpp"

namespace intrincheck::steps {

/// significand * 2^exponent, with a sign.
template <class I>
struct Number {
  Mask<I> negative;
  I significand;
  I exponent;
};

template <class I>
struct Decoded : Number<I> {
  Mask<I> zero;
  Mask<I> nan;
  Mask<I> unbounded;  ///< An infinity or a NaN.
};

template <class I>
Decoded<I> decode(Format format, const I& bits) {
  const I magnitude = bits & literal<I>(format.magnitude_mask());
  const I binade = maximum(magnitude >> format.fraction_bits, I(1)) - 1;
  return {{bits != magnitude, magnitude - (binade << format.fraction_bits),
           binade + (format.min_exponent() - format.fraction_bits)},
          magnitude == 0,
          literal<I>(format.max_number()) < magnitude,
          literal<I>(format.max_finite()) < magnitude};
}

/// The same number with a significand of exactly `precision` bits. Zero becomes a power of two.
template <class I>
Number<I> normalized(const Number<I>& number, int precision) {
  const I significand = maximum(number.significand, I(1));
  const I shift = I(precision) - bit_length(significand);
  return {number.negative, shift_left(significand, shift), number.exponent - shift};
}

/// magnitude / 2^count as an integer. The count is at least 0, and at most one more than the length.
template <class I>
I round_off(const I& magnitude, const I& count, const Mask<I>& negative, Rounding rounding) {
  const I lost = shift_left(I(1), count) - 1;
  I increment(0);
  switch (rounding) {
    case Rounding::nearest_even: increment = (lost + (shift_right(magnitude, count) & 1)) >> 1; break;
    case Rounding::nearest_away: increment = (lost + 1) >> 1; break;
    case Rounding::toward_zero: break;
    case Rounding::down: increment = select(negative, lost, I(0)); break;
    case Rounding::up: increment = select(negative, I(0), lost); break;
    case Rounding::away_from_zero: increment = lost; break;
  }
  return shift_right(magnitude + increment, count);
}

/// The number's magnitude as a whole multiple of 2^unit. `length` is that of its significand.
template <class I>
I round_to_unit(const Number<I>& number, const I& length, const I& unit, Rounding rounding) {
  const I excess = unit - number.exponent;
  const I dropped = maximum(excess, I(0));
  return round_off(shift_left(number.significand, dropped - excess), minimum(dropped, length + 1),
                   number.negative, rounding);
}

template <class I>
I overflowed(Format format, Rounding rounding, const Mask<I>& negative) {
  const I largest = literal<I>(format.max_finite());
  const I beyond = literal<I>(format.overflow());
  if (rounding == Rounding::toward_zero) return largest;
  if (rounding == Rounding::down) return select(negative, beyond, largest);
  if (rounding == Rounding::up) return select(negative, largest, beyond);
  return beyond;
}

/// The encoding of a number's magnitude in `mode.to`.
template <class I>
I round_magnitude(const Mode& mode, const Number<I>& number) {
  const Format format = mode.to;
  const I length = bit_length(number.significand);
  const I exact_binade = number.exponent + length - (format.min_exponent() + 1);
  const I binade = maximum(exact_binade, I(0));
  const int lowest_unit = format.min_exponent() - format.fraction_bits;
  // The leading bit adds one to the exponent field, and so does a carry out of the fraction.
  I bits =
      (binade << format.fraction_bits) + round_to_unit(number, length, binade + lowest_unit, mode.rounding);

  const I largest = literal<I>(format.max_finite());
  const auto overflow = !(binade < (largest >> format.fraction_bits)) || largest < bits;
  bits = select(overflow, overflowed<I>(format, mode.rounding, number.negative), bits);

  auto vanishes = number.significand == 0;
  if (mode.underflow == Underflow::flush_before_rounding) vanishes = vanishes || exact_binade < 0;
  if (mode.underflow == Underflow::flush_after_rounding) {
    const I finer = round_to_unit(number, length, binade + (lowest_unit - 1), mode.rounding);
    vanishes = vanishes || finer < literal<I>(2 * format.min_normal());
  }
  return select(vanishes, I(0), bits);
}

/// Rounds a result, unless it is infinite or NaN. Every NaN is the canonical one; reference/ops/ adds
/// payloads.
template <class I>
I encode(const Mode& mode, const Number<I>& number, const Mask<I>& infinite, const Mask<I>& nan) {
  const I magnitude = select(infinite, literal<I>(mode.to.overflow()), round_magnitude(mode, number));
  const I bits = select(number.negative, magnitude | literal<I>(mode.to.sign_bit()), magnitude);
  return select(nan, literal<I>(mode.to.canonical_nan()), bits);
}

}  // namespace intrincheck::steps
