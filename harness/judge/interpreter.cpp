#include "harness/judge/interpreter.hpp"

#include <map>

#include "harness/judge/contraction.hpp"

namespace intrincheck {
namespace {

using Kind = Instruction::Kind;
using Values = std::vector<Known>;

Term where(const Term& condition, const Term& bits) { return select(condition, bits, 0); }

/// The same bits as another type, with any second choice as open bits.
Outcome as_bits(const Outcome& outcome) {
  const Term open =
      outcome.open | (outcome.other.same_as(outcome.value) ? Term(0) : outcome.value ^ outcome.other);
  return {outcome.value & ~open, outcome.value & ~open, open};
}

class Interpreter {
 public:
  /// With a rule, values are exact.
  Interpreter(const Program& program, const Terms& inputs, const CallRule* rule)
      : program_(program), inputs_(inputs), rule_(rule), values_(program.code.size()) {
    run_block(0, 1);
  }

  /// `are_used` counts storing a result as a use of it.
  Outcomes outputs(bool are_used) {
    Outcomes outcomes;
    for (const Operand& output : program_.outputs) {
      const Known value = value_of(output, {});
      if (are_used) note_use(value, 1);
      outcomes.push_back(value.outcome);
    }
    return outcomes;
  }

  const Term& is_undefined() const { return is_undefined_; }
  const std::vector<Values>& values() const { return values_; }

 private:
  Known value_of(const Operand& operand, Type type) const {
    if (operand.is_result()) return values_[operand.index][operand.result];
    return {{operand.is_input() ? inputs_.at(operand.index)
                                : joined_words({operand.words.begin(), operand.words.end()}),
             type}};
  }

  void note_use(const Known& value, const Term& runs) {
    if (rule_ == nullptr && has_undefined_behaviour_ && value.type.width != 0)
      is_undefined_ = is_undefined_ | (runs & has_open_lane(value));
  }

  Values operands_of(const Instruction& instruction, const Term& runs) {
    Values operands;
    operands.reserve(instruction.operands.size());
    for (const Operand& operand : instruction.operands) {
      const Type type = instruction.operand_type(operands.size());
      Known& value = operands.emplace_back(value_of(operand, type));
      note_use(value, runs);
      if (rule_ != nullptr) value.outcome = cut(value.outcome.value, 0, type.width);
      const bool is_alike = value.type.format == type.format && value.type.lanes == type.lanes;
      if (instruction.is_marker() && !is_alike) value = {{as_bits(value.outcome), type}, value.product};
    }
    return operands;
  }

  /// For a condition or an address. Nothing is known of a program that branches or accesses by an open one.
  Term exact(const Known& value, const Term& runs) {
    is_undefined_ = is_undefined_ | (runs & !is_exact(value.outcome));
    return value.outcome.value;
  }

  Values call(const Op& op, const Values& operands, const Term& runs) const {
    if (rule_ == nullptr) return allowed_results(op, operands);
    Terms exact_operands;
    for (const Known& operand : operands) exact_operands.push_back(operand.outcome.value);
    Values results;
    for (const Outcome& outcome : *rule_ ? (*rule_)(op, exact_operands, runs) : op.outcomes(exact_operands))
      results.push_back({{outcome, op.results.at(results.size())}});
    return results;
  }

  Values access(const Instruction& instruction, const Values& operands, const Term& runs) {
    const Type type = instruction.types.front();
    Outcomes& words = memory_.try_emplace(instruction.space, scratch_bytes / 8, Term(0)).first->second;
    const Term offset = exact(operands[0], runs) & offset_mask(type);
    const Term shift = (offset & 7) << 3;
    Term value = 0;
    Term open = 0;
    for (std::size_t w = 0; w < words.size(); ++w) {
      const Term is_here = (offset >> 3) == w;
      if (instruction.kind == Kind::load) {
        value = value | where(is_here, field(words[w].value >> shift, 0, type.width));
        open = open | where(is_here, field(words[w].open >> shift, 0, type.width));
        continue;
      }
      const auto merged = [&](const Term& old, const Term& bits) {
        const Term mask = where(is_here & runs, field(Term(type.mask()) << shift, 0, 64));
        return field((old & ~mask) | (field(field(bits, 0, type.width) << shift, 0, 64) & mask), 0, 64);
      };
      const Outcome stored = as_bits(operands[1].outcome);
      const Term bits = merged(words[w].value, stored.value);
      words[w] = {bits, bits, merged(words[w].open, stored.open)};
    }
    if (instruction.kind == Kind::store) {
      if (operands[1].product) stored_products_.push_back(operands[1]);
      return {};
    }
    return {{{{value, value, open}, type}, product_stored_as(value, type)}};
  }

  /// A compiler may forward a stored product to a load.
  std::optional<Product> product_stored_as(const Term& value, Type type) const {
    Known found{{value, type}};
    for (const Known& stored : stored_products_) {
      if (stored.type.width == type.width) found = select(stored.outcome.value == value, stored, found);
    }
    return found.product;
  }

  static Values chosen(const Term& condition, const Values& if_true, const Values& if_false) {
    Values values;
    for (std::size_t i = 0; i < if_false.size(); ++i)
      values.push_back(select(condition, if_true[i], if_false[i]));
    return values;
  }

