// Translates one PTX kernel, with the functions that it calls, for the machine.
#pragma once

#include <deque>

#include "harness/device/machine/code.hpp"
#include "harness/device/ptx/instructions.hpp"
#include "harness/op/form.hpp"
#include "harness/ptx/syntax.hpp"

namespace intrincheck::ptx {

/// An instruction that it does not know stops only a launch that reaches it.
class Translator {
 public:
  Translator(const Module& module, const Function& kernel, InstructionSet& instructions);
  Translator(const Translator&) = delete;
  Translator& operator=(const Translator&) = delete;

  const machine::Kernel& kernel() const { return kernel_; }

 private:
  using Register = machine::Register;
  using Source = machine::Source;

  /// There is no recursion, so each function's variables have one place.
  struct Frame {
    const Function* function = nullptr;
    /// By variable: its register, or its address.
    std::vector<Source> places;
    Register return_address{};
    std::size_t start = 0;
    std::vector<const Frame*> callees;
  };

  // Control flow.
  Frame& frame_of(const Function& function);
  void translate_function(Frame& frame);
  void translate(const Instruction& instruction);
  void call(const Instruction& instruction);
  void pass(const Frame& from, const Operand& source, const Frame& to, const Operand& destination);
  void leave(bool is_exit);
  void emit(machine::Operation operation);
  /// Goes on in a new instruction with the same guard.
  void start_instruction();

  // Operands.
  Register new_register(std::string name = "a temporary");
  Bits allocate(const Variable& variable, machine::Region::Owner owner);
  Source read(const Operand& operand, Format format = {});
  Source read_symbol(const std::string& name);
  Register destination(const Operand& operand) const;
  int bits_of(const Operand& operand) const;
  machine::Address address_of(const Form& form, const Operand& operand);
  /// Emits a formula of the inputs, which `make` gets as terms of `width` bits.
  void compute(const std::string& name, std::vector<Source> inputs, int width, std::vector<Register> outputs,
               const std::function<Terms(const Terms&)>& make);

  // Data flow.
  void move(const Instruction& instruction);
  void convert_address(const Instruction& instruction);
  void access(const Instruction& instruction);
  void arithmetic(const Instruction& instruction);
  void atomic(const Instruction& instruction);
  void collective(const Instruction& instruction);

  [[noreturn]] static void unknown(const Instruction& instruction);

  const Module& module_;
  InstructionSet& instructions_;
  machine::Kernel kernel_;
  std::deque<machine::Instruction> code_;
  std::deque<std::string> initial_bytes_;
  std::vector<std::string> register_names_{"nothing"};
  std::deque<Frame> frames_;
  Frame* frame_ = nullptr;
  std::map<std::string, Bits> globals_;
  Register carry_;
  /// The branches whose targets are yet to be placed, by their instructions.
  std::vector<std::pair<std::size_t, std::string>> jumps_;
  std::vector<std::pair<std::size_t, const Frame*>> calls_;
};

/// The registers of a list, or the one operand.
std::span<const Operand> parts_of(const Operand& operand);

}  // namespace intrincheck::ptx
