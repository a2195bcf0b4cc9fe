#include "generators/exhaustive.hpp"

namespace intrincheck {
namespace {

constexpr int index_bits = 32;

Term fold(const Term& bits, int distance) { return bits ^ field(bits, distance, index_bits - distance); }

Exhaustive every_input(std::span<const Type> operands) {
  Exhaustive space{1, {}};
  int position = 0;
  for (const Type type : operands) {
    // Padding between lanes stays zero.
    const int width = type.format.is_float() ? type.format.width : type.stride();
    const bool padded = width < type.stride();
    Term bits = 0;
    for (int lane = 0; lane < (padded ? type.lanes : 1); ++lane) {
      bits = bits | (field(Term::index(), position, padded ? width : type.width) << (lane * type.stride()));
      position += padded ? width : type.width;
    }
    space.operands.push_back(bits);
  }
  space.count <<= position;
  return space;
}

Exhaustive every_pair(std::span<const Type> operands) {
  // Any permutation of the index gives the upper lane every pair too. This one is unrelated to the digest's.
  const Term low = Term::index();
  const Term high = fold((low * 0x9e3779b1U) + 0x7f4a7c15U, 16);
  Exhaustive space{
      std::uint64_t{1} << index_bits,
      {field(low, 0, 16) | (field(high, 0, 16) << 16), field(low, 16, 16) | (field(high, 16, 16) << 16)}};
  Term noise = high;
  for (const Type type : operands.subspan(2)) {
    noise = noise * 0x2c1b3c6dU;
    space.operands.push_back(field(noise, index_bits - type.width, type.width));
  }
  return space;
}

}  // namespace

std::optional<Exhaustive> exhaustive(std::span<const Type> operands) {
  int bits = 0;
  bool all_words = true;
  for (const Type type : operands) {
    bits += type.width;
    all_words = all_words && type.width <= index_bits;
  }
  if (bits <= index_bits) return every_input(operands);
  const auto is_pair = [](Type type) { return type.lanes == 2 && type.format.width == 16; };
  if (all_words && is_pair(operands[0]) && is_pair(operands[1])) return every_pair(operands);
  return std::nullopt;
}

Term scramble(const Term& bits) {
  // The multipliers and shifts of MurmurHash3's finaliser.
  return wrap(fold(fold(fold(bits, 16) * 0x85ebca6bU, 13) * 0xc2b2ae35U, 16), u32);
}

}  // namespace intrincheck
