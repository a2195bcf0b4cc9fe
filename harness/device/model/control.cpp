// The model's control flow: launches, branches and calls.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "harness/device/device.hpp"
#include "harness/device/model/machine.hpp"
#include "harness/support/text.hpp"

namespace intrincheck::model {
namespace {

using ptx::Instruction;
using ptx::Operand;

/// Far more than any kernel of the suite takes, and few enough to end an endless loop in seconds.
constexpr std::uint64_t step_limit = 1'000'000;
constexpr std::uint64_t thread_step_limit = 500'000'000;

}  // namespace

Machine::Machine(const ptx::Module& module, InstructionSet& instructions, std::size_t threads,
                 std::size_t block_size)
    : module_(module),
      instructions_(instructions),
      thread_count_(threads),
      block_size_(block_size),
      memory_(threads),
      carry_(threads, 0) {}

Bits Machine::address_of(const std::string& name) {
  if (const auto found = globals_.find(name); found != globals_.end()) return found->second;
  const auto variable = std::ranges::find(module_.variables, name, &ptx::Variable::name);
  if (variable == module_.variables.end()) throw CannotRun("the model does not know " + printable(name));
  if (variable->space == ptx::Space::shared) throw CannotRun("the model has no shared memory");
  return globals_[name] = memory_.allocate(*variable);
}

Machine::Frame& Machine::frame_of(const ptx::Function& function) {
  const auto [entry, is_new] = frames_.try_emplace(&function, Frame{&function});
  Frame& frame = entry->second;
  if (!is_new) return frame;
  for (ptx::Variable variable : function.variables) {
    if (variable.space == ptx::Space::shared) throw CannotRun("the model has no shared memory");
    // All threads of a kernel see the same parameters.
    if (function.is_kernel && frame.values.size() < function.parameter_count)
      variable.space = ptx::Space::constant;
    frame.values.push_back(variable.space == ptx::Space::reg ? Column{} : Column{memory_.allocate(variable)});
  }
  for (std::size_t i = 0; i < function.body.size(); ++i) {
    if (function.body[i].opcode.empty()) frame.labels[function.body[i].operands.front().text] = i;
  }
  return frame;
}

void Machine::launch(const ptx::Function& kernel, std::span<const std::string> arguments) {
  if (!kernel.is_kernel || kernel.result_count != 0 || kernel.parameter_count != arguments.size()) {
    throw KernelFault(printable(kernel.name) + " is not a kernel with " +
                      counted(arguments.size(), "parameter"));
  }
  steps_ = 0;
  Frame& frame = frame_of(kernel);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (kernel.variables[i].bytes() != arguments[i].size())
      throw KernelFault("a parameter of " + printable(kernel.name) + " has the wrong size");
    std::memcpy(memory_.start_of(frame.values[i].front(), 0), arguments[i].data(), arguments[i].size());
  }
  Threads all(thread_count_);
  std::iota(all.begin(), all.end(), Thread{0});
  run(frame, std::move(all));
}

