#include "harness/kernel/program.hpp"

#include <algorithm>

namespace intrincheck {

std::span<const Type> Instruction::results() const {
  if (is_call()) return op->results;
  const bool gives = kind != Kind::store && kind != Kind::begin_if && kind != Kind::begin_else;
  return gives ? std::span(types) : std::span<const Type>();
}

Type Instruction::operand_type(std::size_t operand) const {
  if (is_call()) return op->operands.at(operand);
  if (is_marker()) return operand < types.size() ? types[operand] : scalar(pred);
  return operand == 0 ? scalar(u32) : types.front();
}

Operand Program::append(Instruction instruction) {
  code.push_back(std::move(instruction));
  return Operand::of_result(code.size() - 1);
}

Operands Program::results_of(std::size_t instruction) const {
  Operands all(code[instruction].results().size());
  for (std::size_t r = 0; r < all.size(); ++r) all[r] = Operand::of_result(instruction, r);
  return all;
}

bool Program::is_straight() const { return std::ranges::all_of(code, &Instruction::is_call); }

bool Program::ends_in_call() const {
  if (code.empty() || !code.back().is_call() || outputs.size() != code.back().results().size()) return false;
  for (std::size_t r = 0; r < outputs.size(); ++r) {
    if (outputs[r] != Operand::of_result(code.size() - 1, r)) return false;
  }
  return true;
}

std::size_t Program::input_count() const {
  std::size_t count = 0;
  for_each_operand([&](const Operand& operand) {
    if (operand.is_input()) count = std::max<std::size_t>(count, operand.index + 1);
  });
  return count;
}

std::size_t Program::end_of_block(std::size_t marker) const {
  using enum Instruction::Kind;
  for (int depth = 0;;) {
    const Instruction::Kind kind = code.at(++marker).kind;
    if (depth == 0 && (kind == begin_else || kind == end_if || kind == end_loop)) return marker;
    if (kind == begin_if || kind == begin_loop) ++depth;
    if (kind == end_if || kind == end_loop) --depth;
  }
}

}  // namespace intrincheck
