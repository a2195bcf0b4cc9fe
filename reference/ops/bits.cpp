#include "reference/ops/bits.hpp"

namespace intrincheck {
namespace {

constexpr int word = 32;

/// The lower half of every run of 2 * `group` bits.
Bits lower_groups(int width, int group) { return low_mask(width) / ((Bits{1} << group) + 1); }

/// `bits >> group` for a pattern, in a way that needs no room for a sign.
Term moved_down(const Term& bits, int width, int group) { return field(bits, group, width - group); }

Term ones(const Term& count) { return (Term(1) << count) - 1; }

/// The ISA restricts a field's start and length to 0..255. Its pseudocode, and sm_90's 32-bit instructions,
/// keep their low bytes; the 64-bit sequences use them whole.
Term field_operand(const Term& operand, int width) {
  return min(width == word ? field(operand, 0, 8) : operand, width);
}

Outcome within_field_limits(const Term& start, const Term& length, const Term& result) {
  return unspecified_if((start | length) > 0xff, result);
}

/// The low `count` bits, with the top one of them copied upward.
Term sign_extended(const Term& bits, const Term& count) {
  const Term sign = (Term(1) << count) >> 1;
  return ((bits & ones(count)) ^ sign) - sign;
}

}  // namespace

Term limited_count(const Term& count, Excess excess) {
  return excess == Excess::clamp ? min(count, word) : field(count, 0, 5);
}

Term count_ones(const Term& bits, int width) {
  Term counts = bits;
  for (int group = 1; group < width; group *= 2) {
    const Bits lower = lower_groups(width, group);
    counts = (counts & lower) + (moved_down(counts, width, group) & lower);
  }
  return counts;
}

Term reverse(const Term& bits, int width, int group) {
  Term result = bits;
  for (int size = group; size < width; size *= 2) {
    const Bits lower = lower_groups(width, size);
    result = ((result & lower) << size) | (moved_down(result, width, size) & lower);
  }
  return result;
}

Term find_first_set(const Term& bits, int width) { return bit_length(field(bits & -bits, 0, width)); }

Term find_top_bit(const Term& value, int width, bool as_shift) {
  const Term length = bit_length(field(select(value < 0, ~value, value), 0, width));
  return as_shift ? select(length == 0, -1, width - length) : length - 1;
}

Outcome find_nth_set(const Term& mask, const Term& base, const Term& offset) {
  // Counting down is counting up in the mirror image.
  const Term downward = offset < 0;
  const Term start = select(downward, field(base, 0, 5) ^ (word - 1), field(base, 0, 5));
  const Term candidates = select(downward, reverse(mask, word, 1), mask) & ~ones(start);
  Term position = 0;
  for (int stride = word / 2; stride > 0; stride /= 2) {
    const Term passed = count_ones(candidates & ones(position + stride), word);
    position = select(passed < abs(offset), position + stride, position);
  }
  const Term nth = select(count_ones(candidates, word) < abs(offset), -1,
                          select(downward, position ^ (word - 1), position));
  const Term found = select(offset == 0, select((mask >> start) & 1, start, -1), nth);
  return unspecified_if(base >= word, select(base >= word, -1, found));
}

Outcome extract_field(const Term& value, Format format, const Term& start, const Term& length) {
  const Term moved = value >> field_operand(start, format.width);
  const Term count = field_operand(length, format.width);
  return within_field_limits(start, length,
                             format.is_signed() ? sign_extended(moved, count) : moved & ones(count));
}

Outcome insert_field(const Term& source, const Term& into, int width, const Term& start, const Term& length) {
  const Term position = field_operand(start, width);
  const Term mask = ones(field_operand(length, width)) << position;
  return within_field_limits(start, length, (into & ~mask) | ((source << position) & mask));
}

Term extend_low_bits(const Term& bits, bool is_signed, const Term& count, Excess excess) {
  const Term kept = limited_count(count, excess);
  return is_signed ? sign_extended(bits, kept) : bits & ones(kept);
}

Term field_mask(const Term& start, const Term& length, Excess excess) {
  return ones(limited_count(length, excess)) << limited_count(start, excess);
}

Term look_up_bits(const Term& a, const Term& b, const Term& c, const Term& table) {
  Term result = 0;
  for (int row = 0; row < 8; ++row) {
    const auto literal = [row](const Term& operand, int weight) {
      return (row & weight) != 0 ? operand : ~operand;
    };
    result = result | select(field(table, row, 1), literal(a, 4) & literal(b, 2) & literal(c, 1), 0);
  }
  return result;
}

Term funnel_shift(const Term& low, const Term& high, const Term& count, Excess excess, bool left) {
  const Term distance = left ? word - limited_count(count, excess) : limited_count(count, excess);
  return (high << (word - distance)) | (low >> distance);
}

Term permute_bytes(const Term& a, const Term& b, const Term& selectors) {
  Term result = 0;
  for (int lane = 0; lane < 4; ++lane) {
    const Term source = select(field(selectors, (4 * lane) + 2, 1), b, a);
    const Term byte = field(source >> (field(selectors, 4 * lane, 2) * 8), 0, 8);
    result =
        result | (select(field(selectors, (4 * lane) + 3, 1), field(byte, 7, 1) * 0xff, byte) << (8 * lane));
  }
  return result;
}

Term mode_selectors(PermuteMode mode, const Term& control) {
  constexpr std::array<std::array<int, 4>, 6> rows{{{0x3210, 0x4321, 0x5432, 0x6543},
                                                    {0x5670, 0x6701, 0x7012, 0x0123},
                                                    {0x0000, 0x1111, 0x2222, 0x3333},
                                                    {0x3210, 0x3211, 0x3222, 0x3333},
                                                    {0x0000, 0x1110, 0x2210, 0x3210},
                                                    {0x1010, 0x3232, 0x1010, 0x3232}}};
  const std::array<int, 4>& row = rows.at(static_cast<std::size_t>(mode));
  const Term odd = field(control, 0, 1);
  return select(field(control, 1, 1), select(odd, row[3], row[2]), select(odd, row[1], row[0]));
}

}  // namespace intrincheck
