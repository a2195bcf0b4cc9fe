#include "harness/triage/candidates.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "harness/judge/interpreter.hpp"
#include "harness/kernel/rewrite.hpp"
#include "harness/support/error.hpp"
#include "reference/formula.hpp"

namespace intrincheck {
namespace {

using Kind = Instruction::Kind;

std::vector<Candidate> smallest_first(std::vector<Candidate> candidates) {
  std::vector<std::pair<KernelSize, std::size_t>> order;
  order.reserve(candidates.size());
  for (const Candidate& each : candidates) order.emplace_back(size_of(each.kernel), order.size());
  std::ranges::sort(order);
  std::vector<Candidate> sorted;
  sorted.reserve(order.size());
  for (const auto& [size, position] : order) sorted.push_back(std::move(candidates[position]));
  return sorted;
}

/// The steps from a kernel of one program, whose values are each one word.
class Steps {
 public:
  explicit Steps(const Candidate& from)
      : program_(from.kernel.program()),
        surroundings_(from.kernel.surroundings()),
        inputs_(from.hint),
        size_(size_of(from.kernel)) {
    inputs_.resize(program_.inputs.size());
    Terms all;
    for (const Terms& results : trace_of(program_, {inputs_.begin(), inputs_.end()}).results) {
      first_results_.push_back(all.size());
      for (const Term& result : results) all.push_back(field(result, 0, 64));
    }
    for (const Column& column : Formula(all).evaluate({.count = 1}, Engine::multiprecision))
      results_.push_back(column.front());
  }

  std::vector<Candidate> take_pieces() {
    for (std::size_t position = program_.code.size(); position-- > 0;) {
      if (program_.code[position].is_call())
        offer_pieces(position, position + 1 == program_.code.size() ? surroundings_ : Surroundings{});
    }
    return smallest_first(std::move(found_));
  }

  std::vector<Candidate> take_all(const OpSampler& sampler) {
    offer(program_, {});
    if (program_.uniform.any()) changed([](Program& program) { program.uniform.reset(); });
    for (std::size_t r = 0; r < program_.outputs.size() && !program_.ends_in_call(); ++r)
      changed([&](Program& program) {
        program.outputs.erase(program.outputs.begin() + static_cast<std::ptrdiff_t>(r));
      });
    for (std::size_t position = program_.code.size(); position-- > 0;) {
      offer_for_instruction(position, sampler);
      for (std::size_t i = 0; i < program_.code[position].operands.size(); ++i) {
        if (!program_.code[position].is_immediate(i)) offer_for_operand(position, i);
      }
    }
    return smallest_first(std::move(found_));
  }

 private:
  Bits value_of(const Operand& operand) const {
    if (operand.is_constant()) return operand.words.front();
    return operand.is_input() ? inputs_[operand.index]
                              : results_[first_results_[operand.index] + operand.result];
  }

  Operand input_for(const Operand& operand) {
    inputs_.push_back(value_of(operand));
    return Operand::of_input(inputs_.size() - 1);
  }

  /// Adds a call with an input in place of each result that it uses.
  Operand append_alone(Program& program, std::size_t position,
                       std::optional<std::pair<std::size_t, Operand>> kept = {}) {
    Instruction call = program_.code[position];
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      if (call.operands[i].is_result())
        call.operands[i] = kept && kept->first == i ? kept->second : input_for(call.operands[i]);
    }
    return program.append(std::move(call));
  }

  void offer_pieces(std::size_t position, Surroundings surroundings) {
    Program alone{.uniform = program_.uniform};
    alone.give(append_alone(alone, position));
    offer(alone, surroundings);
    for (std::size_t i = 0; i < program_.code[position].operands.size(); ++i) {
      const Operand& operand = program_.code[position].operands[i];
      if (program_.op_of(operand) == nullptr) continue;
      Program pair{.uniform = program_.uniform};
      const Operand inner = Operand::of_result(append_alone(pair, operand.index).index, operand.result);
      pair.give(append_alone(pair, position, {{i, inner}}));
      offer(pair, surroundings);
    }
  }

