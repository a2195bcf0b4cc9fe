#include "harness/op/program.hpp"

#include <algorithm>

#include "harness/op/contract.hpp"
#include "harness/support/error.hpp"

namespace intrincheck {
namespace {

Term joined_words(const Terms& words) {
  Term value = 0;
  for (std::size_t i = 0; i < words.size(); ++i) value = value | (words[i] << (64 * i));
  return value;
}

bool fits(const std::vector<Bits>& constant, Type type) {
  if (constant.size() > static_cast<std::size_t>(type.words())) return false;
  return type.width >= 64 || constant.front() <= type.mask();
}

void collect_inputs(const Expression& call, std::vector<Type>& inputs) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Expression& argument = call.arguments[i];
    const Type wanted = call.op->operands.at(i);
    bool suits = true;
    if (argument.is_call()) {
      collect_inputs(argument, inputs);
      suits = argument.op->results.front().width == wanted.width && argument.op->path == call.op->path;
    } else if (argument.is_input()) {
      inputs.resize(std::max<std::size_t>(inputs.size(), argument.input + 1));
      if (inputs[argument.input].width == 0) inputs[argument.input] = wanted;
      suits = inputs[argument.input].width == wanted.width;
    } else {
      suits = fits(argument.constant, wanted);
    }
    if (!suits)
      throw UserError(text_of(argument) + " does not fit the " + name_of(wanted) + " operand of " +
                      call.op->id);
  }
}

void collect_ops(const Expression& expression, std::vector<const Op*>& ops) {
  for (const Expression& argument : expression.arguments) collect_ops(argument, ops);
  if (expression.is_call() && std::ranges::find(ops, expression.op) == ops.end())
    ops.push_back(expression.op);
}

Outcome cut(const Outcome& outcome, int position, int width) {
  const auto part = [=](const Term& bits) { return width <= 128 ? field(bits, position, width) : bits; };
  Outcome result = transform(outcome, part);
  result.open = part(outcome.open);
  return result;
}

/// Where the documents leave a choice and a toolchain's traced result is among them, that is the observed
/// one.
Outcome preferring(Type type, const Outcome& outcome, const Term& traced) {
  if (is_exact(outcome).is(1)) return outcome;
  const Term value = select(allows(type, outcome, traced), traced, outcome.value);
  return {value, select(value == outcome.other, outcome.value, outcome.other), outcome.open};
}

}  // namespace

Outcomes outcomes_of(const Expression& expression, const Terms& inputs) {
  if (expression.is_input()) return {inputs.at(expression.input)};
  if (!expression.is_call()) return {joined_words({expression.constant.begin(), expression.constant.end()})};

  const Op& op = *expression.op;
  Terms operands;
  Term loose = 0;
  for (std::size_t i = 0; i < expression.arguments.size(); ++i) {
    const Outcome argument =
        cut(outcomes_of(expression.arguments[i], inputs).front(), 0, op.operands.at(i).width);
    operands.push_back(argument.value);
    loose = loose | !is_exact(argument);
  }
  Outcomes outcomes = op.meaning(operands);
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const Type type = op.results.at(i);
    outcomes[i] = cut(outcomes[i], 0, type.width);
    if (op.traced && type.width <= 64)
      outcomes[i] = preferring(type, outcomes[i], field(op.traced(operands).at(i).value, 0, type.width));
    outcomes[i] = cut(unspecified_if(loose, outcomes[i]), 0, type.width);
  }
  return outcomes;
}

std::optional<Outcomes> traced_outcomes_of(const Expression& expression, const Terms& inputs) {
  if (!expression.is_call()) return std::nullopt;
  const Op& op = *expression.op;
  bool departs = static_cast<bool>(op.traced);
  Terms operands;
  for (const Expression& argument : expression.arguments) {
    const std::optional<Outcomes> traced = traced_outcomes_of(argument, inputs);
    departs = departs || traced;
    operands.push_back(cut(traced ? traced->front() : outcomes_of(argument, inputs).front(), 0,
                           op.operands.at(operands.size()).width)
                           .value);
  }
  if (!departs) return std::nullopt;
  return (op.traced ? op.traced : op.meaning)(operands);
}

Program::Program(Expression root, Surroundings surroundings)
    : root_(std::move(root)), surroundings_(surroundings) {
  if (!root_.is_call()) throw UserError("a program needs an op");
  collect_inputs(root_, inputs_);
  if (std::ranges::any_of(inputs_, [](Type type) { return type.width == 0; })) {
    throw UserError("the inputs of " + text_of(root_) + " must be a, b, c and so on, without a gap");
  }
  const bool stands_alone =
      op().chaining == Chaining::never && surroundings_ != Surroundings{.drain = Drain::located};
  if (!surroundings_.are_plain() && (stands_alone || !surroundings_.suit(inputs_, results().front())))
    throw UserError("the operands or the result of " + text_of(root_) + " do not suit " +
                    surroundings_.suffix());
}

