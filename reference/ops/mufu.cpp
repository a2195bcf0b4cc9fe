// The unit looks up a segment by the leading bits of its operand, evaluates that segment's quadratic of the
// other bits in fixed point, and cuts the sum toward zero.
#include "reference/ops/mufu.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "reference/ops/convert.hpp"
#include "reference/ops/float_bits.hpp"
#include "reference/ops/mufu_tables.hpp"

namespace intrincheck::mufu {
namespace {

constexpr Format upper_word{Kind::floating, 32, 20};
constexpr int offset_bits = 17;

/// The entry at `index`, or the last.
Term entry_of(std::span<const Bits> entries, const Term& index) {
  if (entries.size() == 1) return entries.front();
  const std::size_t half = std::bit_floor(entries.size() - 1);
  return select(field(index, std::countr_zero(half), 1), entry_of(entries.subspan(half), index),
                entry_of(entries.first(half), index));
}

/// The unit's squarer leaves out the partial products below 2^19.
Term square(const Term& x) {
  Term omitted = 0;
  for (int i = 0; i < 10; ++i) {
    const Term products = i < 9 ? field(x, i + 1, offset_bits - (2 * i)) << 2 : 0;
    omitted = omitted + select(field(x, i, 1), (products + 1) << (2 * i), 0);
  }
  return (x * x) - omitted;
}

/// The three terms, before they are aligned and given their signs.
struct Quadratic {
  Quadratic(std::span<const Segment> segments, const Term& index, const Term& offset, const Term& squared) {
    const auto width_of = [&](std::uint32_t Segment::* part) {
      return std::bit_width(std::ranges::max(segments, {}, part).*part);
    };
    const int low = width_of(&Segment::quadratic);
    const int middle = width_of(&Segment::linear);
    std::vector<Bits> packed;
    for (const Segment& each : segments)
      packed.push_back((((Bits{each.constant} << middle) | each.linear) << low) | each.quadratic);
    const Term entry = entry_of(packed, index);
    constant = entry >> (low + middle);
    linear = field(entry, low, middle) * offset;
    quadratic = field(entry, 0, low) * squared;
  }

  /// For a position whose low 17 bits are the offset.
  Quadratic(std::span<const Segment> segments, const Term& position)
      : Quadratic(segments, position >> offset_bits, field(position, 0, offset_bits),
                  square(field(position, 0, offset_bits))) {}

