#include "harness/device/sass/translator.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "harness/device/device.hpp"
#include "harness/support/text.hpp"

namespace intrincheck::sass {
namespace {

using Kind = Operand::Kind;

std::string key_of(const Syntax& syntax) {
  std::string key = syntax.form;
  for (const Operand& operand : syntax.operands) {
    const bool is_value =
        operand.kind <= Kind::uniform || operand.kind == Kind::immediate || operand.kind == Kind::constant;
    key += operand.is_fixed() ? '!' : ' ';
    key += static_cast<char>(
        'a' + static_cast<int>(is_value && &operand != &syntax.operands.front() ? Kind::reg : operand.kind));
    for (const std::string& mark : operand.marks) key.append(".").append(mark);
  }
  return key;
}

machine::Source source_of(Emitter& emitter, const Binding& binding) {
  const Operand& operand = emitter.operand(binding.operand);
  if (operand.kind != Kind::immediate || binding.literal == Binding::Literal::integer)
    return emitter.word_of(operand, binding.word);
  const Bits field = emitter.syntax().immediate_bits;
  if (binding.literal == Binding::Literal::field) return machine::Source::of(field);
  if (binding.literal == Binding::Literal::upper) return machine::Source::of(binding.word == 1 ? field : 0);
  if (!operand.real) Emitter::refuse();
  const Bits bits = std::isnan(*operand.real) ? field << 32U : std::bit_cast<Bits>(*operand.real);
  return machine::Source::of(bits >> (32 * binding.word));
}

}  // namespace

Translator::Translator() : meanings_(integer_meanings()), actions_(memory_actions()) {
  meanings_.merge(float_meanings());
  meanings_.merge(conversion_meanings());
  actions_.merge(control_actions());
}

const Translator::Shape& Translator::shape_of(const Syntax& syntax, void (*meaning)(Operands&)) {
  const std::string key = key_of(syntax);
  std::unique_lock lock(mutex_);
  if (const auto found = shapes_.find(key); found != shapes_.end()) return found->second;
  lock.unlock();
  Operands operands(syntax);
  meaning(operands);
  operands.require_all_read();
  Shape shape{Formula(operands.values()), operands.inputs(), operands.outputs()};
  lock.lock();
  return shapes_.emplace(key, std::move(shape)).first->second;
}

std::vector<machine::Operation> Translator::operations_of(const Syntax& syntax) {
  Emitter emitter(syntax, formulas_);
  const std::string_view opcode = emitter.opcode();
  if (const auto action = actions_.find(opcode); action != actions_.end()) {
    action->second(emitter);
    emitter.require_all_read();
    return emitter.finish();
  }
  const auto meaning = meanings_.find(opcode.substr(opcode.starts_with('U') ? 1 : 0));
  if (meaning == meanings_.end()) Emitter::refuse();
  const Shape& shape = shape_of(syntax, meaning->second);
  machine::Compute compute{&shape.formula};
  for (const Binding& input : shape.inputs) compute.inputs.push_back(source_of(emitter, input));
  for (const Binding& output : shape.outputs) {
    const Operand& to = emitter.operand(output.operand);
    if (to.kind > Kind::all_uniform_predicates) Emitter::refuse();
    // Of two results for one predicate, an H100 keeps the first.
    const machine::Register held_in = Emitter::destination_of(to, output.word);
    compute.outputs.push_back(std::ranges::count(compute.outputs, held_in) > 0 ? machine::Register::discard
                                                                               : held_in);
  }
  emitter.emit(std::move(compute));
  return emitter.finish();
}

machine::Instruction Translator::translate(std::string_view text, InstructionWord word, Bits address) {
  machine::Instruction instruction;
  try {
    const Syntax syntax = parse(text, word, address);
    if (syntax.guard) {
      instruction.guard_value = syntax.guard->marks.empty();
      if (!syntax.guard->is_fixed()) instruction.guard = Emitter::destination_of(*syntax.guard, 0);
      if (syntax.guard->is_fixed() && !instruction.guard_value) return instruction;
    }
    instruction.operations = operations_of(syntax);
  } catch (const KernelFault& fault) {
    instruction.operations = {machine::Fault{fault.what()}};
  } catch (const CannotRun&) {
    instruction.operations = {machine::Unknown{"the evaluator does not know " + printable(text)}};
  }
  return instruction;
}

}  // namespace intrincheck::sass
