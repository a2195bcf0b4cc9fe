#include "harness/kernel/kernel.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "harness/kernel/rewrite.hpp"
#include "harness/kernel/text.hpp"
#include "harness/op/contract.hpp"
#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

bool is_one_op(const Program& program) {
  if (program.code.size() != 1 || !program.ends_in_call()) return false;
  const Instruction& call = program.code.front();
  for (std::size_t i = 0, next = 0; i < call.operands.size(); ++i) {
    if (!call.is_immediate(i) && call.operands[i] != Operand::of_input(next++)) return false;
  }
  return true;
}

bool is_one_word(Type type) { return type.words() == 1; }

/// Throws UserError for an op that cannot stand where it does.
void check_ops(const Kernel& kernel) {
  const Program& program = kernel.program();
  const Surroundings surroundings = kernel.surroundings();
  const bool is_located = surroundings == Surroundings{.output = OutputMode::located};
  for (const Instruction& instruction : program.code) {
    const Op* const op = instruction.op;
    if (op == nullptr) continue;
    if (op->path != kernel.path())
      throw UserError(
          fmt::format("{} is not on the {} path, as {} is", op->id, name_of(kernel.path()), kernel.op().id));
    if (op->takes_addresses && (!is_one_op(program) || kernel.has_parameters()))
      throw UserError(op->id + " works on the kernel's own buffers, so it must stand alone");
    if (op->chaining == Chaining::never && (!program.is_straight() || program.uniform.any()))
      throw UserError(op->id + " goes neither with control flow or memory nor with uniform inputs");
  }
  for (std::size_t k = 0; k < program.inputs.size(); ++k) {
    if (program.uniform[k] && (!is_one_word(program.inputs[k]) || surroundings.input != InputMode::loads))
      throw UserError("a uniform input has at most 64 bits, and goes with no suffix for the inputs");
  }
  const bool stands_alone = kernel.op().chaining == Chaining::never && !is_located;
  if (!surroundings.are_plain() &&
      (stands_alone || !surroundings.suit(program.inputs, program.results.front())))
    throw UserError("the operands or the result of " + printable(text_of(program)) + " do not suit " +
                    surroundings.suffix());
}

template <class Test>
bool has_instruction(const Kernel& kernel, const Test& test) {
  for (std::size_t p = 0; p < kernel.program_count(); ++p) {
    if (std::ranges::any_of(kernel.program(p).code, test)) return true;
  }
  return false;
}

}  // namespace

Kernel::Kernel(Program program, Surroundings surroundings) : surroundings_(surroundings) {
  normalise(program);
  if (std::ranges::none_of(program.code, &Instruction::is_call) || program.outputs.empty())
    throw UserError("a program needs an op and a result");
  if (program.input_count() > Program::max_inputs)
    throw UserError(fmt::format("a program has at most {} inputs", Program::max_inputs));
  check_types(program);
  const Surroundings as_parameters{InputMode::parameters, surroundings.output};
  if (program.uniform.any() && program.uniform.count() == program.inputs.size() &&
      surroundings.input == InputMode::loads && as_parameters.suit(program.inputs, program.results.front())) {
    program.uniform.reset();
    surroundings_ = as_parameters;
  }
  programs_.push_back(std::make_shared<const Program>(std::move(program)));
  describe();
  check_ops(*this);
}

void Kernel::describe() {
  const auto& code = program().code;
  op_ = std::ranges::find_if(std::views::reverse(code), std::mem_fn(&Instruction::is_call))->op;
  is_one_op_ = !is_packed_ && is_one_op(program());
}

Kernel Kernel::packed(std::span<const Kernel* const> kernels) {
  Kernel pack;
  pack.is_packed_ = true;
  for (const Kernel* each : kernels) {
    if (!each->can_pack() || each->path() != kernels.front()->path())
      throw UserError(printable(each->text()) + " cannot share a kernel with other programs");
    std::ranges::copy(each->programs_, std::back_inserter(pack.programs_));
    std::ranges::copy(each->inputs(), std::back_inserter(pack.inputs_));
    std::ranges::copy(each->results(), std::back_inserter(pack.results_));
  }
  if (pack.programs_.size() > max_programs)
    throw UserError(fmt::format("a kernel has at most {} programs", max_programs));
  pack.describe();
  return pack;
}

bool Kernel::can_pack() const {
  const auto stands_alone = [](const Instruction& each) {
    const Op* const op = each.op;
    return op != nullptr && (op->chaining == Chaining::never || op->wraps_ptx ||
                             !std::ranges::all_of(op->operands, is_one_word) ||
                             !std::ranges::all_of(op->results, is_one_word));
  };
  return surroundings_.are_plain() && !has_parameters() && !has_instruction(*this, stands_alone);
}

