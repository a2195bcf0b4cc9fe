#include "harness/device/sass/operands.hpp"

#include <fmt/format.h>

#include "reference/ops/convert.hpp"
#include "reference/ops/float_bits.hpp"

namespace intrincheck::sass {
namespace {

using Kind = Operand::Kind;
using Literal = Binding::Literal;

bool is_all_predicates(const Operand& operand) {
  return operand.kind == Kind::all_predicates || operand.kind == Kind::all_uniform_predicates;
}

}  // namespace

Term Operands::input(Binding binding, int width) {
  inputs_.push_back(binding);
  return Term::input(static_cast<int>(inputs_.size() - 1), width);
}

void Operands::set(Result result, const Term& value, int words) {
  if (!result.operand) return;
  const Operand& to = operand(*result.operand);
  if (to.kind > Kind::all_uniform_predicates) refuse();
  if (to.is_fixed()) return;
  const int width = to.is_predicate() || is_all_predicates(to) ? 1 : 32;
  for (int word = 0; word < (is_all_predicates(to) ? predicate_count : words); ++word) {
    outputs_.push_back({*result.operand, word});
    values_.push_back(field(value, word * width, width));
  }
}

Term Operands::bits_at(std::size_t position, int words, Literal literal) {
  const Operand& from = operand(position);
  if (from.is_predicate() || from.kind == Kind::barrier || from.kind == Kind::special ||
      from.kind == Kind::address)
    refuse();
  if (from.is_fixed()) return 0;
  const int width = is_all_predicates(from) ? 1 : 32;
  Term value = 0;
  for (int word = 0; word < (is_all_predicates(from) ? predicate_count : words); ++word)
    value = value | (input({position, word, literal}, width) << (word * width));
  return value;
}

Term Operands::with_sign_of(std::size_t position, const Term& value, int words) {
  const bool is_negated = marked(position, "-");
  return is_negated || marked(position, "~") ? (value ^ low_mask(32 * words)) + Term(is_negated) : value;
}

Term Operands::addend(int words) {
  const std::size_t position = take();
  return with_sign_of(position, bits_at(position, words), words);
}

Term Operands::integer(Format format) {
  const std::size_t position = take();
  const Term value = wrap(bits_at(position, format.width / 32), format);
  return marked(position, "-") ? -value : value;
}

Term Operands::truth() {
  const std::size_t position = take();
  if (!operand(position).is_predicate()) refuse();
  const Term value = operand(position).is_fixed() ? 1 : input({position}, 1);
  return marked(position, "~") ? value ^ 1 : value;
}

Term Operands::with_float_sign_of(std::size_t position, Format format, const Term& bits) {
  Term value = marked(position, "|") ? magnitude(format, bits) : bits;
  if (marked(position, "-")) value = negated(format, value);
  return format == f64 || is_double_precision_ ? select(is_nan(format, bits), bits, value) : value;
}

Term Operands::number(Format format) {
  const std::size_t position = take();
  return with_float_sign_of(
      position, format, bits_at(position, format.width / 32, format == f64 ? Literal::f64 : Literal::field));
}

Terms Operands::plain_lanes(std::size_t position, Format format) {
  const Term word = bits_at(position, 1, Literal::field);
  if (format == f32) return {word};
  Terms lanes{field(word, 0, 16), field(word, 16, 16)};
  if (marked(position, "H0_H0")) lanes[1] = lanes[0];
  if (marked(position, "H1_H1")) lanes[0] = lanes[1];
  if (marked(position, "F32")) lanes.assign(2, convert({f32, format, Rounding::toward_zero}, word).value);
  return lanes;
}

Terms Operands::halves(Format format) {
  const std::size_t position = take();
  Terms lanes = plain_lanes(position, format);
  for (Term& lane : lanes) lane = with_float_sign_of(position, format, lane);
  // A suffix names the high lane first.
  if (marked(position, "H0_NH1")) return {negated(format, lanes[1]), lanes[0]};
  return lanes;
}

Term Operands::part(Format format) {
  if (format.is_float() && format.width >= 32) return number(format);
  if (format.width >= 32)
    return wrap(bits_at(take(), format.width / 32, format.width == 64 ? Literal::upper : Literal::integer),
                format);
  const std::size_t position = take();
  int index = 0;
  for (int each = 0; each < 32 / format.width; ++each) {
    if (marked(position, fmt::format("{}{}", format.width == 8 ? 'B' : 'H', each))) index = each;
  }
  const Term value = field(bits_at(position, 1, Literal::field), index * format.width, format);
  return format.is_float() ? with_float_sign_of(position, format, value) : value;
}

}  // namespace intrincheck::sass