  bool is_outermost(std::size_t position) const {
    const auto before = std::span(program_.code).first(position + 1);
    const auto count = [&](Kind kind) { return std::ranges::count(before, kind, &Instruction::kind); };
    return count(Kind::begin_if) == count(Kind::end_if) && count(Kind::begin_loop) == count(Kind::end_loop);
  }

  void offer_for_instruction(std::size_t position, const OpSampler& sampler) {
    const Instruction& instruction = program_.code[position];
    if (!instruction.results().empty() && is_outermost(position))
      changed([&](Program& program) { program.give(Operand::of_result(position)); });
    for (const Op* op :
         instruction.is_call() ? sampler.plainer_than(*instruction.op) : std::vector<const Op*>()) {
      changed([&](Program& program) {
        const bool is_last = program.ends_in_call() && position + 1 == program.code.size();
        program.code[position].op = op;
        program.code[position].operands.resize(op->operands.size());
        if (is_last) program.give(Operand::of_result(position));
      });
    }
    if (instruction.kind == Kind::store)
      changed([&](Program& program) { erase(program, position, position); });
    for (const bool first_arm : {true, false}) {
      if (instruction.kind == Kind::begin_if)
        changed([&](Program& program) { inline_arm(program, position, first_arm); });
    }
    if (instruction.kind != Kind::begin_loop) return;
    changed([&](Program& program) { inline_body(program, position); });
    for (const int trips : {2, instruction.max_trips / 2, instruction.max_trips - 1}) {
      changed([&](Program& program) {
        program.code[position].max_trips = program.code[program.end_of_block(position)].max_trips =
            std::max(trips, 1);
      });
    }
  }

  /// The operands of a call, and so on down, that have this width.
  void collect_below(const Operand& value, int width, Operands& found, std::set<std::uint32_t>& seen) const {
    if (program_.op_of(value) == nullptr || !seen.insert(value.index).second) return;
    const Instruction& call = program_.code[value.index];
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      if (!call.is_immediate(i) && call.operand_type(i).width == width) found.push_back(call.operands[i]);
      collect_below(call.operands[i], width, found, seen);
    }
  }

  /// In its place: an input or a constant with its value, or one of its own operands.
  void offer_for_operand(std::size_t position, std::size_t i) {
    const Operand& old = program_.code[position].operands[i];
    const int width = program_.code[position].operand_type(i).width;
    Operands values{input_for(old)};
    if (old.is_result()) values.push_back(Operand::of_constant({value_of(old)}));
    std::set<std::uint32_t> seen;
    collect_below(old, width, values, seen);
    for (const Operand& value : values) {
      changed([&](Program& program) { program.code[position].operands[i] = value; });
      changed([&](Program& program) {
        // Equal constants of other widths stay.
        for (Instruction& each : program.code) {
          for (std::size_t k = 0; k < each.operands.size(); ++k) {
            if (each.operands[k] == old && !each.is_immediate(k) && each.operand_type(k).width == width)
              each.operands[k] = value;
          }
        }
      });
    }
  }

  template <class Change>
  void changed(const Change& change) {
    Program program = program_;
    change(program);
    offer(std::move(program), surroundings_);
  }

  void offer(Program program, Surroundings surroundings) {
    bool uses_lost_result = false;
    program.for_each_operand([&](const Operand& each) {
      uses_lost_result =
          uses_lost_result || (each.is_result() && each.result >= program.code[each.index].results().size());
    });
    if (uses_lost_result) return;
    normalise(program);
    std::vector<Bits> hint;
    for (const std::size_t input : renumber_inputs(program)) hint.push_back(inputs_[input]);
    try {
      Kernel kernel(std::move(program), surroundings);
      if (size_of(kernel) < size_ && seen_.insert(kernel.text()).second)
        found_.push_back({std::move(kernel), std::move(hint)});
    } catch (const UserError&) {
      // The step has left no op or no result, or none that suits the surroundings.
      return;
    }
  }