// The threads furthest behind always go first, so those that a branch parted meet again.
void Machine::run(Frame& frame, Threads threads) {
  if (std::exchange(frame.is_running, true)) throw CannotRun("the model does not do recursion");
  const std::vector<Instruction>& body = frame.function->body;
  std::map<std::size_t, Threads> waiting;
  const auto send = [&](std::size_t position, Threads sent) {
    if (sent.empty() || position >= body.size()) return;
    Threads& there = waiting[position];
    if (there.empty()) {
      there = std::move(sent);
      return;
    }
    const auto middle = there.insert(there.end(), sent.begin(), sent.end());
    std::ranges::inplace_merge(there, middle);
  };
  send(0, std::move(threads));

  while (!waiting.empty()) {
    auto node = waiting.extract(waiting.begin());
    const Instruction& instruction = body[node.key()];
    Threads active = std::move(node.mapped());
    steps_ += std::max(active.size(), thread_step_limit / step_limit);
    if (steps_ > thread_step_limit)
      throw KernelFault("the kernel did not finish in the model's limit of steps");

    if (instruction.guard.kind != Operand::Kind::sink) {
      const Column holds = read(frame, instruction.guard, active);
      std::array<Threads, 2> parted;
      for (std::size_t i = 0; i < active.size(); ++i) parted.at(holds[i] & 1U).push_back(active[i]);
      send(node.key() + 1, std::move(parted[0]));
      active = std::move(parted[1]);
    }
    const std::string_view stem = instruction.stem();
    if (active.empty() || stem == "ret" || (stem == "exit" && frame.function->is_kernel)) continue;
    if (stem == "bra") {
      const auto label = instruction.operands.size() == 1 ? frame.labels.find(instruction.operands[0].text)
                                                          : frame.labels.end();
      if (label == frame.labels.end()) throw CannotRun("a branch has no label to go to");
      send(label->second, std::move(active));
    } else {
      if (!stem.empty()) execute(frame, instruction, active);
      send(node.key() + 1, std::move(active));
    }
  }
  frame.is_running = false;
}

void Machine::execute(Frame& frame, const Instruction& instruction, const Threads& threads) {
  const std::string_view stem = instruction.stem();
  if (stem == "trap") throw KernelFault("the kernel failed: it reached a trap");
  if (instruction.operands.empty())
    throw CannotRun("the model does not know " + printable(instruction.opcode));
  if (stem == "call") {
    call(frame, instruction, threads);
  } else if (stem == "mov" || stem == "cvta") {
    move(frame, instruction, threads);
  } else if (stem == "ld" || stem == "ldu" || stem == "st") {
    access(frame, instruction, threads);
  } else {
    compute(frame, instruction, threads);
  }
}

void Machine::pass(Frame& from, const Operand& source, Frame& to, const Operand& destination,
                   const Threads& threads) {
  const auto size_in_memory = [](const Frame& frame, const Operand& operand) -> std::size_t {
    if (operand.kind != Operand::Kind::variable) return 0;
    const ptx::Variable& variable = frame.function->variables[operand.value];
    return variable.space == ptx::Space::reg ? 0 : variable.bytes();
  };
  const std::size_t bytes = size_in_memory(from, source);
  if (bytes != size_in_memory(to, destination))
    throw CannotRun("a call's argument does not match its parameter");
  if (bytes == 0) {
    write(to, destination, threads, read(from, source, threads));
    return;
  }
  for (const Thread thread : threads) {
    std::memmove(memory_.start_of(to.values[destination.value].front(), thread),
                 memory_.start_of(from.values[source.value].front(), thread), bytes);
  }
}

void Machine::call(Frame& frame, const Instruction& instruction, const Threads& threads) {
  const auto name = std::ranges::find(instruction.operands, Operand::Kind::symbol, &Operand::kind);
  const ptx::Function* function = name == instruction.operands.end() ? nullptr : module_.find(name->text);
  if (function == nullptr) {
    throw CannotRun("the model cannot call " +
                    (name == instruction.operands.end() ? "through a pointer" : printable(name->text)));
  }
  const std::vector<Operand> none;
  const std::vector<Operand>& results =
      name == instruction.operands.begin() ? none : instruction.operands.front().parts;
  const std::vector<Operand>& arguments = name + 1 == instruction.operands.end() ? none : (name + 1)->parts;
  if (results.size() != function->result_count || arguments.size() != function->parameter_count) {
    throw CannotRun("a call of " + printable(name->text) + " does not match its declaration");
  }
  Frame& callee = frame_of(*function);
  for (std::size_t i = 0; i < arguments.size(); ++i)
    pass(frame, arguments[i], callee, {Operand::Kind::variable, results.size() + i}, threads);
  run(callee, threads);
  for (std::size_t i = 0; i < results.size(); ++i)
    pass(callee, {Operand::Kind::variable, i}, frame, results[i], threads);
}

}  // namespace intrincheck::model
