// Runs one launch: all threads together, an instruction at a time.
#pragma once

#include <span>

#include "harness/device/model/instructions.hpp"
#include "harness/device/model/memory.hpp"

namespace intrincheck::model {

using Threads = std::vector<Thread>;

/// Throws KernelFault where a GPU would fault, and CannotRun for what the model does not know.
class Machine {
 public:
  Machine(const ptx::Module& module, InstructionSet& instructions, std::size_t threads,
          std::size_t block_size);

  Memory& memory() { return memory_; }
  /// The address of a variable of the module.
  Bits address_of(const std::string& name);
  /// Each argument is the bytes of one parameter.
  void launch(const ptx::Function& kernel, std::span<const std::string> arguments);

 private:
  struct Frame {
    const ptx::Function* function;
    /// By variable: a register's value in each thread, or the address of anything else.
    Columns values;
    std::map<std::string_view, std::size_t> labels;
    bool is_running = false;
  };

  Frame& frame_of(const ptx::Function& function);
  void run(Frame& frame, Threads threads);
  void execute(Frame& frame, const ptx::Instruction& instruction, const Threads& threads);
  void call(Frame& frame, const ptx::Instruction& instruction, const Threads& threads);
  void pass(Frame& from, const ptx::Operand& source, Frame& to, const ptx::Operand& destination,
            const Threads& threads);
  void move(Frame& frame, const ptx::Instruction& instruction, const Threads& threads);
  void access(Frame& frame, const ptx::Instruction& instruction, const Threads& threads);
  void compute(Frame& frame, const ptx::Instruction& instruction, const Threads& threads);

  /// An operand's value in each of the threads. `format` is what a literal is read as.
  Column read(Frame& frame, const ptx::Operand& operand, const Threads& threads, Format format = {});
  Column read_symbol(const std::string& name, const Threads& threads);
  /// Extends a value of `format` to the register's width.
  void write(Frame& frame, const ptx::Operand& operand, const Threads& threads, const Column& values,
             Format format = {}) const;

  const ptx::Module& module_;
  InstructionSet& instructions_;
  std::size_t thread_count_;
  std::size_t block_size_;
  Memory memory_;
  std::map<std::string, Bits> globals_;
  std::map<const ptx::Function*, Frame> frames_;
  Column carry_;
  std::uint64_t steps_ = 0;
};

}  // namespace intrincheck::model
