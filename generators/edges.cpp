#include "generators/edges.hpp"

#include <algorithm>

#include "generators/floats.hpp"

namespace intrincheck {
namespace {

class EdgeList {
 public:
  explicit EdgeList(Format format) : format_(format) {}

  void add(std::initializer_list<Bits> values) {
    for (const Bits value : values) {
      const Bits bits = value & low_mask(format_.width);
      if (std::ranges::find(values_, bits) == values_.end()) values_.push_back(bits);
    }
  }
  void add_both_signs(std::initializer_list<Bits> values) {
    for (const Bits value : values) add({value, format_.is_float() ? value ^ format_.sign_bit() : -value});
  }
  void add_around(Bits value) { add_both_signs({value, value - 1, value + 1}); }
  std::vector<Bits> take() { return std::move(values_); }

 private:
  Format format_;
  std::vector<Bits> values_;
};

/// Where a conversion starts to round differently, to overflow or to underflow.
void add_conversion_edges(EdgeList& list, Format format, Format target) {
  const auto around = [&](UInt128 significand, int exponent) {
    list.add_around(compose(format, {significand, exponent}));
  };
  for (const int exponent : {-1, 0, 1, format.fraction_bits - 1, int{format.fraction_bits}}) {
    for (const Bits significand : {1U, 3U, 5U, 7U}) around(significand, exponent);
  }
  if (!target.is_float()) {
    for (const int bits : {target.width - 1, int{target.width}}) {
      around(1, bits);
      around(low_mask(bits), bits - 1);
      around((UInt128{1} << (bits + 1)) - 1, bits - 1);
      around((UInt128{1} << (bits + 1)) + 1, bits);
    }
    return;
  }
  const UInt128 largest = parts_of(target, target.max_finite()).significand;
  around(largest, max_exponent(target));
  around((2 * largest) + 1, max_exponent(target));
  around(1, max_exponent(target) + 1);
  for (const int ones : {int{target.fraction_bits}, target.fraction_bits + 1, target.fraction_bits + 2}) {
    around(low_mask(ones), target.min_exponent() - 1);
  }
  for (const int below : {0, int{target.fraction_bits}, target.fraction_bits + 1, target.fraction_bits + 2}) {
    around(1, target.min_exponent() - below);
    around(3, target.min_exponent() - below);
  }
}

void add_float_edges(EdgeList& list, Format format, Format target) {
  const Bits one = format.one();
  const Bits binade = format.min_normal();
  const Bits infinity = format.overflow();
  list.add_both_signs({0, one, infinity});
  list.add({infinity | format.quiet_bit(), infinity + 1});
  list.add_both_signs({1, format.max_finite(), binade});
  list.add({one + 1, (one - 1) | format.sign_bit()});
  list.add_both_signs({binade - 1, one - binade, one + binade, one + 1, one - 1, format.canonical_nan(),
                       infinity | format.quiet_bit(), infinity + 1, one + format.quiet_bit(), binade + 1,
                       format.quiet_bit(), format.max_finite() - 1, compose(format, {1, -format.precision()}),
                       compose(format, {1, format.precision()}), infinity + format.quiet_bit() - 1});
  // The NaN that fma.oob looks for.
  if (format.width == 16) list.add_both_signs({0x7ff7});
  if (target.width != 0) add_conversion_edges(list, format, target);
}

void add_integer_edges(EdgeList& list, Format format, Format target) {
  const Bits sign = format.sign_bit();
  list.add({0, 1, ~Bits{0}, sign, sign - 1, 2, sign + 1, ~Bits{1}, sign - 2, sign / 2});
  for (const int bits : {format.width / 2, (format.width / 2) - 1, 7, 8, 15, 16, 23, 24, 31, 32}) {
    if (bits > 0 && bits < format.width) list.add_around(Bits{1} << bits);
  }
  list.add({3, 7, 0x5555555555555555, 0xaaaaaaaaaaaaaaaa, 0x807f80ff017fff80});
  if (!target.is_float()) return;
  for (int bits = target.precision(); bits < format.width; ++bits) {
    const Bits half_place = Bits{1} << (bits - target.precision());
    list.add_around((Bits{1} << bits) + half_place);
    list.add_around((Bits{2} << bits) - half_place);
  }
}

}  // namespace

std::vector<Bits> edges_of(Type lane, Format target) {
  EdgeList list(lane.format);
  if (lane.is_amount) {
    list.add({0, 1,   31,  32, 33, ~Bits{0}, 63,  64,         16,       15,
              8, 255, 256, 65, 17, 7,        257, 0x80000000, ~Bits{1}, 0x10001});
  } else if (lane.format.is_float()) {
    add_float_edges(list, lane.format, target);
  } else {
    add_integer_edges(list, lane.format, target);
  }
  return list.take();
}

}  // namespace intrincheck
