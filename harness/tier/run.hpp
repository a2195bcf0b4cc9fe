// The `run` command: compile, launch, judge.
#pragma once

#include "harness/device/device.hpp"
#include "harness/execute/context.hpp"
#include "harness/execute/plan.hpp"
#include "harness/tier/recorder.hpp"

namespace intrincheck {

struct RunHooks {
  /// Called, from any thread, with the inputs and results of a job's quick cases.
  std::function<void(const Job&, const Rows&, const Columns&)> observed;
  /// Leaves out the full tier's sweeps.
  bool without_sweeps = false;
  /// Judges with the fastest engine, and does not look into what is wrong.
  bool without_diagnosis = false;
};

/// Each settles as not run the jobs that no compiler's output could make the device judge.
void skip_what_cannot_run(Plan& plan, const DeviceInfo& device);
void skip_what_proves_nothing(Plan& plan, const DeviceInfo& device);

void describe_device(Environment& environment, const DeviceInfo& device);

/// Runs the jobs that are not done. Their results stay in the plan even if this throws.
void run_plan(Plan& plan, Device& device, Context& context, const RunHooks& hooks = {});

}  // namespace intrincheck
