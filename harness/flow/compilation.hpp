// The part of a job that needs no device: compiling, and checking what the compiler chose.
#pragma once

#include "harness/flow/context.hpp"
#include "harness/flow/plan.hpp"

namespace intrincheck {

/// The circumstances of a job, before any device runs it.
Setting setting_of(const Job& job);

/// Compiles a batch. Settles the jobs that were rejected, and checks the instruction selection of the others.
Compiled compile_batch(const Batch& batch, const Context& context);

/// The `compile` command: also checks that targets reject what they lack. Gives each batch's output to
/// `keep`.
void check_compilation(Plan& plan, const Context& context,
                       const std::function<void(std::size_t, const Compiled&)>& keep = {});

}  // namespace intrincheck
