// The integer steps, over any integer type `I` of reference/engines/.
//
// No step branches on a value, so `I` may hold many cases at once. A machine word need only be congruent to
// the true value; reference/term.cpp works out how wide it must be for each step to be right.
#pragma once

#include "reference/step.hpp"

namespace intrincheck::steps {

template <class I>
using Mask = decltype(I{} < I{});

inline bool all(bool condition) { return condition; }

/// A format's mask or limit as an `I`.
template <class I>
I literal(Bits bits) {
  return I(bits);
}

template <class I>
I low_bits(int count) {
  return count <= 64 ? literal<I>(low_mask(count)) : shift_left(I(1), I(count)) - 1;
}

template <class I>
I truth(const Mask<I>& condition) {
  return select(condition, I(1), I(0));
}

template <class I>
I extract(const I& value, int position, Format field) {
  const I bits = (value >> position) & low_bits<I>(field.width);
  if (!field.is_signed()) return bits;
  const I sign = I(1) << (field.width - 1);
  return (bits ^ sign) - sign;
}

template <class I>
struct Truncated {
  I value;
  Mask<I> inexact;

  /// The value with its lowest bit set if anything was lost. Rounding two or more bits higher is unaffected.
  I jammed() const { return select(inexact, value | 1, value); }
};

/// floor(dividend * 2^scale / divisor), given that `dividend >> length` is below the divisor.
template <class I>
Truncated<I> long_division(const I& dividend, int length, int scale, const I& divisor) {
  I quotient(0);
  I remainder = dividend >> length;
  for (int bit = length - 1; bit >= -scale; --bit) {
    remainder = remainder + remainder;
    if (bit >= 0) remainder = remainder | ((dividend >> bit) & 1);
    const auto fits = !(remainder < divisor);
    remainder = select(fits, remainder - divisor, remainder);
    quotient = quotient + quotient;
    quotient = select(fits, quotient + 1, quotient);
  }
  return {quotient, remainder != 0};
}

/// floor(sqrt(radicand * 4^scale)), given that the radicand is below 4^pairs.
template <class I>
Truncated<I> square_root(const I& radicand, int pairs, int scale) {
  I root(0);
  I remainder(0);
  for (int pair = pairs - 1; pair >= -scale; --pair) {
    remainder = remainder << 2;
    if (pair >= 0) remainder = remainder | ((radicand >> (2 * pair)) & 3);
    const I trial = root << 2;
    const auto fits = trial < remainder;
    remainder = select(fits, remainder - trial - 1, remainder);
    root = root + root;
    root = select(fits, root + 1, root);
  }
  return {root, remainder != 0};
}

}  // namespace intrincheck::steps
