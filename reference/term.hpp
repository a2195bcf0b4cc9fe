// The language that meanings are written in: expressions over integers of unbounded width.
#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <vector>

#include "reference/step.hpp"

namespace intrincheck {

class Formula;

/// An integer that depends on a case's inputs. Nothing overflows; `wrap` and `clamp` say where a value
/// narrows.
class Term {
 public:
  /// A constant.
  template <std::integral T>
  Term(T value) : Term(constant(static_cast<Int128>(value))) {}

  static Term constant(Int128 value);
  /// The low `width` bits of one input column.
  static Term input(int column, int width);
  /// The number of the case, below 2^32.
  static Term index();
  static Term step(Opcode opcode, const Mode& mode, std::vector<Term> arguments);

  /// Whether this is known to be `value` for every input.
  bool is(Int128 value) const;
  /// Whether the two are one expression, and not merely equal in value.
  bool same_as(const Term& other) const { return node_ == other.node_; }

  struct Node;

 private:
  friend class Formula;
  friend Term field(const Term& a, int position, Format format);
  /// If this joins words and a field lies in one part: that part and its position. A formula that takes wide
  /// values apart thus stays within machine words.
  std::optional<std::pair<Term, int>> word_holding(int position, int width) const;
  explicit Term(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  std::shared_ptr<const Node> node_;
};

using Terms = std::vector<Term>;

Term operator+(const Term& a, const Term& b);
Term operator-(const Term& a, const Term& b);
Term operator-(const Term& a);
Term operator*(const Term& a, const Term& b);
Term operator&(const Term& a, const Term& b);
Term operator|(const Term& a, const Term& b);
Term operator^(const Term& a, const Term& b);
Term operator~(const Term& a);
/// Shift counts must be known not to be negative, and a left one to be at most 4096. `>>` rounds down.
Term operator<<(const Term& a, const Term& count);
Term operator>>(const Term& a, const Term& count);

// Conditions are 1 or 0, and combine with & | ^ and !.
Term operator<(const Term& a, const Term& b);
Term operator>(const Term& a, const Term& b);
Term operator<=(const Term& a, const Term& b);
Term operator>=(const Term& a, const Term& b);
Term operator==(const Term& a, const Term& b);
Term operator!=(const Term& a, const Term& b);
Term operator!(const Term& condition);
Term select(const Term& condition, const Term& if_true, const Term& if_false);

Term min(const Term& a, const Term& b);
Term max(const Term& a, const Term& b);
Term abs(const Term& a);
/// floor(a / b), where a is known to be at least 0 and b at least 1.
Term quotient(const Term& a, const Term& b);
/// The number of bits in a value that is known not to be negative.
Term bit_length(const Term& a);

/// The field of `format.width` bits from bit `position`, sign-extended if the format is signed.
Term field(const Term& a, int position, Format format);
/// The unsigned field of `width` bits from bit `position`.
Term field(const Term& a, int position, int width);
/// The low bits, read as an integer of this format.
Term wrap(const Term& a, Format format);
Term lowest(Format integer);
Term highest(Format integer);
Term clamp(const Term& a, Format integer);

}  // namespace intrincheck