  /// Each returns the position of its last marker.
  std::size_t run_if(std::size_t marker, const Term& runs) {
    const Term condition = exact(operands_of(program_.code[marker], runs).front(), runs) != 0;
    const std::size_t middle = run_block(marker + 1, runs & condition);
    const Values first = operands_of(program_.code[middle], runs & condition);
    const std::size_t end = run_block(middle + 1, runs & !condition);
    values_[end] = chosen(condition, first, operands_of(program_.code[end], runs & !condition));
    return end;
  }

  std::size_t run_loop(std::size_t marker, Term runs) {
    Values variables = operands_of(program_.code[marker], runs);
    const std::size_t end = program_.end_of_block(marker);
    for (int trip = 0; trip < program_.code[marker].max_trips; ++trip) {
      values_[marker] = variables;
      run_block(marker + 1, runs);
      const Values next = operands_of(program_.code[end], runs);
      variables = chosen(runs, next, variables);
      runs = runs & (exact(next.back(), runs) != 0);
    }
    values_[end] = std::move(variables);
    return end;
  }

  /// Returns the position of the marker that ends the block.
  std::size_t run_block(std::size_t position, const Term& runs) {
    for (; position < program_.code.size(); ++position) {
      const Instruction& instruction = program_.code[position];
      if (instruction.is_call()) {
        has_undefined_behaviour_ = instruction.op->path != Path::inline_asm;
        values_[position] = call(*instruction.op, operands_of(instruction, runs), runs);
      } else if (!instruction.is_marker()) {
        values_[position] = access(instruction, operands_of(instruction, runs), runs);
      } else if (instruction.kind == Kind::begin_if) {
        position = run_if(position, runs);
      } else if (instruction.kind == Kind::begin_loop) {
        position = run_loop(position, runs);
      } else {
        break;
      }
    }
    return position;
  }

  const Program& program_;
  const Terms& inputs_;
  const CallRule* rule_;
  std::vector<Values> values_;
  std::map<Space, Outcomes> memory_;
  Values stored_products_;
  bool has_undefined_behaviour_ = false;
  Term is_undefined_ = 0;
};

Outcomes open_if(const Term& condition, Outcomes outcomes) {
  for (Outcome& outcome : outcomes) outcome = unspecified_if(condition, outcome);
  return outcomes;
}

}  // namespace

Outcomes outcomes_of(const Program& program, const Terms& inputs) {
  Interpreter interpreter(program, inputs, nullptr);
  const Outcomes outcomes = interpreter.outputs(!program.ends_in_call());
  return open_if(interpreter.is_undefined(), outcomes);
}

Outcomes word_outcomes_of(const Kernel& kernel, const Terms& inputs) {
  if (!kernel.is_packed()) return in_words(kernel, outcomes_of(kernel.program(), inputs));
  Outcomes all;
  Term is_any_undefined = 0;
  for (std::size_t p = 0; p < kernel.program_count(); ++p) {
    const Terms own = kernel.inputs_of(p, inputs);
    Interpreter interpreter(kernel.program(p), own, nullptr);
    const Outcomes outcomes = interpreter.outputs(true);
    std::ranges::move(open_if(interpreter.is_undefined(), outcomes), std::back_inserter(all));
    if (kernel.path() != Path::inline_asm) is_any_undefined = is_any_undefined | interpreter.is_undefined();
  }
  return in_words(kernel, open_if(is_any_undefined, all));
}

Outcomes in_words(const Kernel& kernel, const Outcomes& outcomes) {
  // In IR, one poison lane makes poison of an integer that holds it.
  const bool joins_lanes = kernel.path() == Path::ir && kernel.surroundings().takes_bits();
  const Term is_poison =
      joins_lanes ? cut(outcomes.front(), 0, kernel.results().front().width).open != 0 : Term(0);
  Outcomes words;
  for (std::size_t i = 0; i < kernel.results().size(); ++i) {
    const Type type = kernel.results()[i];
    const Outcome outcome = joins_lanes ? unspecified_if(is_poison, outcomes.at(i)) : outcomes.at(i);
    for (int word = 0; word < type.words(); ++word)
      words.push_back(cut(outcome, 64 * word, type.word().width));
  }
  return words;
}

Term all_equal(const Terms& a, const Terms& b) {
  Term equal = 1;
  for (std::size_t i = 0; i < a.size(); ++i) equal = equal & (a[i] == b.at(i));
  return equal;
}

Term Trace::value_of(const Operand& operand, const Terms& inputs) const {
  if (operand.is_constant()) return joined_words({operand.words.begin(), operand.words.end()});
  return operand.is_input() ? inputs.at(operand.index) : results[operand.index][operand.result];
}

Trace trace_of(const Program& program, const Terms& inputs, const CallRule& rule) {
  Interpreter interpreter(program, inputs, &rule);
  Trace trace{interpreter.outputs(false)};
  for (const Values& values : interpreter.values()) {
    Terms& results = trace.results.emplace_back();
    for (const Known& value : values) results.push_back(value.outcome.value);
  }
  return trace;
}

}  // namespace intrincheck
