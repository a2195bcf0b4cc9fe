#include "harness/device/machine/module.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "harness/device/machine/machine.hpp"
#include "harness/emit/source.hpp"
#include "harness/support/text.hpp"

namespace intrincheck::machine {
namespace {

void put(Memory& memory, Kernel::Field field, Thread thread, Bits value) {
  if (field.bytes > sizeof value) throw KernelFault("a parameter of the kernel has the wrong size");
  std::memcpy(memory.at(field.address, 1, thread), &value, field.bytes);
}

struct Ran {
  Column outputs;
  std::vector<bool> executed;
};

Ran run_once(const Kernel& kernel, const Launch& launch, UnsetValues& unset) {
  const bool one_by_one = launch.mode == InputMode::parameters;
  const Grid grid{launch.cases, one_by_one ? 1 : threads_per_block, one_by_one};
  const std::size_t more = launch.parameters.size();
  const std::size_t case_words = launch.inputs.size() / launch.cases;
  if (kernel.parameters.size() != 2 + more ||
      kernel.parameters[0].bytes + kernel.parameters[1].bytes != 2 * sizeof(Bits))
    throw KernelFault(kernel_name(launch.position) + " is not a kernel with " +
                      counted(2 + more, "parameter"));

  Machine machine(kernel, grid, unset);
  Memory& memory = machine.memory();
  Column outputs(launch.outputs * launch.cases, poison);
  const bool is_loaded = one_by_one ? more < case_words : launch.mode != InputMode::constant;
  const Bits in = memory.add_buffer(is_loaded ? launch.inputs : Column{});
  const Bits out = memory.add_buffer(outputs);
  if (launch.mode == InputMode::constant && !kernel.table)
    throw KernelFault("the module has no constant table");
  for (std::size_t i = 0; launch.mode == InputMode::constant && i < launch.inputs.size(); ++i)
    std::memcpy(memory.at(*kernel.table + (i * sizeof(Bits)), sizeof(Bits), 0), &launch.inputs[i],
                sizeof(Bits));
  for (Thread row = 0; row < (one_by_one ? launch.cases : 1); ++row) {
    put(memory, kernel.parameters[0], row, in + (row * case_words * sizeof(Bits)));
    put(memory, kernel.parameters[1], row, out + (row * launch.outputs * sizeof(Bits)));
    for (std::size_t k = 0; k < more; ++k)
      put(memory, kernel.parameters[2 + k], row, launch.inputs[(row * case_words) + launch.parameters[k]]);
    for (const auto& [address, which] : kernel.dimensions)
      put(memory, {address, 4}, row,
          one_by_one ? 1 : (which == Special::block_size ? grid.block_size : grid.blocks()));
  }
  machine.run();
  std::memcpy(outputs.data(), memory.at(out, 1, 0), outputs.size() * sizeof(Bits));
  return {std::move(outputs), machine.executed()};
}

/// The bits of the outputs that change with what some places hold. All do if the kernel then faults.
Column changing_bits(const Kernel& kernel, const Launch& launch, const Column& outputs,
                     const std::set<Place>& places) {
  Column bits(outputs.size());
  try {
    for (int filling = 0; filling < filling_count && !places.empty(); ++filling) {
      UnsetValues unset(places, static_cast<Filling>(filling));
      const Column others = run_once(kernel, launch, unset).outputs;
      for (std::size_t i = 0; i < bits.size(); ++i) bits[i] |= outputs[i] ^ others[i];
    }
  } catch (const KernelFault&) {
    bits.assign(bits.size(), ~Bits{0});
  }
  return bits;
}

std::string name_of(const Kernel& kernel, const Place& place) {
  if (const auto* const held_in = std::get_if<Register>(&place)) return kernel.register_name(*held_in);
  const auto* const region = std::get_if<std::size_t>(&place);
  return region != nullptr ? kernel.regions.at(*region).name : "the stack pointer";
}

}  // namespace

Column TranslatedModule::launch(const Launch& launch) {
  UnsetValues unset;
  Ran ran = run_once(kernel(launch.position), launch, unset);
  note_executed(launch.position, ran.executed);
  return std::move(ran.outputs);
}

std::optional<UnsetResults> TranslatedModule::unset_results(const Launch& launch) {
  const Kernel& code = kernel(launch.position);
  UnsetValues unset;
  const Column outputs = run_once(code, launch, unset).outputs;
  const Column none(outputs.size());
  UnsetResults found{changing_bits(code, launch, outputs, unset.used())};
  if (found.bits == none) return std::nullopt;
  for (const Place& place : unset.used()) {
    if (changing_bits(code, launch, outputs, {place}) != none) found.sources.push_back(name_of(code, place));
  }
  return found;
}

}  // namespace intrincheck::machine
