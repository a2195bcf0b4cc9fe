// Launches on the machine, by the convention of docs/kernels.md.
#pragma once

#include "harness/device/device.hpp"
#include "harness/device/machine/code.hpp"

namespace intrincheck::machine {

class TranslatedModule : public Module {
 public:
  Column launch(const Launch& launch) final;
  std::optional<UnsetResults> unset_results(const Launch& launch) final;

 private:
  /// The nth kernel, which must live as long as the module. Throws KernelFault or CannotRun.
  virtual const Kernel& kernel(std::size_t position) = 0;

  /// Told after each launch which instructions ran.
  virtual void note_executed(std::size_t /*position*/, const std::vector<bool>& /*executed*/) {}
};

}  // namespace intrincheck::machine