  const Program& program_;
  Surroundings surroundings_;
  /// The values of the program's inputs, and then of those that steps add.
  std::vector<Bits> inputs_;
  /// The values of all results, and where each instruction's begin.
  std::vector<Bits> results_;
  std::vector<std::size_t> first_results_;
  KernelSize size_;
  std::set<std::string> seen_;
  std::vector<Candidate> found_;
};

std::vector<Candidate> parts_of(const Candidate& whole) {
  std::vector<Candidate> parts;
  auto next = whole.hint.begin();
  for (std::size_t p = 0; p < whole.kernel.program_count(); ++p) {
    Candidate& part = parts.emplace_back(Candidate{whole.kernel.part(p)});
    if (whole.hint.empty()) continue;
    part.hint.assign(next, next + std::ssize(part.kernel.inputs()));
    next += std::ssize(part.hint);
  }
  return parts;
}

Candidate packed(const std::vector<Candidate>& parts, std::optional<std::size_t> focus, bool has_hint) {
  std::vector<const Kernel*> kernels;
  std::vector<Bits> hint;
  for (const Candidate& part : parts) {
    kernels.push_back(&part.kernel);
    if (has_hint) std::ranges::copy(part.hint, std::back_inserter(hint));
  }
  return {Kernel::packed(kernels), hint, focus};
}

/// Without a run of its programs, the longest runs first.
std::vector<Candidate> with_fewer_programs(const Candidate& whole) {
  const std::vector<Candidate> parts = parts_of(whole);
  std::vector<Candidate> found;
  for (std::size_t length = std::bit_ceil(parts.size()) / 2; length > 0; length /= 2) {
    for (std::size_t first = 0; first < parts.size(); first += length) {
      const std::size_t end = std::min(first + length, parts.size());
      if ((whole.focus >= first && whole.focus < end) || (length > 1 && end - first <= length / 2)) continue;
      std::vector<Candidate> rest = parts;
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(first),
                 rest.begin() + static_cast<std::ptrdiff_t>(end));
      found.push_back(packed(rest,
                             whole.focus >= end ? std::optional(*whole.focus - (end - first)) : whole.focus,
                             !whole.hint.empty()));
    }
  }
  return found;
}

}  // namespace

std::size_t call_count(const Kernel& kernel) {
  std::size_t count = 0;
  for (std::size_t p = 0; p < kernel.program_count(); ++p)
    count += std::ranges::count_if(kernel.program(p).code, &Instruction::is_call);
  return count;
}

KernelSize size_of(const Kernel& kernel) {
  KernelSize size{0, kernel.surroundings().are_plain() && !kernel.has_parameters() ? 0U : 1U, 0, 0};
  for (std::size_t p = 0; p < kernel.program_count(); ++p) {
    const Program& program = kernel.program(p);
    size[0] += program.code.size() + (program.ends_in_call() ? 0 : program.outputs.size());
    std::set<std::uint32_t> used;
    for (const Instruction& instruction : program.code) {
      for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
        const Operand& operand = instruction.operands[i];
        if (!instruction.is_immediate(i) && !(operand.is_result() && used.insert(operand.index).second))
          ++size[2];
      }
      size[3] += instruction.is_call() ? instruction.op->id.size() : instruction.max_trips;
    }
    size[2] += program.outputs.size() - program.inputs.size();
  }
  return size;
}

std::vector<Candidate> pieces_of(const Candidate& candidate) {
  return candidate.kernel.is_packed() ? with_fewer_programs(candidate) : Steps(candidate).take_pieces();
}

std::vector<Candidate> smaller_than(const Candidate& candidate, const OpSampler& sampler) {
  if (!candidate.kernel.is_packed()) return Steps(candidate).take_all(sampler);
  std::vector<Candidate> parts = parts_of(candidate);
  std::vector<Candidate> found = with_fewer_programs(candidate);
  for (Candidate& part : parts) {
    const Candidate whole = part;
    for (Candidate& step : Steps(whole).take_all(sampler)) {
      part = std::move(step);
      found.push_back(packed(parts, candidate.focus, !candidate.hint.empty()));
    }
    part = whole;
  }
  return smallest_first(std::move(found));
}

}  // namespace intrincheck
