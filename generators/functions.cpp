#include "generators/functions.hpp"

#include <array>

#include "generators/floats.hpp"

namespace intrincheck {
namespace {

/// Results cancel, or change their binade, near multiples of these: pi / 2, 1 / 2, ln 2 and log10 2.
constexpr std::array<Parts, 4> periods{
    {{0xc90fdaa22168c235, 0}, {0x8000000000000000, -1}, {0xb17217f7d1cf79ac, -1}, {0x9a209a84fbcff799, -2}}};

Bits near_multiple(Random& random, Format format) {
  const Parts period = random.pick(periods);
  const Bits times = random.bits(random.between(1, random.one_in(4) ? 40 : 11)) + 1;
  const UInt128 product = period.significand * times;
  const Bits size = compose(format, {product, period.exponent + length_of(product) - 64});
  return size + static_cast<Bits>(random.between(-3, 3));
}

Bits draw_size(Random& random, Format format) {
  const Bits noise = random.bits() | (Bits{1} << 63U);
  switch (random.below(8)) {
    case 0:
    case 1: return near_multiple(random, format);
    case 2: {
      // Near 1, where logarithms vanish and inverse functions end.
      const Bits offset = random.bits(random.between(0, format.fraction_bits));
      return random.one_in(2) ? format.one() + offset : format.one() - offset;
    }
    case 3: return compose(format, {noise, random.between(-format.precision() - 2, 0)});
    case 4: return compose(format, {noise, random.between(3, 10)});
    default: return compose(format, {noise, random.between(-3, 3)});
  }
}

}  // namespace

void draw_for_function(Random& random, const InputSpec& spec, std::span<Bits> words) {
  // Operands that share a large or small scale try a norm's scaling, and a power's range.
  const bool is_scaled = spec.operands.size() > 1 && random.one_in(4);
  const Format format = spec.operands.back().format;
  const int scale = random.between(format.min_exponent() - format.precision(), max_exponent(format));
  for (std::size_t i = 0; i < spec.operands.size(); ++i) {
    const Type type = spec.operands[i];
    if (!type.format.is_float()) words[i] = random.one_in(2) ? 128 : random.bits(random.between(1, 8));
    for (int lane = 0; type.format.is_float() && lane < type.lanes; ++lane) {
      Bits size = draw_size(random, format) & format.magnitude_mask();
      if (is_scaled && !random.one_in(4))
        size = compose(format, {parts_of(format, size).significand, scale + random.between(-2, 2)});
      words[i] |= (size | (random.one_in(3) ? format.sign_bit() : 0)) << (lane * type.stride());
    }
  }
}

}  // namespace intrincheck
