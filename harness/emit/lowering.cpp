#include "harness/emit/lowering.hpp"

#include <set>

namespace intrincheck {
namespace {

using Kind = Instruction::Kind;

class Lowering {
 public:
  Lowering(const Program& program, const Values& inputs, Printer& printer)
      : program_(program), inputs_(inputs), printer_(printer) {
    values_.reserve(program.code.size());
  }

  Values run() {
    clear_memory();
    for (const Instruction& instruction : program_.code) values_.push_back(lowered(instruction));
    Values results;
    for (const Operand& output : program_.outputs) results.push_back(value_of(output));
    return results;
  }

 private:
  const Value& value_of(const Operand& operand) const {
    return operand.is_input() ? inputs_.at(operand.index) : values_[operand.index].at(operand.result);
  }

  Values operands_of(const Instruction& instruction) {
    Values operands;
    for (const Operand& operand : instruction.operands) {
      const Type type = instruction.operand_type(operands.size());
      operands.push_back(operand.is_constant() ? printer_.constant(type, operand.words,
                                                                   instruction.is_immediate(operands.size()))
                                               : printer_.reinterpreted(value_of(operand), type));
    }
    return operands;
  }

  void clear_memory() {
    std::set<Space> spaces;
    for (const Instruction& each : program_.code) {
      if (each.kind == Kind::load || each.kind == Kind::store) spaces.insert(each.space);
    }
    for (const Space space : spaces) {
      for (Bits offset = 0; offset < scratch_bytes; offset += sizeof(Bits)) {
        const Access access{space, printer_.constant(scalar(u32), {offset}, false),
                            scalar(unsigned_format(64))};
        printer_.store(access, printer_.constant(access.type, {0}, false));
      }
    }
  }

  void declare_variables(const std::vector<Type>& types) {
    Values& variables = variables_.emplace_back();
    for (const Type type : types) variables.push_back(printer_.variable(type));
  }

  void assign_variables(const Values& values) {
    for (std::size_t i = 0; i < variables_.back().size(); ++i)
      printer_.assign(variables_.back()[i], values[i]);
  }

  Values read_variables() {
    Values values;
    for (const Value& variable : variables_.back()) values.push_back(printer_.read(variable));
    return values;
  }

  Values leave_block() {
    Values values = read_variables();
    variables_.pop_back();
    return values;
  }

  Values lowered(const Instruction& instruction) {
    const Values operands = operands_of(instruction);
    switch (instruction.kind) {
      case Kind::call: return printer_.call(*instruction.op, operands);
      case Kind::load: return {printer_.load({instruction.space, operands[0], instruction.types.front()})};
      case Kind::store:
        printer_.store({instruction.space, operands[0], instruction.types.front()}, operands[1]);
        return {};
      case Kind::begin_if:
        declare_variables(program_.code[program_.end_of_block(values_.size())].types);
        printer_.begin_if(operands.front());
        return {};
      case Kind::begin_else:
        assign_variables(operands);
        printer_.begin_else();
        return {};
      case Kind::end_if:
        assign_variables(operands);
        printer_.end_if();
        return leave_block();
      case Kind::begin_loop:
        declare_variables(instruction.types);
        assign_variables(operands);
        printer_.begin_loop();
        return read_variables();
      case Kind::end_loop:
        assign_variables(operands);
        printer_.end_loop(operands.back(), instruction.max_trips);
        return leave_block();
    }
    throw std::logic_error("an instruction has no kind");
  }

  const Program& program_;
  const Values& inputs_;
  Printer& printer_;
  std::vector<Values> values_;
  /// Of each open block.
  std::vector<Values> variables_;
};

}  // namespace

Values lower(const Program& program, const Values& inputs, Printer& printer) {
  return Lowering(program, inputs, printer).run();
}

void lower(const Kernel& kernel, Printer& printer) {
  const Surroundings surroundings = kernel.surroundings();
  for (const Space space : {Space::local, Space::shared, Space::global}) {
    if (kernel.uses(space))
      printer.declare(space, words_in(kernel.results()) + (surroundings.adds_column() ? 1 : 0));
  }
  InputPlace place;
  std::size_t column = 0;
  for (std::size_t p = 0; p < kernel.program_count(); ++p) {
    Values inputs;
    for (const Type type : kernel.program(p).inputs) {
      place.type = type;
      place.mode = kernel.is_uniform(place.number) ? InputMode::parameters : surroundings.input;
      inputs.push_back(printer.input(place));
      ++place.number;
      place.column += type.words();
    }
    for (const Value& result : lower(kernel.program(p), inputs, printer)) {
      printer.output(result, column,
                     column == 0 && !surroundings.adds_column() ? surroundings.output : OutputMode::store);
      column += result.type.words();
    }
  }
  if (surroundings.adds_column())
    printer.output(printer.extra_output(surroundings.output), column, OutputMode::store);
}

}  // namespace intrincheck
