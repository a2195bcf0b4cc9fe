#include "harness/kernel/algebra.hpp"

#include <algorithm>

#include "generators/random.hpp"
#include "reference/formula.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t sample_count = 64;

bool is_sampled(const Op& op) {
  const auto is_narrow = [](Type type) { return type.words() == 1; };
  return op.threads == 1 && std::ranges::all_of(op.operands, is_narrow) && is_narrow(op.results.front());
}

Term first_result(const Op& op, const Terms& operands) { return op.outcomes(operands).front().value; }

/// Whether a condition holds on every sample. Its inputs have these types.
bool always_holds(const Term& condition, std::span<const Type> inputs) {
  Columns columns;
  for (const Type type : inputs) {
    Random random(Seed{columns.size()}, 0);
    Column& column = columns.emplace_back(Column{0, 1, type.mask(), type.mask() / 2, (type.mask() / 2) + 1});
    while (column.size() < sample_count)
      column.push_back(random.bits(type.width) >> (column.size() % 2 * random.below(type.width)));
  }
  return Formula({condition, 1}).sum_products(rows_of(columns), fastest_engine()).front() == sample_count;
}

/// `budget` bounds the calls that are followed.
std::optional<Term> folded(const Program& program, const Operand& value, int& budget) {
  if (value.is_constant()) return value.words.front();
  const Op* const op = program.op_of(value);
  if (op == nullptr || !is_sampled(*op) || --budget < 0) return std::nullopt;
  Terms operands;
  for (const Operand& operand : program.code[value.index].operands) {
    const std::optional<Term> term = folded(program, operand, budget);
    if (!term) return std::nullopt;
    operands.push_back(field(*term, 0, op->operands[operands.size()].width));
  }
  return op->outcomes(operands).at(value.result).value;
}

}  // namespace

bool is_commutative(const Op& op) {
  if (op.operands.size() < 2 || op.operands[0].width != op.operands[1].width || !is_sampled(op)) return false;
  Terms operands;
  for (const Type type : op.operands)
    operands.push_back(Term::input(static_cast<int>(operands.size()), type.width));
  const Outcome in_order = op.outcomes(operands).front();
  std::swap(operands[0], operands[1]);
  return always_holds(allows(op.results.front(), in_order, first_result(op, operands)), op.operands);
}

std::optional<Bits> constant_value(const Program& program, const Operand& value) {
  if (value.is_constant()) return value.words.front();
  int budget = 16;
  const std::optional<Term> term = folded(program, value, budget);
  if (!term) return std::nullopt;
  return Formula({field(*term, 0, 64)}).evaluate({.count = 1}, Engine::multiprecision).front().front();
}

std::optional<std::uint32_t> operand_of_unary(const Program& program, std::size_t call, Unary function) {
  const Op& op = *program.code[call].op;
  if (!is_sampled(op)) return std::nullopt;
  const Type type = op.results.front();
  const Term x = Term::input(0, type.width);
  std::optional<std::uint32_t> found;
  Terms operands;
  for (const Operand& operand : program.code[call].operands) {
    const std::optional<Bits> constant = constant_value(program, operand);
    if (!constant && (found || op.operands[operands.size()].width != type.width)) return std::nullopt;
    if (!constant) found = static_cast<std::uint32_t>(operands.size());
    operands.push_back(constant ? Term(*constant) : x);
  }
  const Term wanted = function == Unary::copy ? x : field(Term(0) - x, 0, type.width);
  return found && always_holds(first_result(op, operands) == wanted, {&type, 1}) ? found : std::nullopt;
}

}  // namespace intrincheck
