#include "reference/ops/library.hpp"

#include "reference/ops/convert.hpp"

namespace intrincheck {
namespace {

/// |a| divided by |b|, with both as integers in units of the smaller one's last place.
struct Division {
  Division(Format format, const Term& a, const Term& b)
      : lower(min(binade(format, a), binade(format, b))),
        dividend(significand(format, a) << max(binade(format, a) - lower, 0)),
        divisor(max(significand(format, b) << max(binade(format, b) - lower, 0), 1)),
        whole(quotient(dividend, divisor)),
        // It is below both operands, and one of them was not scaled.
        rest(field(dividend - (whole * divisor), 0, format.precision())),
        is_invalid((!is_finite(format, a)) | is_nan(format, b) | is_zero(format, b)) {}

  Outcome result(Format format, const Term& size, const Term& negative) const {
    return any_nan(format,
                   select(is_invalid, format.canonical_nan(),
                          with_sign(format, float_of(format, size, lower + lowest_place(format)), negative)));
  }

  Term lower, dividend, divisor, whole, rest, is_invalid;
};

/// The power of two at or below a finite magnitude that is not zero.
Term leading_exponent(Format format, const Term& a) {
  return binade(format, a) + lowest_place(format) + bit_length(significand(format, a)) - 1;
}

}  // namespace

Outcome float_remainder(Format format, const Term& a, const Term& b) {
  const Division division(format, a, b);
  return division.result(format, division.rest, sign_of(format, a));
}

Outcomes nearest_remainder(Format format, const Term& a, const Term& b) {
  const Division division(format, a, b);
  const Term rounds_up =
      ((2 * division.rest) + field(division.whole, 0, 1) > division.divisor) & is_finite(format, b);
  const Term size =
      select(rounds_up, field(division.divisor - division.rest, 0, format.precision()), division.rest);
  const Term low_bits = field(field(division.whole, 0, 3) + rounds_up, 0, 3);
  return {division.result(format, size, sign_of(format, a) ^ rounds_up),
          unspecified_if(division.is_invalid, select(sign_of(format, a ^ b), -low_bits, low_bits))};
}

Outcome positive_difference(Format format, const Term& a, const Term& b) {
  return select(float_compare(format, Relation::less | Relation::equal, a, b), Term(0),
                float_subtract({format}, a, b));
}

Outcome scaled(Format format, const Term& a, const Term& exponent) {
  // No larger step changes the result.
  const int reach = 4 * format.bias();
  const Term size = float_of(format, significand(format, a),
                             binade(format, a) + lowest_place(format) + min(max(exponent, -reach), reach));
  return any_nan(format, select(is_finite(format, a), with_sign(format, size, sign_of(format, a)), a));
}

Outcomes fraction_and_exponent(Format format, const Term& a) {
  const Term exponent = select(is_zero(format, a), 0, leading_exponent(format, a) + 1);
  return {scaled(format, a, -exponent), unspecified_if(!is_finite(format, a), exponent)};
}

Outcomes fraction_and_whole(Format format, const Term& a) {
  const Outcome whole = convert({format, format, Rounding::toward_zero, true}, a);
  const Term size = select(is_infinite(format, a), 0, float_subtract({format}, a, whole.value).value);
  return {any_nan(format, with_sign(format, size, sign_of(format, a))), whole};
}

Term integer_exponent(Format format, const Term& a) {
  return select(is_zero(format, a) | is_nan(format, a), lowest(s32),
                select(is_finite(format, a), leading_exponent(format, a), highest(s32)));
}

Outcome float_exponent(Format format, const Term& a) {
  const Term number = convert({s32, format}, leading_exponent(format, a)).value;
  return any_nan(format, select(is_zero(format, a), format.sign_bit() | format.overflow(),
                                select(is_finite(format, a), number, magnitude(format, a))));
}

Outcome next_toward(Format format, const Term& a, const Term& b) {
  const Term grows = float_compare(format, Relation::less, a, b) ^ sign_of(format, a);
  const Term next = select(is_zero(format, a), with_sign(format, 1, sign_of(format, b)),
                           field(a + select(grows, 1, -1), 0, format.width));
  return any_nan(format, select(float_compare(format, Relation::unordered, a, b), format.canonical_nan(),
                                select(float_compare(format, Relation::equal, a, b), b, next)));
}

}  // namespace intrincheck
