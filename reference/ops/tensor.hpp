// One element of a matrix product, as the tensor cores compute it (PTX ISA 9.7.14 and 9.7.15).
#pragma once

#include <optional>

#include "reference/outcome.hpp"

namespace intrincheck {

/// A row of A, a column of B, and an element each of C and D.
struct DotTypes {
  Type a;
  Type b;
  Format c;
  Format d;
  /// The factors' low 13 bits do not count.
  bool is_tf32 = false;
  /// The bits that a sum is sure to keep, where that is fewer than D has.
  std::optional<int> short_precision;

  int sum_precision() const { return short_precision.value_or(d.precision()); }
};

/// How sm_90 was observed to add up floating-point products.
///
/// It takes a block of exact products and the sum so far, lines them up with the one whose exponent is
/// greatest, cuts each toward zero, adds them, and rounds. A product's exponent is the sum of its factors'.
struct Accumulation {
  /// How many products a block has.
  int block = 16;
  /// A block takes this many neighbouring products at a time, in turn with the other blocks; 0 for a whole
  /// block.
  int run = 0;
  /// How many bits a term keeps below the greatest exponent, and the least that this exponent can be.
  int kept_bits = 25;
  int lowest_exponent = -133;
  /// How many fraction bits an f32 sum keeps. It is cut toward zero; an f16 sum is rounded to nearest.
  int sum_bits = 23;
  /// The factors are first converted to this format, if it is one.
  Format widened{};
  /// The blocks start from zero, and an ordinary addition brings in c.
  bool adds_c_last = false;
  /// In place of all this, each block is a chain of fused multiply-adds in f32, which is then added.
  bool uses_fma = false;
};

/// The ISA leaves the order and the rounding open. So it fixes only a NaN, and a sum that needs no rounding
/// in any order.
Outcome float_dot(const DotTypes& types, const Accumulation& model, const Terms& operands);

/// Where rounding is needed, the results that any order and any rounding can give at the precision of the
/// sum. Each addition may be off by a last place of the sum of the magnitudes, and what is subnormal may be
/// flushed.
Interval float_dot_interval(const DotTypes& types, const Terms& operands);

/// A fused multiply-add for each product, in order.
Outcome double_dot(Type vector, Rounding rounding, const Terms& operands);
/// The exact sum, before it is wrapped or clamped.
Term integer_dot(const DotTypes& types, const Terms& operands);

}  // namespace intrincheck
