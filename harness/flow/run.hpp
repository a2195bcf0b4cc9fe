// The `run` command: compile, launch, judge.
#pragma once

#include "harness/device/device.hpp"
#include "harness/flow/context.hpp"
#include "harness/flow/plan.hpp"

namespace intrincheck {

struct RunHooks {
  /// Called, from any thread, with the inputs and results of a job's quick cases.
  std::function<void(const Job&, const Rows&, const Columns&)> observed;
  /// Leaves out the full tier's sweeps.
  bool without_sweeps = false;
  /// Judges with the fastest engine, and does not look into what is wrong.
  bool without_diagnosis = false;
};

/// Adds to a job's circumstances the device that runs it.
Setting setting_on(const DeviceInfo& device, Setting setting);
/// "native", "jit" or "model".
std::string execution_of(const Setting& setting);

/// Runs the jobs that are not done. Their results stay in the plan even if this throws.
void run_plan(Plan& plan, Device& device, Context& context, const RunHooks& hooks = {});

}  // namespace intrincheck
