// Runs one launch. All threads that stand at one instruction execute it at once, whatever their warp, and
// each keeps the mask of the lanes that a GPU would execute it with.
#pragma once

#include <map>

#include "harness/device/machine/memory.hpp"

namespace intrincheck::machine {

/// In ascending order.
using Threads = std::vector<Thread>;
using LaneMask = std::uint32_t;

class Machine {
 public:
  Machine(const Kernel& kernel, Grid grid, UnsetValues& unset);

  Memory& memory() { return memory_; }

  /// Throws KernelFault where a GPU would fault or hang, and CannotRun for what the translator did not know.
  void run();

  /// For each instruction, whether any thread has executed it.
  const std::vector<bool>& executed() const { return executed_; }

 private:
  void step(std::size_t position, Threads threads);
  void send(std::map<std::size_t, Threads>& to, std::size_t position, Threads threads) const;
  void branch(const Branch& branch, std::size_t position, Threads threads, Threads others);
  void exit(const Exit& exit, std::size_t position, const Threads& threads);
  void set_together(const Threads& threads);
  bool release(bool across_instructions);
  Threads ready_among(std::size_t position, const Threads& threads, const std::vector<LaneMask>& arrived);

  void execute(const Compute& compute, const Threads& threads);
  void execute(const Move& move, const Threads& threads);
  void execute(const ReadSpecial& read, const Threads& threads);
  void execute(const Load& load, const Threads& threads);
  void execute(const Store& store, const Threads& threads);
  void execute(const Atomic& atomic, const Threads& threads);
  void execute(const Exchange& exchange, const Threads& threads);
  void execute(const Ballot& ballot, const Threads& threads);
  void execute(const Reduce& reduce, const Threads& threads);
  void execute(const Withdraw& withdraw, const Threads& threads);

  /// A register's value in every thread. Unless it is to be overwritten, what nothing has set is noise.
  Column& column(Register held_in, bool is_overwritten = false);
  /// A value for each of the threads, valid until the end of the operation.
  const Bits* read(const Source& source, const Threads& threads);
  void write(Register to, const Threads& threads, const Bits* values);
  Bits* temporary();
  const Bits* addresses(const Address& address, const Threads& threads);

  std::size_t warp_of(Thread thread) const { return thread >> lane_bits_; }
  Thread lane_of(Thread thread) const { return thread & ((Thread{1} << lane_bits_) - 1); }
  /// For each warp, the mask of its lanes among the threads.
  std::vector<LaneMask> masks_of(const Threads& threads) const;

  const Kernel& kernel_;
  Grid grid_;
  int lane_bits_;
  UnsetValues& unset_;
  Memory memory_;
  std::vector<Column> registers_;
  Columns temporaries_;
  std::size_t temporaries_used_ = 0;

  /// By the instruction that they are to run, and by the one that they wait at.
  std::map<std::size_t, Threads> runnable_;
  std::map<std::size_t, Threads> waiting_;
  /// By warp, and by thread. The second may still hold lanes that have exited.
  std::vector<LaneMask> live_;
  std::vector<LaneMask> together_;
  std::vector<bool> executed_;
  std::uint64_t steps_ = 0;
};

}  // namespace intrincheck::machine