Program Program::under(const FloatFlags& flags) const {
  const bool is_default = flags == FloatFlags{} || !heeds_flags(op());
  if (is_default && op().declared == nullptr) return *this;
  Program copy = *this;
  const auto adapted = std::make_shared<std::deque<Op>>();
  const auto rebind = [&](const auto& self, Expression& expression) -> void {
    if (!expression.is_call()) return;
    const Op* const declared = expression.op->declared != nullptr ? expression.op->declared : expression.op;
    const auto made = std::ranges::find(*adapted, declared, &Op::declared);
    if (is_default) {
      expression.op = declared;
    } else {
      expression.op = made != adapted->end()
                          ? &*made
                          : &adapted->emplace_back(intrincheck::under(*declared, flags, is_plain()));
    }
    for (Expression& argument : expression.arguments) self(self, argument);
  };
  rebind(rebind, copy.root_);
  copy.adapted_ = adapted;
  return copy;
}

std::vector<const Op*> Program::ops() const {
  std::vector<const Op*> ops;
  collect_ops(root_, ops);
  return ops;
}

Targets Program::targets() const {
  Targets common;
  for (const Op* each : ops()) {
    common = {std::max(common.first, each->targets.first), std::min(common.last, each->targets.last),
              std::max(common.features, each->targets.features)};
  }
  return common;
}

bool Program::is_plain() const {
  int next = 0;
  for (std::size_t i = 0; i < root_.arguments.size(); ++i) {
    if (std::cmp_not_equal(i, op().immediate) && root_.arguments[i].input != next++) return false;
  }
  return surroundings_.are_plain();
}

std::string Program::name() const { return is_plain() && op().immediate < 0 ? op().id : text(); }

const Approximation* Program::approximation() const {
  return op().approximation && root_ == plain_program(op()).root() ? op().approximation.get() : nullptr;
}

std::optional<Interval> Program::interval(const Terms& inputs) const {
  return op().interval && root_ == plain_program(op()).root() ? std::optional(op().interval(inputs))
                                                              : std::nullopt;
}

bool Program::has_sweep() const {
  return is_plain() && path() != Path::ir && op().threads == 1 && !inputs_.empty() &&
         input_words() == inputs_.size() && result_words().size() == results().size();
}

InputSpec Program::spec() const {
  InputSpec spec{inputs_};
  for (Type& type : spec.operands) {
    // The generators work a word at a time.
    if (type.format.width > 64)
      type = {unsigned_format(64), static_cast<std::uint8_t>(type.words()), type.width};
  }
  if (!is_plain()) return spec;
  spec.shape = op().shape;
  if (spec.shape == Shape::conversion)
    spec.target = op().target.width != 0 ? op().target : results().front().format;
  return spec;
}

Terms Program::input_terms() const {
  Terms terms;
  int column = 0;
  for (const Type type : inputs_) {
    Terms words;
    for (int word = 0; word < type.words(); ++word) words.push_back(Term::input(column++, type.word().width));
    terms.push_back(joined_words(words));
  }
  return terms;
}

std::size_t Program::input_words() const {
  std::size_t count = 0;
  for (const Type type : inputs_) count += type.words();
  return count;
}

std::vector<Type> Program::result_words() const {
  std::vector<Type> words;
  for (const Type type : results()) words.insert(words.end(), type.words(), type.word());
  return words;
}

Outcomes Program::in_words(const Outcomes& outcomes) const {
  // In IR, one poison lane makes poison of an integer that holds it.
  const bool joins_lanes = path() == Path::ir && surroundings_.takes_bits();
  const Term is_poison = joins_lanes ? outcomes.front().open != 0 : Term(0);
  Outcomes words;
  for (std::size_t i = 0; i < results().size(); ++i) {
    const Type type = results()[i];
    const Outcome outcome = joins_lanes ? unspecified_if(is_poison, outcomes.at(i)) : outcomes.at(i);
    for (int word = 0; word < type.words(); ++word)
      words.push_back(cut(outcome, 64 * word, type.word().width));
  }
  return words;
}

Program plain_program(const Op& op) {
  std::vector<Expression> arguments;
  arguments.reserve(op.operands.size());
  for (std::size_t i = 0; i < op.operands.size(); ++i)
    arguments.push_back(Expression::of_input(static_cast<int>(i)));
  return Program(Expression::call(op, std::move(arguments)));
}

std::vector<Program> programs_for(const Op& op) {
  if (op.immediate < 0) return {plain_program(op)};
  Expression call = plain_program(op).root();
  call.arguments.insert(call.arguments.begin() + op.immediate, Expression{});
  call.arguments.pop_back();
  std::vector<Program> programs;
  for (Bits value = 0; value <= op.operands[op.immediate].mask(); ++value) {
    call.arguments[op.immediate] = Expression::of_constant({value});
    programs.emplace_back(call);
  }
  return programs;
}

}  // namespace intrincheck
