// The elementary steps that every meaning is made of.
#pragma once

#include <array>
#include <cstdint>

#include "reference/format.hpp"

namespace intrincheck {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

enum class Rounding : std::uint8_t { nearest_even, nearest_away, toward_zero, down, up, away_from_zero };

/// What becomes of a result below the smallest normal number.
enum class Underflow : std::uint8_t {
  gradual,
  flush_before_rounding,  ///< Zero if the exact result is that small.
  flush_after_rounding,   ///< Zero if it is that small once rounded with an unbounded exponent.
};

/// A set of the four ways in which two numbers can compare.
enum class Relation : std::uint8_t { never = 0, less = 1, equal = 2, greater = 4, unordered = 8 };

constexpr Relation operator|(Relation a, Relation b) {
  return static_cast<Relation>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}
constexpr bool includes(Relation set, Relation member) { return (set | member) == set; }

/// Steps work on integers of unbounded width. The floating-point ones take and give bit patterns.
enum class Opcode : std::uint8_t {
  input,
  index,
  constant,
  add,
  subtract,
  multiply,
  divide,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  extract,
  minimum,
  maximum,
  less,
  equal,
  select,
  bit_length,
  float_compare,
  float_add,
  float_multiply,
  float_fma,
  float_divide,
  float_sqrt,
  float_rsqrt,
  float_convert,
  float_to_integral,
  float_to_integer,
  integer_to_float,
};

/// The fixed parameters of a step. Those that an opcode does not use stay at their defaults.
struct Mode {
  Format from{};
  Format to{};
  Rounding rounding = Rounding::nearest_even;
  Underflow underflow = Underflow::gradual;
  Relation relation = Relation::never;
  /// The first bit of an `extract`, the number of an `input`, or the dividend's length in a `divide`.
  std::uint16_t position = 0;

  friend constexpr auto operator<=>(const Mode&, const Mode&) = default;
};

/// Where an engine keeps one intermediate value.
using Slot = std::uint16_t;

struct Step {
  Opcode opcode = Opcode::constant;
  Mode mode{};
  std::array<Slot, 3> arguments{};
  Slot result = 0;
  Int128 constant = 0;
};

}  // namespace intrincheck
