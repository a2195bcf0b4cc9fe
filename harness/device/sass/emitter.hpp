// Writes the machine's operations for one SASS instruction.
#pragma once

#include <map>

#include "harness/device/machine/code.hpp"
#include "harness/device/machine/formulas.hpp"
#include "harness/device/sass/fields.hpp"

namespace intrincheck::sass {

/// The regions of every kernel: those of the machine, then the module's variables, then the constant banks.
inline constexpr std::size_t global_region = machine::local_region + 1;
inline constexpr std::size_t bank_count = 32;
constexpr std::size_t bank_region(std::size_t bank) { return global_region + 1 + bank; }

/// A uniform register has a copy in each thread, so lanes that run apart do not see each other's.
machine::Register register_of(Operand::Kind kind, int number);
/// The low word of Rpc.
machine::Register return_address();
std::string name_of(machine::Register each);

/// Each call that names no operand takes the next one.
class Emitter : public Fields {
 public:
  using Source = machine::Source;
  using Register = machine::Register;

  Emitter(const Syntax& syntax, machine::Formulas& formulas) : Fields(syntax), formulas_(formulas) {}

  void emit(machine::Operation operation) { operations_.push_back(std::move(operation)); }
  std::vector<machine::Operation> finish() { return std::move(operations_); }

  Register temporary();
  /// One word of an operand, whatever its marks.
  Source word_of(const Operand& operand, int word);
  static Register destination_of(const Operand& operand, int word);

  /// With its ! or ~.
  Source source();
  std::vector<Source> sources(int words);
  Register destination() { return destinations(1).front(); }
  std::vector<Register> destinations(int words);
  /// `is_wide` says that a register with no suffix stands for a pair. Region 0 is generic memory.
  static machine::Address address_of(const Operand& operand, std::size_t region, bool is_wide);

  /// A formula of `count` inputs of 32 bits. Its name must tell it from every other.
  const Formula* formula(const std::string& name, std::size_t count,
                         const std::function<Terms(const Terms&)>& make);
  /// Emits one with a single output.
  void compute(const std::string& name, std::vector<Source> inputs, Register to,
               const std::function<Term(const Terms&)>& make);

 private:
  machine::Formulas& formulas_;
  std::vector<machine::Operation> operations_;
  int temporaries_ = 0;
};

/// By opcode: the instructions that do more than compute.
using Actions = std::map<std::string_view, void (*)(Emitter&)>;

Actions memory_actions();
Actions control_actions();

}  // namespace intrincheck::sass
