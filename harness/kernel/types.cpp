// Works out the types of a program's inputs, and checks that its values fit their uses.
#include <algorithm>

#include <fmt/format.h>

#include "harness/kernel/program.hpp"
#include "harness/kernel/text.hpp"
#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

using Kind = Instruction::Kind;

bool is_known(Type type) { return type.width != 0; }

bool fits(const std::vector<Bits>& constant, Type type) {
  if (constant.size() > static_cast<std::size_t>(type.words())) return false;
  return type.width >= 64 || constant.front() <= type.mask();
}

class Checker {
 public:
  explicit Checker(Program& program) : program_(program) {
    program_.inputs.assign(program_.input_count(), {});
    for (Instruction& instruction : program_.code) {
      if (instruction.is_marker()) std::ranges::fill(instruction.types, Type{});
    }
  }

  void run() {
    spread();
    if (!program_.is_straight()) take_defaults();
    for (const Operand& output : program_.outputs) infer(output, scalar(u32));
    if (!std::ranges::all_of(program_.inputs, is_known))
      throw UserError("the inputs of " + printable(text_of(program_)) +
                      " must be a, b, c and so on, without a gap");
    for (const Instruction& instruction : program_.code) check(instruction);
    program_.results.clear();
    for (const Operand& output : program_.outputs) {
      if (output.is_constant()) throw UserError("a result cannot be a constant, which has no width");
      program_.results.push_back(type_of(output));
    }
  }

 private:
  /// Unknown for a constant.
  Type type_of(const Operand& value) const {
    if (value.is_constant()) return {};
    return value.is_input() ? program_.inputs[value.index]
                            : program_.code[value.index].results()[value.result];
  }

  void learn(Type& unknown, Type type) {
    if (is_known(unknown) || !is_known(type)) return;
    unknown = type;
    has_learnt_ = true;
  }

  void infer(const Operand& value, Type type) {
    if (value.is_input()) learn(program_.inputs[value.index], type);
    if (value.is_result() && program_.code[value.index].is_marker())
      learn(program_.code[value.index].types[value.result], type);
  }

  /// Visits the operands from left to right as the text has them, so that the first use counts.
  void infer_from_uses(std::size_t position, std::vector<bool>& seen) {
    if (seen[position]) return;
    seen[position] = true;
    Instruction& instruction = program_.code[position];
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
      const Operand& operand = instruction.operands[i];
      if (operand.is_result()) infer_from_uses(operand.index, seen);
      if (instruction.is_marker() && i < instruction.types.size())
        learn(instruction.types[i], type_of(operand));
      infer(operand, instruction.operand_type(i));
    }
    if (instruction.kind != Kind::begin_else && instruction.kind != Kind::begin_loop) return;
    std::vector<Type>& at_end = program_.code[program_.end_of_block(position)].types;
    for (std::size_t i = 0; i < at_end.size(); ++i) {
      learn(at_end[i], instruction.types[i]);
      learn(instruction.types[i], at_end[i]);
    }
    links_.push_back(position);
  }

  void spread() {
    for (has_learnt_ = true; std::exchange(has_learnt_, false);) {
      std::vector<bool> seen(program_.code.size());
      links_.clear();
      for (std::size_t position = seen.size(); position-- > 0;) infer_from_uses(position, seen);
      if (links_.empty()) return;
    }
  }

  void take_defaults() {
    for (Instruction& instruction : program_.code) {
      for (Type& type : instruction.types) {
        if (is_known(type)) continue;
        type = scalar(u32);
        spread();
      }
    }
    // Both markers of a block pass on the same values.
    for (const std::size_t position : links_)
      program_.code[program_.end_of_block(position)].types = program_.code[position].types;
  }

  void check(const Instruction& instruction) const {
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
      const Operand& operand = instruction.operands[i];
      const Type wanted = instruction.operand_type(i);
      if (operand.is_constant() ? fits(operand.words, wanted)
                                : type_of(operand).width == wanted.width && !instruction.is_immediate(i))
        continue;
      throw UserError(
          fmt::format("{} does not fit the {}{} operand of {}", printable(text_of(program_, operand)),
                      instruction.is_immediate(i) ? "constant " : "", name_of(wanted), name_of(instruction)));
    }
  }

  Program& program_;
  bool has_learnt_ = false;
  /// The markers that open a block which passes values on.
  std::vector<std::size_t> links_;
};

}  // namespace

void check_types(Program& program) { Checker(program).run(); }

}  // namespace intrincheck
