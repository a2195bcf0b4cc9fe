// The part of a job that needs no device: compiling, and checking what the compiler chose.
#pragma once

#include "harness/execute/context.hpp"
#include "harness/execute/plan.hpp"

namespace intrincheck {

/// The circumstances of a job, before any device runs it.
Setting setting_of(const Job& job);

/// Adds to them the device that runs it.
Setting setting_on(const DeviceInfo& device, Setting setting);

/// Gives a job that did not compile its verdict. `issues` may excuse it.
void settle_rejection(Job& job, const BuildError& error, const IssueList& issues);
/// Checks the instruction selection of the jobs in a unit.
void check_unit(const Batch& batch, const Unit& unit, const Context& context);

/// The `compile` command: also checks that targets reject what they lack. Gives each batch's output to
/// `keep`.
void check_compilation(Plan& plan, const Context& context,
                       const std::function<void(std::size_t, const Compiled&)>& keep = {});

}  // namespace intrincheck
