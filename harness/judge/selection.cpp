#include "harness/judge/selection.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

using ptx::Operand;

template <class Visit>
void visit_variables(const Operand& operand, const Visit& visit) {
  if (operand.kind == Operand::Kind::variable) visit(operand.value);
  for (const Operand& part : operand.parts) visit_variables(part, visit);
}

/// The instructions that depend on a loaded operand. The rest only work out addresses.
std::vector<const ptx::Instruction*> data_path(const ptx::Function& kernel) {
  std::vector<bool> is_data(kernel.variables.size(), false);
  std::vector<const ptx::Instruction*> path;
  for (const ptx::Instruction& instruction : kernel.body) {
    bool uses_data = instruction.marked || contains(instruction.opcode, ".load.") ||
                     (instruction.stem() == "ld" && !contains(instruction.opcode, ".param"));
    for (const Operand& operand : instruction.operands) {
      visit_variables(operand, [&](std::size_t variable) { uses_data = uses_data || is_data[variable]; });
    }
    if (!uses_data || instruction.operands.empty()) continue;
    path.push_back(&instruction);
    if (instruction.stem() != "st")
      visit_variables(instruction.operands.front(), [&](std::size_t variable) { is_data[variable] = true; });
  }
  return path;
}

bool only_moves(const ptx::Instruction& instruction) {
  const std::string_view stem = instruction.stem();
  return stem == "ld" || stem == "st" || stem == "mov" || stem == "cvta" || stem.empty();
}

/// Changing a register's width, or turning a truth value into a predicate and back.
bool is_glue(const Op& op, const std::string& opcode) {
  const auto is_truth = [](Type type) { return type.format == pred; };
  if (glob_matches("cvt.[us][0-9]*", opcode) && !contains(opcode, "f")) return true;
  const bool gives_truth = std::ranges::any_of(op.results, is_truth);
  if (opcode.starts_with("selp.")) return gives_truth;
  return glob_matches("setp.ne.[bus][13][62]", opcode) &&
         (gives_truth || std::ranges::any_of(op.operands, is_truth));
}

/// Whether an opcode matches with any of these modifiers left out.
bool matches_without(const std::string& glob, const std::string& opcode,
                     std::span<const std::string_view> modifiers) {
  if (modifiers.empty()) return glob_matches(glob, opcode);
  return matches_without(glob, opcode, modifiers.subspan(1)) ||
         matches_without(glob, replace_all(opcode, std::string(modifiers.front()) + ".", "."),
                         modifiers.subspan(1));
}

std::string route_problem(const Op& op, const std::vector<const ptx::Instruction*>& path) {
  if (op.path == Path::inline_asm) {
    const bool intact = std::ranges::any_of(
        path, [&](const ptx::Instruction* i) { return i->marked && i->opcode == op.selection.instruction; });
    return intact ? "" : "the inline PTX did not reach the compiler's output";
  }
  if (op.path == Path::builtin && std::ranges::any_of(path, &ptx::Instruction::marked))
    return "the builtin's kernel holds the suite's own inline PTX";
  const bool stores_data =
      std::ranges::any_of(path, [](const ptx::Instruction* i) { return i->stem() == "st"; });
  return stores_data || op.selection.instruction.empty() ? "" : "the result does not depend on the operands";
}

}  // namespace

std::string_view name_of(Lowering lowering) {
  constexpr std::array<std::string_view, 3> names{"native", "emulated", "library"};
  return names.at(static_cast<std::size_t>(lowering));
}

SelectionCheck check_selection(const Op& op, Arch arch, const ptx::Function& kernel) {
  const std::vector<const ptx::Instruction*> path = data_path(kernel);
  SelectionCheck check{.problem = route_problem(op, path)};
  for (const ptx::Instruction* instruction : path) {
    if (!only_moves(*instruction) &&
        std::ranges::find(check.instructions, instruction->opcode) == check.instructions.end()) {
      check.instructions.push_back(instruction->opcode);
    }
  }
  const Selection& wanted = op.selection;
  if (wanted.instruction.empty()) return check;

  const auto matches = [&](const std::string& glob, const std::string& opcode) {
    return matches_without(glob, opcode, wanted.optional_modifiers);
  };
  const auto is_wanted = [&](const std::string& opcode) { return matches(wanted.instruction, opcode); };
  const auto is_expected = [&](const std::string& opcode) {
    return is_wanted(opcode) || is_glue(op, opcode) ||
           std::ranges::any_of(wanted.helpers,
                               [&](const std::string& glob) { return matches(glob, opcode); });
  };
  const bool is_native = std::ranges::any_of(check.instructions, is_wanted) &&
                         std::ranges::all_of(check.instructions, is_expected);
  check.lowering = is_native ? Lowering::native : Lowering::emulated;
  if (check.problem.empty() && !is_native && arch >= wanted.since && arch != wanted.except) {
    check.problem = fmt::format(
        "expected {} and no emulation, but the PTX has {}", wanted.instruction,
        check.instructions.empty() ? "no arithmetic" : fmt::to_string(fmt::join(check.instructions, ", ")));
  }
  return check;
}

}  // namespace intrincheck
