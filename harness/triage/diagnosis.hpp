// Looks into a wrong result: finds the stage at fault.
#pragma once

#include <mutex>

#include "harness/device/device.hpp"
#include "harness/execute/context.hpp"
#include "harness/execute/executor.hpp"
#include "harness/execute/plan.hpp"

namespace intrincheck {

/// The stage that answers for wrong PTX.
Stage maker_of_ptx(const Toolchain& toolchain);

struct Blame {
  Stage stage = Stage::undetermined;
  /// What was tried, and what came of it.
  std::string evidence;
  /// As in a Finding.
  bool is_unstable = false;
  std::vector<std::string> sass;
  std::vector<std::string> unoptimised_sass;
};

/// Serves the kernels of one compiled unit. Any thread may call it.
class Diagnosis {
 public:
  Diagnosis(Device& device, const Context& context, const std::shared_ptr<const LoadedUnit>& unit);

  Blame blame(const Kernel& kernel, std::size_t position, const Witness& witness);

 private:
  /// The unit's machine code from one assembler, on the device and on the evaluator. Each is null if it
  /// cannot be had.
  struct Variant {
    std::once_flag made;
    std::shared_ptr<Module> on_device;
    std::shared_ptr<Module> evaluated;
  };

  void load(Variant& variant, const std::string& cubin, std::shared_ptr<Module> on_device);
  const Variant& own();
  const Variant& assembled(Variant& variant, bool optimises);
  Module& modelled();
  Blame instability(const Kernel& kernel, const Witness& witness) const;
  std::optional<Blame> unsteadiness(const Kernel& kernel, std::size_t position, const Witness& witness);
  Blame stage_at_fault(const Kernel& kernel, std::size_t position, const Witness& witness);
  Blame beyond_ptx(const Kernel& kernel, std::size_t position, const Witness& witness);

  Device& device_;
  const Context& context_;
  std::shared_ptr<Module> module_;
  const CompileRequest& request_;
  const Unit& unit_;
  Execution execution_;
  std::once_flag model_opened_;
  std::unique_ptr<Device> model_;
  std::unique_ptr<Module> modelled_;
  Variant own_;
  Variant optimised_;
  Variant unoptimised_;
};

}  // namespace intrincheck
