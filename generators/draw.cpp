#include "generators/draw.hpp"

#include "generators/floats.hpp"

namespace intrincheck {
namespace {

// Each call of `random` has its own statement or is sequenced by braces: the order in which a function's
// arguments are evaluated differs between compilers, and the inputs must not.

Bits nudged(Random& random, Bits value) { return value + static_cast<Bits>(random.between(-1, 1)); }

/// A number of exactly `length` bits. A tie, or a near miss, lies just below its top `kept` bits if that is
/// not 0.
Bits pattern(Random& random, int length, int kept) {
  const Bits top = Bits{1} << (length - 1);
  const Bits noise = random.bits(length) | top;
  const int cut =
      kept > 0 && kept < length && !random.one_in(4) ? length - kept : random.between(0, length - 1);
  const Bits tail = low_mask(cut);
  const Bits half = (tail + 1) / 2;
  Bits bits = noise;
  switch (random.below(8)) {
    case 0: bits = noise & ~tail; break;
    case 1: bits = noise | tail; break;
    case 2: bits = (noise & ~tail) | half; break;
    case 3: bits = nudged(random, (noise & ~tail) | half); break;
    case 4: bits = nudged(random, (random.one_in(2) ? ~tail : top) | half); break;
    case 5:
      bits = (noise & ~tail) | (half + (half >> random.between(1, length - 1 > 0 ? length - 1 : 1)));
      break;
    default: break;
  }
  return (bits & low_mask(length)) | top;
}

/// An exponent near one of a format's limits, or anywhere between them.
int draw_exponent(Random& random, Format format) {
  if (!format.is_float()) return random.between(-3, format.width + 1);
  const int lowest = format.min_exponent() - format.precision();
  switch (random.below(8)) {
    case 0: return random.between(lowest - 1, format.min_exponent() + 1);
    case 1: return random.between(format.min_exponent() - 2, format.min_exponent());
    case 2: return random.between(max_exponent(format) - 1, max_exponent(format) + 1);
    case 3:
    case 4: return random.between(-4, 2);
    case 5: return random.between(-2, format.precision());
    default: return random.between(lowest, max_exponent(format));
  }
}

/// How many leading bits of a number with this exponent a conversion keeps.
int bits_kept(Format target, int exponent) {
  if (target.width == 0) return 0;
  if (!target.is_float()) return exponent + 1;
  return target.precision() - std::max(target.min_exponent() - exponent, 0);
}

Bits draw_float(Random& random, Format format, Format target) {
  const int exponent = draw_exponent(random, target.width != 0 && !random.one_in(4) ? target : format);
  // A conversion within one format rounds to a whole number.
  const int kept = target == format ? exponent + 1 : bits_kept(target, exponent);
  const Bits magnitude = compose(format, {pattern(random, format.precision(), kept), exponent});
  return magnitude | (random.bits() & format.sign_bit());
}

Bits draw_integer(Random& random, Format format, Format target) {
  const int length = random.one_in(3) ? format.width : random.between(1, format.width);
  const Bits magnitude = pattern(random, length, target.is_float() ? target.precision() : 0);
  return random.one_in(3) ? -magnitude : magnitude;
}

Bits with_magnitude(Format format, Bits sign_source, Bits magnitude) {
  return (sign_source & format.sign_bit()) | (magnitude & format.magnitude_mask());
}

void relate_plain(Random& random, Format format, Bits a, Bits& b) {
  switch (random.below(5)) {
    case 0: b = a; break;
    case 1: b = nudged(random, a); break;
    case 2: b = nudged(random, format.is_float() ? a ^ format.sign_bit() : -a); break;
    case 3: b = a ^ (Bits{1} << random.below(format.width)); break;
    default: b = nudged(random, a ^ format.sign_bit()); break;
  }
}

/// Makes an addend cancel the other one, or fall on its last places, or lie just out of their reach.
void aim_addend(Random& random, Parts other, Format format, Bits& addend) {
  Parts parts = parts_of(format, addend);
  switch (random.below(4)) {
    case 0: parts = other; break;
    case 1:
      parts = {1, other.exponent + random.between(-format.precision() - 1, -format.precision() + 1)};
      break;
    case 2:
      parts.exponent = other.exponent + random.between(-format.precision() - 3, format.precision() + 3);
      break;
    default:
      parts.exponent = other.exponent - random.between(format.precision(), 3 * format.precision());
      break;
  }
  const Bits magnitude = compose(format, parts);
  addend = with_magnitude(format, addend, random.one_in(2) ? magnitude : nudged(random, magnitude));
}

Parts multiply(Parts a, Parts b) {
  const UInt128 significand = a.significand * b.significand;
  const int carry = length_of(significand) - (length_of(a.significand) + length_of(b.significand) - 1);
  return {significand, a.exponent + b.exponent + carry};
}

/// Two odd significands whose product has about one bit more than the format: most often a tie.
void make_tie(Random& random, int precision, Parts& first, Parts& second) {
  const int length = random.between(2, precision);
  first.significand = pattern(random, length, 0) | 1U;
  second.significand =
      pattern(random, std::min(precision + random.between(1, 2) - length, precision), 0) | 1U;
}

/// A tie that only an addend far below it breaks. Rounding first to a wider format loses that addend.
void aim_double_rounding(Random& random, const InputSpec& spec, std::span<Bits> values) {
  const Format format = spec.operands.front().format;
  const Format sum = spec.operands.back().format;
  Parts first{0, random.between(2, 7)};
  Parts second{0, random.between(2, 6)};
  make_tie(random, format.precision(), first, second);
  const Parts addend{1, std::max(random.between(-5 * sum.precision(), -2 * sum.precision()),
                                 sum.min_exponent() - sum.fraction_bits)};
  values[0] = with_magnitude(format, values[0], compose(format, first));
  values[1] = with_magnitude(format, values[1], compose(format, second));
  values.back() = with_magnitude(sum, values.back(), compose(sum, addend));
}

/// Makes the product a tie, or nearly a power of two, and puts it near a limit of the format.
void aim_product(Random& random, Format format, Bits& a, Bits& b) {
  const int precision = format.precision();
  Parts first = parts_of(format, a);
  Parts second = parts_of(format, b);
  if (random.one_in(3)) {
    make_tie(random, precision, first, second);
  } else if (random.one_in(2)) {
    second.significand =
        nudged(random, static_cast<Bits>((UInt128{1} << ((2 * precision) - 1)) / first.significand));
  }
  second.exponent = draw_exponent(random, format) - first.exponent;
  a = with_magnitude(format, a, compose(format, first));
  b = with_magnitude(format, b, compose(format, second));
}

/// A result that is exact, or halfway between two numbers.
Parts delicate_result(Random& random, Format format, int exponent) {
  return {
      pattern(random, random.one_in(2) ? format.precision() + 1 : random.between(1, format.precision()), 0),
      exponent};
}

void relate_floats(Random& random, const InputSpec& spec, std::span<Bits> values) {
  const Format first = spec.operands.front().format;
  const Format last = spec.operands.back().format;
  if (spec.shape == Shape::sum) {
    aim_addend(random, parts_of(first, values.front()), last, values.back());
  } else if (spec.shape == Shape::fused && random.one_in(8)) {
    aim_double_rounding(random, spec, values);
  } else if (spec.shape == Shape::product || spec.shape == Shape::fused) {
    aim_product(random, first, values[0], values[1]);
    if (spec.shape == Shape::product) return;
    aim_addend(random, multiply(parts_of(first, values[0]), parts_of(first, values[1])), last, values.back());
  } else {
    const int exponent = draw_exponent(random, first);
    const Parts result = delicate_result(random, first, spec.shape == Shape::root ? exponent / 2 : exponent);
    const Parts operand =
        multiply(result, spec.shape == Shape::root ? result : parts_of(last, values.back()));
    const Bits sign = spec.shape == Shape::root ? 0 : values.front();
    values.front() = with_magnitude(first, sign, nudged(random, compose(first, operand)));
  }
}

}  // namespace

Bits draw_value(Random& random, Type lane, Format target, std::span<const Bits> edges) {
  const Format format = lane.format;
  const std::size_t kind = random.below(8);
  if (kind == 0) return random.pick(edges);
  if (kind == 1) return random.bits();
  if (lane.is_amount)
    return static_cast<Bits>(random.between(format.is_signed() ? -12 : 0, kind < 6 ? 33 : 70));
  if (format.is_float()) return draw_float(random, format, target);
  return kind == 2 ? random.bits() : draw_integer(random, format, target);
}

void relate(Random& random, const InputSpec& spec, std::span<Bits> values) {
  const Type first = spec.operands.front();
  if (spec.shape == Shape::conversion || random.one_in(4)) return;
  if (spec.shape != Shape::plain && first.format.is_float()) {
    relate_floats(random, spec, values);
  } else if (spec.shape == Shape::quotient && random.one_in(2)) {
    values[0] = nudged(random, values[1] * draw_integer(random, unsigned_format(first.format.width / 2), {}));
  } else if (values.size() > 1 && random.one_in(2)) {
    const std::size_t to = 1 + random.below(values.size() - 1);
    const std::size_t from = random.below(to);
    const Type type = spec.operands[to];
    if (type.format.width == spec.operands[from].format.width && !type.is_amount) {
      relate_plain(random, type.format, values[from], values[to]);
    }
  }
}

}  // namespace intrincheck
