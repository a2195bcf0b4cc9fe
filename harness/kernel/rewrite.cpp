#include "harness/kernel/rewrite.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "harness/support/error.hpp"

namespace intrincheck {
namespace {

using Kind = Instruction::Kind;
using Positions = std::vector<std::uint32_t>;

void renumber(Operands& operands, const Positions& now_at) {
  for (Operand& operand : operands) {
    if (operand.is_result()) operand.index = now_at[operand.index];
  }
}

/// Keeps these instructions, in this order.
void keep(Program& program, const Positions& kept) {
  Positions now_at(program.code.size());
  std::vector<Instruction> code;
  code.reserve(kept.size());
  for (const std::uint32_t position : kept) {
    now_at[position] = static_cast<std::uint32_t>(code.size());
    renumber(code.emplace_back(std::move(program.code[position])).operands, now_at);
  }
  renumber(program.outputs, now_at);
  program.code = std::move(code);
}

void refuse_length() {
  throw UserError(fmt::format("a program has more than the limit of {} instructions, with its loops unrolled",
                              Program::max_instructions));
}

/// Later calls are left without a use.
void merge_equal_calls(Program& program) {
  Positions now_at(program.code.size());
  Positions visible;
  std::vector<std::size_t> block_starts;
  for (std::uint32_t position = 0; position < program.code.size(); ++position) {
    Instruction& instruction = program.code[position];
    renumber(instruction.operands, now_at);
    now_at[position] = position;
    if (instruction.kind == Kind::begin_if || instruction.kind == Kind::begin_loop) {
      block_starts.push_back(visible.size());
    } else if (instruction.is_marker()) {
      visible.resize(block_starts.back());
      if (instruction.kind != Kind::begin_else) block_starts.pop_back();
    } else if (instruction.is_call()) {
      const auto equal = std::ranges::find_if(
          visible, [&](std::uint32_t each) { return program.code[each] == instruction; });
      if (equal == visible.end())
        visible.push_back(position);
      else
        now_at[position] = *equal;
      if (visible.size() > Program::max_instructions) refuse_length();
    }
  }
  renumber(program.outputs, now_at);
}

/// Walks down from some values, from left to right.
class Walk {
 public:
  explicit Walk(const Program& program) : program_(program), is_seen_(program.code.size()) {
    from(program.outputs);
    for (std::uint32_t position = 0; position < program.code.size(); ++position) {
      if (program.code[position].is_marker() || program.code[position].kind == Kind::store) visit(position);
    }
  }

  /// Each after those that it uses.
  Positions instructions;
  std::vector<std::size_t> inputs;

 private:
  void from(const Operands& operands) {
    for (const Operand& operand : operands) {
      if (operand.is_result()) visit(operand.index);
      if (operand.is_input() && std::ranges::count(inputs, operand.index) == 0)
        inputs.push_back(operand.index);
    }
  }

  void visit(std::uint32_t position) {
    if (is_seen_[position]) return;
    is_seen_[position] = true;
    from(program_.code[position].operands);
    instructions.push_back(position);
  }

  const Program& program_;
  std::vector<bool> is_seen_;
};

void require_short(const Program& program) {
  std::vector<std::size_t> trips{1};
  std::size_t count = 0;
  for (const Instruction& instruction : program.code) {
    if (instruction.kind == Kind::begin_loop) trips.push_back(trips.back() * instruction.max_trips);
    if (instruction.kind == Kind::end_loop) trips.pop_back();
    count += trips.back();
    if (count > Program::max_instructions) refuse_length();
  }
}

/// Gives the uses of a marker's results the operands of another.
void forward(Program& program, std::size_t to, std::size_t from) {
  for (const Operand& result : program.results_of(to))
    replace(program, result, Operand(program.code[from].operands[result.result]));
}

}  // namespace

void normalise(Program& program) {
  if (program.code.size() > 1) merge_equal_calls(program);
  const bool is_straight = program.is_straight();
  if (!is_straight && std::ranges::count(program.code, false, &Instruction::is_call) >
                          std::ptrdiff_t{Program::max_instructions})
    refuse_length();
  Positions used = Walk(program).instructions;
  if (!is_straight) std::ranges::sort(used);
  if (used.size() != program.code.size() || !std::ranges::is_sorted(used)) keep(program, used);
  if (!is_straight && program.is_straight()) normalise(program);
  if (!is_straight) require_short(program);
}

std::vector<std::size_t> renumber_inputs(Program& program) {
  std::vector<std::size_t> former = Walk(program).inputs;
  program.for_each_operand([&](Operand& operand) {
    if (operand.is_input())
      operand.index = static_cast<std::uint32_t>(std::ranges::find(former, operand.index) - former.begin());
  });
  const auto uniform = std::exchange(program.uniform, {});
  for (std::size_t k = 0; k < std::min(former.size(), Program::max_inputs); ++k)
    program.uniform[k] = former[k] < Program::max_inputs && uniform[former[k]];
  return former;
}

void replace(Program& program, const Operand& old, const Operand& value) {
  program.for_each_operand([&](Operand& operand) {
    if (operand == old) operand = value;
  });
}

void erase(Program& program, std::size_t first, std::size_t last) {
  Positions kept;
  for (std::uint32_t position = 0; position < program.code.size(); ++position) {
    if (position < first || position > last) kept.push_back(position);
  }
  keep(program, kept);
}

void inline_arm(Program& program, std::size_t marker, bool first_arm) {
  const std::size_t middle = program.end_of_block(marker);
  const std::size_t end = program.end_of_block(middle);
  forward(program, end, first_arm ? middle : end);
  erase(program, first_arm ? middle : end, end);
  erase(program, marker, first_arm ? marker : middle);
}

void inline_body(Program& program, std::size_t marker) {
  const std::size_t end = program.end_of_block(marker);
  forward(program, marker, marker);
  forward(program, end, end);
  erase(program, end, end);
  erase(program, marker, marker);
}

}  // namespace intrincheck
