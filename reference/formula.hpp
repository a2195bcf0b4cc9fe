// Terms flattened into a list of steps, and the ways to evaluate that list over many cases.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "reference/term.hpp"

namespace intrincheck {

/// One operand or result of many cases.
using Column = std::vector<Bits>;
using Columns = std::vector<Column>;

/// Consecutive cases. Row 0 of each column is case `first`.
struct Rows {
  std::vector<std::span<const Bits>> columns;
  std::size_t count = 0;
  std::uint64_t first = 0;
};

/// All the rows of equally long columns.
Rows rows_of(const Columns& columns);

/// The integers that a formula is evaluated over.
enum class Engine : std::uint8_t {
  multiprecision,  ///< Boost.Multiprecision: the authority.
  words,           ///< 128-bit integers, one case at a time.
  lanes_portable,  ///< Vectors of 32- or 64-bit integers, at the compiler's default instruction set.
  lanes_avx2,
  lanes_avx512,
};

/// The engines that this processor can run, slowest first.
std::span<const Engine> available_engines();
Engine fastest_engine();

class Formula {
 public:
  /// Each output must be a bit pattern of at most 64 bits.
  explicit Formula(const Terms& outputs);

  /// One column for each output. A formula too wide for `engine` goes to the next wider one.
  Columns evaluate(const Rows& rows, Engine engine) const;

  /// The same on the caller's memory, with the fastest engine. An output may be written over an input.
  void evaluate_into(const Bits* const* inputs, std::size_t rows, Bits* const* outputs) const;

  /// For each pair of outputs, which must fit 32 bits, the sum of their products modulo 2^64.
  std::vector<Bits> sum_products(const Rows& rows, Engine engine) const;

  /// Bytes that differ between any two formulas that might differ in value, also across builds.
  std::string fingerprint() const;

  /// The constants come first, and each keeps to the end the slot with its own number.
  const std::vector<Step>& steps() const { return steps_; }
  const std::vector<Slot>& outputs() const { return outputs_; }
  std::size_t slot_count() const { return slot_count_; }
  int word_bits() const { return word_bits_; }

 private:
  class Flattener;
  void share_slots();

  std::vector<Step> steps_;
  std::vector<Slot> outputs_;
  std::size_t slot_count_ = 0;
  int word_bits_ = 0;
};

}  // namespace intrincheck