  Term constant = 0;
  Term linear = 0;
  Term quadratic = 0;
};

Term exponent_of(Format format, const Term& a) {
  return (magnitude(format, a) >> format.fraction_bits) - format.bias();
}

/// As 23 bits.
Term fraction_of(Format format, const Term& a) {
  return field(a, 0, format.fraction_bits) << (f32.fraction_bits - format.fraction_bits);
}

Term is_tiny(Format format, const Term& a) { return magnitude(format, a) < format.min_normal(); }

Term truncated(Format format, const Term& sum, const Term& exponent) {
  return flushed(format, float_of(format, max(sum, 0), exponent, Rounding::toward_zero));
}

Term unless_nan(Format format, const Term& a, const Term& result) {
  return select(is_nan(format, a), format.canonical_nan(), result);
}

/// A root or a logarithm, given its results for a positive normal number, a zero and +infinity.
Term of_positive(Format format, const Term& a, const Term& result, const Term& of_zero,
                 const Term& of_infinity) {
  const Term is_invalid = is_nan(format, a) | sign_of(format, a);
  return select(
      is_tiny(format, a), of_zero,
      select(is_invalid, format.canonical_nan(), select(is_finite(format, a), result, of_infinity)));
}

/// A root's tables span two binades.
Term position_for_root(Format format, const Term& a) {
  return (field(exponent_of(format, a), 0, 1) << f32.fraction_bits) | fraction_of(format, a);
}

Term reciprocal(Format format, const Term& a) {
  const Term offset = field(fraction_of(format, a), 0, 16);
  const Quadratic q(reciprocal_segments, fraction_of(format, a) >> 16, offset, square(offset << 1) >> 2);
  const Term sum = (q.constant << 30) - (q.linear << 17) + q.quadratic + 0xcfce0000;
  const Term size = select(is_finite(format, a), truncated(format, sum, -56 - exponent_of(format, a)), 0);
  return unless_nan(
      format, a, with_sign(format, select(is_tiny(format, a), format.overflow(), size), sign_of(format, a)));
}

Term reciprocal_root(Format format, const Term& a) {
  const Term position = position_for_root(format, a);
  const Quadratic q(reciprocal_root_segments, position);
  const Term sum = select(position == 0, Bits{1} << 57U,
                          (q.constant << 31) - (q.linear << 17) + q.quadratic + 0x1fffe0000);
  return of_positive(format, a, truncated(format, sum, -57 - (exponent_of(format, a) >> 1)),
                     with_sign(format, format.overflow(), sign_of(format, a)), 0);
}

/// |a| * 2^point, cut toward zero. Whatever lies beyond 2^32 only has to stay there.
Term fixed_point(const Term& a, int point) {
  const Term shift = exponent_of(f32, a) + point - f32.fraction_bits;
  return (significand(f32, a) << min(max(shift, 0), 25)) >> min(max(-shift, 0), 31);
}

Term sine(const Term& a, int quarters, const Term& negative) {
  const Term angle = fixed_point(a, 25);
  const Term quadrant = field(angle, 23, 2) + quarters;
  const Quadratic q(sine_segments, field(select(field(quadrant, 0, 1), ~angle, angle), 0, 23));
  const Term size = truncated(f32, (q.constant << 31) + (q.linear << 19) - q.quadratic, -56);
  return select(is_finite(f32, a), with_sign(f32, size, field(quadrant, 1, 1) ^ negative),
                f32.canonical_nan());
}

}  // namespace

Term rcp(const Term& a) { return reciprocal(f32, a); }
Term rcp_upper(const Term& a) { return reciprocal(upper_word, a); }
Term rsqrt(const Term& a) { return reciprocal_root(f32, a); }
Term rsqrt_upper(const Term& a) { return reciprocal_root(upper_word, a); }
Term sin(const Term& a) { return sine(a, 0, sign_of(f32, a)); }
Term cos(const Term& a) { return sine(a, 1, 0); }

Term sqrt(const Term& a) {
  const Quadratic q(root_segments, position_for_root(f32, a));
  const Term sum = (q.constant << 33) + (q.linear << 18) - q.quadratic + 0x3fffc0000;
  return of_positive(f32, a, truncated(f32, sum, (exponent_of(f32, a) >> 1) - 58), a & f32.sign_bit(), a);
}

Term lg2(const Term& a) {
  const Quadratic q(logarithm_segments, fraction_of(f32, a));
  const Term sum = (q.constant << 30) + (q.linear << 18) - q.quadratic + 0x10d160000;
  const Term whole = exponent_of(f32, a);
  // The magnitude keeps 36 fraction bits.
  const Term size = (abs(whole) << 36) + (select(whole < 0, -sum, sum) >> 20);
  const Term result = select(a == f32.one(), 0, with_sign(f32, truncated(f32, size, -36), whole < 0));
  return of_positive(f32, a, result, f32.sign_bit() | f32.overflow(), a);
}

Term ex2(const Term& a) {
  const Term size = fixed_point(a, 23);
  // A negative fraction is complemented, not negated.
  const Term fixed = select(sign_of(f32, a), -size - (field(size, 0, 23) != 0), size);
  const Quadratic q(power_segments, field(fixed, 0, 23));
  const Term sum = (q.constant << 32) + (q.linear << 19) + q.quadratic + 0x1bf100000;
  const Term biased = min(max((fixed >> 23) + f32.bias(), 0), 255);
  const Term fraction = select((biased == 0) | (biased == 255), 0, field(sum, 34, f32.fraction_bits));
  return unless_nan(f32, a, (biased << f32.fraction_bits) | fraction);
}

Term tanh(const Term& a) {
  // From 2^-8 to 8, each binade has a number of segments of its own.
  constexpr int lowest = -8;
  constexpr std::array<Bits, 11> index_bits{0, 0, 0, 1, 1, 2, 2, 2, 3, 4, 3};
  constexpr std::array<Bits, 11> first_segment{0, 1, 2, 3, 5, 7, 11, 15, 19, 27, 43};
  const Term exponent = exponent_of(f32, a);
  const Term binade = min(max(exponent - lowest, 0), index_bits.size() - 1);
  const Term position = fraction_of(f32, a) >> (6 - entry_of(index_bits, binade));
  const Quadratic q(tanh_segments, position + (entry_of(first_segment, binade) << offset_bits));
  const Term size =
      truncated(f32, (q.constant << 32) + (q.linear << 18) - q.quadratic, min(exponent, -1) - 56);
  return unless_nan(
      f32, a,
      select(exponent < lowest, a, with_sign(f32, select(exponent > 2, f32.one(), size), sign_of(f32, a))));
}

Term of_half(Term (*function)(const Term&), Format format, const Term& a) {
  const Term wide = function(convert({format, f32}, a).value);
  const Term overflows = (exponent_of(f32, wide) > format.bias()) & !is_nan(f32, wide);
  return select(overflows, format.overflow(), convert({f32, format, Rounding::toward_zero}, wide).value);
}

}  // namespace intrincheck::mufu
