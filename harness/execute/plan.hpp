// The work of one command: each program, for each target and toolchain, in batches that compile together.
#pragma once

#include <deque>
#include <functional>

#include "harness/result/result.hpp"
#include "harness/toolchain/compiler.hpp"

namespace intrincheck {

struct Job {
  const Kernel* kernel = nullptr;
  const Toolchain* toolchain = nullptr;
  Target target;
  Result result;
  /// Its result is final.
  bool done = false;
  /// It then gets a module of its own, which spares a search for it among others.
  bool is_likely_rejected = false;
  /// Inputs to try first, from a search. A wrong case is then made as simple as it can be.
  std::vector<Bits> hint;

  /// Why its target or its compiler lacks it; empty if both have it.
  std::string obstacle() const;
  std::string compiler_obstacle() const;
  bool is_supported() const { return obstacle().empty(); }
};

struct Batch {
  /// A null job is in the module but not wanted.
  std::vector<Job*> jobs;
  CompileRequest request;
  /// What a bundle holds, in place of compiling.
  std::optional<Compiled> stored;
};

/// Jobs point into it, so it moves but does not copy.
struct Plan {
  Plan() = default;
  Plan(Plan&&) = default;  // NOLINT(performance-noexcept-move-constructor): moving a deque allocates.
  Plan& operator=(Plan&&) = default;
  ~Plan() = default;

  std::deque<Kernel> kernels;
  std::deque<Toolchain> toolchains;
  std::deque<Job> jobs;
  /// Empty until `make_batches`, unless a bundle made the plan.
  std::vector<Batch> batches;

  Job& add_job(const Kernel& kernel, const Toolchain& toolchain, Target target);
  std::vector<Result> results() const;
};

/// Throws UserError for a target that none of the toolchains has.
void require_targets(std::span<const Target> targets, std::span<const Toolchain> toolchains);

/// The default targets that any of the toolchains has.
std::vector<Target> default_targets_of(std::span<const Toolchain> toolchains);

Plan make_plan(std::vector<Kernel> kernels, std::span<const Target> targets,
               std::vector<Toolchain> toolchains);

/// Puts the jobs that are not done into batches, sized to keep every core busy.
void make_batches(Plan& plan, bool with_sweeps);

}  // namespace intrincheck
