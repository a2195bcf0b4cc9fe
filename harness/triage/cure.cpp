#include "harness/triage/cure.hpp"

#include <algorithm>
#include <set>

#include "harness/judge/interpreter.hpp"
#include "harness/kernel/rewrite.hpp"
#include "harness/support/error.hpp"

namespace intrincheck {
namespace {

/// `values` are those of the program's inputs, and become those of the new one's.
Program with_loads(Program program, const std::set<Use>& uses, Terms& values) {
  const Terms inputs = values;
  const Trace trace = trace_of(program, inputs);
  for (const Use use : uses) {
    Operand& operand = program.code[use.instruction].operands[use.operand];
    if (operand.is_result() && !std::ranges::contains(program.outputs, operand))
      program.outputs.push_back(operand);
    values.push_back(trace.value_of(operand, inputs));
    operand = Operand::of_input(values.size() - 1);
  }
  normalise(program);
  const Terms all = std::exchange(values, {});
  for (const std::size_t former : renumber_inputs(program)) values.push_back(all[former]);
  return program;
}

}  // namespace

std::optional<Cure> cure_of(const Kernel& kernel, const Rows& inputs, const IssueList& issues) try {
  std::vector<std::set<Use>> uses(kernel.program_count());
  Surroundings surroundings = kernel.surroundings();
  for (const KnownIssue* issue : issues) {
    for (const Match& match : issue->matches(kernel)) {
      uses[match.program].insert_range(match.marked);
      if (match.marks_surroundings) surroundings = {};
    }
  }
  std::deque<Kernel> parts;
  std::vector<const Kernel*> all;
  Terms words;
  for (std::size_t p = 0; p < kernel.program_count(); ++p) {
    // A value within a block cannot be a result.
    if (!uses[p].empty() && !kernel.program(p).is_straight()) return std::nullopt;
    Terms values = kernel.inputs_of(p, kernel.input_terms());
    Program program = with_loads(kernel.program(p), uses[p], values);
    const Kernel& part = *all.emplace_back(&parts.emplace_back(std::move(program), surroundings));
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Type type = part.inputs()[i];
      for (int word = 0; word < type.words(); ++word)
        words.push_back(field(values[i], 64 * word, type.word().width));
    }
  }
  return Cure{kernel.is_packed() ? Kernel::packed(all) : parts.front(),
              Formula(words).evaluate(inputs, fastest_engine())};
} catch (const UserError&) {
  // The new inputs do not suit the surroundings, or are too many.
  return std::nullopt;
}

}  // namespace intrincheck
