// Bit manipulation (PTX ISA 9.7.1.14 to 9.7.1.22, 9.7.8 and 9.7.9.7).
#pragma once

#include <array>

#include "reference/outcome.hpp"

namespace intrincheck {

/// Whether a count beyond the word is limited to it, or taken modulo its size.
enum class Excess : std::uint8_t { clamp, wrap };
Term limited_count(const Term& count, Excess excess);

Term count_ones(const Term& bits, int width);
/// Reverses the order of the groups of `group` bits: 1 for brev, 8 for a byte swap.
Term reverse(const Term& bits, int width, int group);
/// One more than the position of the lowest set bit, or 0.
Term find_first_set(const Term& bits, int width);
/// bfind of a value, or -1.
Term find_top_bit(const Term& value, int width, bool as_shift);
/// fns
Outcome find_nth_set(const Term& mask, const Term& base, const Term& offset);

/// bfe of a value.
Outcome extract_field(const Term& value, Format format, const Term& start, const Term& length);
/// bfi
Outcome insert_field(const Term& source, const Term& into, int width, const Term& start, const Term& length);
/// szext
Term extend_low_bits(const Term& bits, bool is_signed, const Term& count, Excess excess);
/// bmsk
Term field_mask(const Term& start, const Term& length, Excess excess);

/// lop3: bit 4a + 2b + c of the table, for each bit of the operands.
Term look_up_bits(const Term& a, const Term& b, const Term& c, const Term& table);
/// shf
Term funnel_shift(const Term& low, const Term& high, const Term& count, Excess excess, bool left);

/// prmt: four 4-bit selectors, each naming a byte of {b, a} and whether to spread its sign.
Term permute_bytes(const Term& a, const Term& b, const Term& selectors);

enum class PermuteMode : std::uint8_t { f4e, b4e, rc8, ecl, ecr, rc16 };
/// The selectors that one of prmt's modes makes of the two low bits of its third operand.
Term mode_selectors(PermuteMode mode, const Term& control);

}  // namespace intrincheck
