// What the lanes of a warp compute together, and what atomic operations make of a cell (PTX ISA 9.7.9.6 and
// 9.7.13).
#pragma once

#include "reference/outcome.hpp"

namespace intrincheck {

enum class Shuffle : std::uint8_t { index, up, down, butterfly };

/// The lane that a shuffle reads, and whether that was in range.
Terms shuffled_lane(Shuffle mode, const Term& lane, const Term& b, const Term& c);

enum class Vote : std::uint8_t { all, any, uniform };

/// From the mask of the lanes that vote, and of those whose condition holds.
Term voted(Vote mode, const Term& voters, const Term& holding);

enum class Update : std::uint8_t {
  add,
  subtract,
  minimum,
  maximum,
  increment,
  decrement,
  bit_and,
  bit_or,
  bit_xor,
  exchange
};

/// The new value of a cell that held a. Integer operands are values.
Outcome updated(Update update, Format format, bool flushes, const Term& a, const Term& b);

}  // namespace intrincheck