Kernel Kernel::under(const FloatFlags& flags) const {
  const bool is_default = flags == FloatFlags{} || !heeds_flags(op());
  if (is_default && op().declared == nullptr) return *this;
  Kernel copy = *this;
  const auto adapted = std::make_shared<std::deque<Op>>();
  for (std::shared_ptr<const Program>& shared : copy.programs_) {
    Program program = *shared;
    for (Instruction& each : program.code) {
      if (!each.is_call()) continue;
      if (each.op->declared != nullptr) each.op = each.op->declared;
      if (is_default) continue;
      const auto made = std::ranges::find(*adapted, each.op, &Op::declared);
      each.op = made != adapted->end()
                    ? &*made
                    : &adapted->emplace_back(intrincheck::under(*each.op, flags, is_plain()));
    }
    shared = std::make_shared<const Program>(std::move(program));
  }
  copy.adapted_ = adapted;
  copy.describe();
  return copy;
}

Kernel Kernel::part(std::size_t number) const {
  Kernel alone;
  alone.programs_ = {programs_.at(number)};
  alone.surroundings_ = surroundings_;
  alone.adapted_ = adapted_;
  alone.describe();
  return alone;
}

std::vector<const Op*> Kernel::ops() const {
  std::vector<const Op*> ops;
  for (const auto& each : programs_) {
    for (const Instruction& instruction : each->code) {
      if (instruction.is_call() && std::ranges::find(ops, instruction.op) == ops.end())
        ops.push_back(instruction.op);
    }
  }
  return ops;
}

Targets Kernel::targets() const {
  Targets common;
  for (const auto& each : programs_) {
    for (const Instruction& instruction : each->code) {
      const Targets own = instruction.is_call() ? instruction.op->targets : Targets{};
      common = {std::max(common.first, own.first), std::min(common.last, own.last),
                std::max(common.features, own.features)};
    }
  }
  return common;
}

bool Kernel::has_loop() const {
  return has_instruction(*this,
                         [](const Instruction& each) { return each.kind == Instruction::Kind::begin_loop; });
}

bool Kernel::uses(Space space) const {
  return has_instruction(*this, [&](const Instruction& each) {
    return !each.is_call() && !each.is_marker() && each.space == space;
  });
}

std::vector<Type> Kernel::result_words() const {
  std::vector<Type> words;
  for (const Type type : results()) words.insert(words.end(), type.words(), type.word());
  return words;
}

std::vector<Type> Kernel::output_types() const {
  std::vector<Type> types = results();
  if (surroundings_.adds_column()) types.push_back(scalar(u32));
  if (uses(Space::global)) types.push_back(intrincheck::packed(unsigned_format(64), scratch_bytes / 8));
  return types;
}

bool Kernel::is_uniform(std::size_t input) const {
  return !is_packed_ && (surroundings_.input == InputMode::parameters || program().uniform[input]);
}

bool Kernel::has_parameters() const {
  return surroundings_.input == InputMode::parameters || program().uniform.any();
}

bool Kernel::has_sweep() const {
  return is_plain() && path() != Path::ir && op().threads == 1 && !inputs().empty() &&
         input_words() == inputs().size() && words_in(results()) == results().size();
}

std::string Kernel::name() const { return is_plain() && op().immediate < 0 ? op().id : text(); }

std::string Kernel::text() const {
  std::string text;
  for (const auto& each : programs_)
    text.append(text.empty() ? "" : program_separator).append(text_of(*each));
  return text.append(is_packed_ && programs_.size() == 1 ? std::string(program_separator)
                                                         : surroundings_.suffix());
}

std::optional<Interval> Kernel::interval(const Terms& inputs) const {
  return op().interval && is_one_op_ ? std::optional(op().interval(inputs)) : std::nullopt;
}

Terms Kernel::inputs_of(std::size_t number, const Terms& all) const {
  auto first = all.begin();
  for (std::size_t p = 0; p < number; ++p) first += std::ssize(program(p).inputs);
  return {first, first + std::ssize(program(number).inputs)};
}

InputSpec Kernel::spec() const {
  InputSpec spec{inputs()};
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

Terms column_terms(std::span<const Type> types) {
  Terms terms;
  int column = 0;
  for (const Type type : types) {
    Terms words;
    for (int word = 0; word < type.words(); ++word) words.push_back(Term::input(column++, type.word().width));
    terms.push_back(joined_words(words));
  }
  return terms;
}

bool operator==(const Kernel& a, const Kernel& b) {
  return a.surroundings_ == b.surroundings_ && a.is_packed_ == b.is_packed_ &&
         std::ranges::equal(a.programs_, b.programs_, [](const auto& x, const auto& y) { return *x == *y; });
}

Kernel plain_kernel(const Op& op, Bits immediate) {
  Operands operands;
  for (std::size_t i = 0, next = 0; i < op.operands.size(); ++i)
    operands.push_back(std::cmp_equal(i, op.immediate) ? Operand::of_constant({immediate})
                                                       : Operand::of_input(next++));
  Program program;
  program.give(program.call(op, std::move(operands)));
  return Kernel(std::move(program));
}

std::vector<Kernel> kernels_for(const Op& op) {
  std::vector<Kernel> kernels;
  const Bits last = op.immediate < 0 ? 0 : op.operands[op.immediate].mask();
  for (Bits value = 0; value <= last; ++value) kernels.push_back(plain_kernel(op, value));
  return kernels;
}

Term joined_words(const Terms& words) {
  Term value = 0;
  for (std::size_t i = 0; i < words.size(); ++i) value = value | (words[i] << (64 * i));
  return value;
}

}  // namespace intrincheck
