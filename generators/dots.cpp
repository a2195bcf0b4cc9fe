#include "generators/dots.hpp"

#include <array>

#include "generators/floats.hpp"

namespace intrincheck {
namespace {

enum class Theme : std::uint8_t { exact, close, spread, one_large, cancelling, carrying, tiny, huge, sparse };

class FloatDot {
 public:
  FloatDot(Random& random, const InputSpec& spec, std::span<Bits> words)
      : random_(random),
        a_(spec.operands[0]),
        b_(spec.operands[1]),
        c_(spec.operands[2].format),
        words_(words) {}

  void draw() {
    using enum Theme;
    theme_ = random_.pick(std::array{exact, exact, close, spread, one_large, one_large, cancelling, carrying,
                                     tiny, huge, sparse});
    const int lowest = std::max(a_.format.min_exponent() + b_.format.min_exponent(), c_.min_exponent());
    const int highest = std::min(max_exponent(a_.format) + max_exponent(b_.format), max_exponent(c_));
    center_ = random_.one_in(2) ? random_.between(-2, 4) : random_.between(lowest, highest);
    if (theme_ == tiny) center_ = lowest - random_.between(-2, c_.precision() + 6);
    if (theme_ == huge) center_ = highest - random_.between(-1, 4);
    length_ = theme_ == exact ? random_.between(1, std::max((c_.precision() / 2) - 2, 1)) : 64;
    sign_ = random_.bits();
    const std::size_t large = random_.below(a_.lanes + 1);

    std::array<Bits, 2> last{};
    for (std::size_t lane = 0; lane < a_.lanes; ++lane) {
      const int exponent = exponent_of_term(lane == large);
      const int first = split(exponent);
      std::array factors{number(a_.format, first), number(b_.format, exponent - first)};
      if (theme_ == carrying) factors[1] &= b_.format.magnitude_mask();
      if (theme_ == cancelling && lane % 2 == 1 && !random_.one_in(4))
        factors = {last[0] ^ a_.format.sign_bit(), last[1] ^ (random_.one_in(4) ? 1 : 0)};
      if (lane != large && random_.one_in(theme_ == sparse ? 1 + (a_.lanes / 2) : 8) != (theme_ == sparse))
        factors.at(random_.below(2)) = 0;
      last = factors;
      put(0, a_, lane, factors[0]);
      put(a_.words(), b_, lane, factors[1]);
    }
    if (!random_.one_in(4)) words_.back() = number(c_, exponent_of_term(large == a_.lanes));
  }

 private:
  int exponent_of_term(bool is_large) {
    const int precision = c_.precision();
    if (is_large) return center_;
    switch (theme_) {
      case Theme::exact: return center_ - random_.between(0, std::max(precision - (2 * length_) - 4, 0));
      case Theme::one_large: return center_ - random_.between(std::min(precision, 14) - 4, 28);
      case Theme::carrying: return center_;
      case Theme::spread:
      case Theme::sparse:
      case Theme::cancelling: return center_ - random_.between(0, 30);
      default: return center_ - random_.between(0, 3);
    }
  }

  /// The first factor's share of a product's exponent. Now and then a factor is subnormal.
  int split(int exponent) {
    const int slack = theme_ != Theme::exact && random_.one_in(theme_ == Theme::tiny ? 2 : 16)
                          ? a_.format.fraction_bits
                          : 0;
    const int low = std::max(a_.format.min_exponent() - slack, exponent - max_exponent(b_.format));
    const int high = std::min(max_exponent(a_.format), exponent - b_.format.min_exponent() + slack);
    return low <= high ? random_.between(low, high) : exponent / 2;
  }

  Bits number(Format format, int exponent) {
    const Bits noise =
        theme_ == Theme::carrying && !random_.one_in(8) ? ~Bits{0} : random_.bits() | (Bits{1} << 63U);
    const Bits size = compose(format, {noise >> (64 - length_), exponent});
    return size | ((theme_ == Theme::carrying ? sign_ : random_.bits()) & format.sign_bit());
  }

  void put(std::size_t first_word, Type type, std::size_t lane, Bits bits) {
    const std::size_t position = lane * type.stride();
    words_[first_word + (position / 64)] |= bits << (position % 64);
  }

  Random& random_;
  Type a_;
  Type b_;
  Format c_;
  std::span<Bits> words_;
  Theme theme_ = Theme::close;
  int center_ = 0;
  /// How many bits a number has at most.
  int length_ = 64;
  Bits sign_ = 0;
};

/// The addend is often near a limit, so that the sum wraps or saturates on its way or at its end.
void draw_integers(Random& random, const InputSpec& spec, std::span<Bits> words) {
  const Type type = spec.operands.front();
  const Bits tops = ~Bits{0} / low_mask(type.stride()) << (type.stride() - 1);
  for (Bits& word : words)
    word = random.one_in(4) ? random.pick(std::array{~Bits{0}, tops, ~tops, Bits{0}}) : random.bits();
  const Bits offset = random.bits(random.between(1, 20));
  if (!random.one_in(4)) words.back() = s32.sign_bit() + (random.one_in(2) ? offset : ~offset);
  words.back() &= low_mask(s32.width);
}

}  // namespace

void draw_dot(Random& random, const InputSpec& spec, std::span<Bits> words) {
  if (spec.operands.front().format.is_float()) {
    FloatDot(random, spec, words).draw();
  } else {
    draw_integers(random, spec, words);
  }
}

}  // namespace intrincheck
