#include "reference/term.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "reference/formula.hpp"
#include "reference/term_node.hpp"

namespace intrincheck {
namespace {

Term binary(Opcode opcode, const Term& a, const Term& b) { return Term::step(opcode, {}, {a, b}); }

/// The argument that a step returns unchanged for every input, if there is one.
std::optional<std::size_t> passed_through(Opcode opcode, const Mode& mode, const Terms& terms,
                                          const std::vector<const Range*>& ranges) {
  const auto either = [](bool first, bool second) -> std::optional<std::size_t> {
    if (first) return 0;
    if (second) return 1;
    return std::nullopt;
  };
  const auto covers = [&](std::size_t mask, std::size_t value) {
    const BigInt& bits = ranges[mask]->low;
    return bits == ranges[mask]->high && (bits & (bits + 1)) == 0 && ranges[value]->low >= 0 &&
           ranges[value]->high <= bits;
  };
  switch (opcode) {
    case Opcode::add:
    case Opcode::bit_or:
    case Opcode::bit_xor: return either(terms[1].is(0), terms[0].is(0));
    case Opcode::subtract:
    case Opcode::shift_left:
    case Opcode::shift_right: return either(terms[1].is(0), false);
    case Opcode::multiply: return either(terms[1].is(1), terms[0].is(1));
    case Opcode::bit_and: return either(terms[1].is(-1) || covers(1, 0), terms[0].is(-1) || covers(0, 1));
    case Opcode::minimum: return either(ranges[0]->high <= ranges[1]->low, ranges[1]->high <= ranges[0]->low);
    case Opcode::maximum: return either(ranges[0]->low >= ranges[1]->high, ranges[1]->low >= ranges[0]->high);
    case Opcode::extract: {
      const Range all = range_of(mode.to);
      return either(mode.position == 0 && all.low <= ranges[0]->low && ranges[0]->high <= all.high, false);
    }
    case Opcode::select:
      if (terms[0].is(0)) return 2;
      if (ranges[0]->low > 0 || terms[1].same_as(terms[2])) return 1;
      return std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace

Term Term::constant(Int128 value) {
  return Term(
      std::make_shared<const Node>(Node{Opcode::constant, {}, {}, {BigInt(value), BigInt(value)}, 0}));
}

Term Term::input(int column, int width) {
  return step(Opcode::input, {.to = unsigned_format(width), .position = static_cast<std::uint16_t>(column)},
              {});
}

Term Term::index() { return step(Opcode::index, {.to = u32}, {}); }

Term Term::step(Opcode opcode, const Mode& mode, Terms arguments) {
  std::vector<const Range*> ranges;
  ranges.reserve(arguments.size());
  for (const Term& argument : arguments) ranges.push_back(&argument.node_->range);
  if (const auto kept = passed_through(opcode, mode, arguments, ranges)) return arguments[*kept];

  auto [range, word_bits] = analyse(opcode, mode, ranges);
  constexpr int constant_bits = 127;
  if (range.low == range.high && pattern_bits(range) <= constant_bits) {
    return constant(static_cast<Int128>(range.low));
  }
  Mode settled = mode;
  if (opcode == Opcode::divide) settled.position = static_cast<std::uint16_t>(pattern_bits(*ranges[0]));
  const bool is_fixed = opcode >= Opcode::float_compare && std::ranges::all_of(ranges, [](const Range* each) {
                          return each->low == each->high;
                        });
  Term term(
      std::make_shared<const Node>(Node{opcode, settled, std::move(arguments), std::move(range), word_bits}));
  return is_fixed ? Formula({term}).evaluate({.count = 1}, Engine::multiprecision)[0][0] : term;
}

std::optional<std::pair<Term, int>> Term::word_holding(int position, int width) const {
  if (node_->opcode != Opcode::bit_or || node_->range.low < 0 || pattern_bits(node_->range) <= 64)
    return std::nullopt;
  const Term& low = node_->arguments[0];
  const Node& high = *node_->arguments[1].node_;
  if (high.opcode != Opcode::shift_left || high.arguments[1].node_->opcode != Opcode::constant)
    return std::nullopt;
  const int start = static_cast<int>(high.arguments[1].node_->range.low);
  if (start % 64 != 0 || pattern_bits(low.node_->range) > start) return std::nullopt;
  if (position >= start) return std::pair(high.arguments[0], start);
  return position + width <= start ? std::optional(std::pair(low, 0)) : std::nullopt;
}

bool Term::is(Int128 value) const {
  return node_->opcode == Opcode::constant && node_->range.low == BigInt(value);
}

Term operator+(const Term& a, const Term& b) { return binary(Opcode::add, a, b); }
Term operator-(const Term& a, const Term& b) { return binary(Opcode::subtract, a, b); }
Term operator-(const Term& a) { return 0 - a; }
Term operator*(const Term& a, const Term& b) { return binary(Opcode::multiply, a, b); }
Term operator&(const Term& a, const Term& b) { return binary(Opcode::bit_and, a, b); }
Term operator|(const Term& a, const Term& b) { return binary(Opcode::bit_or, a, b); }
Term operator^(const Term& a, const Term& b) { return binary(Opcode::bit_xor, a, b); }
Term operator~(const Term& a) { return -1 - a; }
Term operator<<(const Term& a, const Term& count) { return binary(Opcode::shift_left, a, count); }
Term operator>>(const Term& a, const Term& count) { return binary(Opcode::shift_right, a, count); }

Term operator<(const Term& a, const Term& b) { return binary(Opcode::less, a, b); }
Term operator>(const Term& a, const Term& b) { return b < a; }
Term operator<=(const Term& a, const Term& b) { return !(b < a); }
Term operator>=(const Term& a, const Term& b) { return !(a < b); }
Term operator==(const Term& a, const Term& b) { return a.same_as(b) ? 1 : binary(Opcode::equal, a, b); }
Term operator!=(const Term& a, const Term& b) { return !(a == b); }
Term operator!(const Term& condition) { return condition == 0; }

Term select(const Term& condition, const Term& if_true, const Term& if_false) {
  return Term::step(Opcode::select, {}, {condition, if_true, if_false});
}

Term min(const Term& a, const Term& b) { return binary(Opcode::minimum, a, b); }
Term max(const Term& a, const Term& b) { return binary(Opcode::maximum, a, b); }
Term abs(const Term& a) { return max(a, 0) - min(a, 0); }
Term quotient(const Term& a, const Term& b) { return binary(Opcode::divide, a, b); }
Term bit_length(const Term& a) { return Term::step(Opcode::bit_length, {}, {a}); }

Term field(const Term& a, int position, Format format) {
  if (const auto word = a.word_holding(position, format.width))
    return field(word->first, position - word->second, format);
  const Format integer = format.is_signed() ? format : unsigned_format(format.width);
  return Term::step(Opcode::extract, {.to = integer, .position = static_cast<std::uint16_t>(position)}, {a});
}

Term field(const Term& a, int position, int width) { return field(a, position, unsigned_format(width)); }
Term wrap(const Term& a, Format format) { return field(a, 0, format); }
Term lowest(Format integer) { return integer.is_signed() ? -(Term(1) << (integer.width - 1)) : 0; }
Term highest(Format integer) { return (Term(1) << (integer.width - (integer.is_signed() ? 1 : 0))) - 1; }
Term clamp(const Term& a, Format integer) { return min(max(a, lowest(integer)), highest(integer)); }

}  // namespace intrincheck
