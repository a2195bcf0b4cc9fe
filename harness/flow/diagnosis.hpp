// Looks into a wrong result: finds a simpler case, and the stage at fault.
#pragma once

#include <mutex>

#include "harness/device/device.hpp"
#include "harness/flow/context.hpp"
#include "harness/flow/plan.hpp"

namespace intrincheck {

/// The stage that answers for wrong PTX.
Stage maker_of_ptx(const Toolchain& toolchain);

struct Blame {
  Stage stage = Stage::undetermined;
  /// What was tried, and what came of it.
  std::string evidence;
};

/// Serves the kernels of one compiled unit. Any thread may call it.
class Diagnosis {
 public:
  Diagnosis(Device& device, const Context& context, CompileRequest request, std::string ptx,
            std::shared_ptr<Module> module, bool is_native);

  /// A wrong case in which no input can become 0 or 1, or lose a bit, and still be wrong.
  Witness simplified(const Program& program, std::size_t position, const Judge& judge, Witness witness) const;
  Blame blame(const Program& program, std::size_t position, const Witness& witness);

 private:
  /// Another form of the unit, made when it is first needed. Null if it cannot be had.
  struct Variant {
    std::once_flag made;
    std::unique_ptr<Module> module;
  };

  Module* assembled(Variant& variant, const std::vector<std::string>& flags);
  Blame instability(const Program& program, const Witness& witness) const;

  Device& device_;
  const Context& context_;
  CompileRequest request_;
  std::string ptx_;
  std::shared_ptr<Module> module_;
  bool is_native_;
  std::unique_ptr<Device> model_;
  Variant modelled_;
  Variant optimised_;
  Variant unoptimised_;
};

}  // namespace intrincheck
