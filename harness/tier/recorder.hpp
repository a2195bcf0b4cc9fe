// Puts what was observed of a job into its result.
#pragma once

#include "harness/execute/compilation.hpp"
#include "harness/execute/executor.hpp"
#include "harness/execute/plan.hpp"
#include "harness/triage/diagnosis.hpp"
#include "harness/triage/identifier.hpp"

namespace intrincheck {

/// A job whose kernel is on the device.
struct LoadedJob {
  Job* job = nullptr;
  LoadedKernel kernel;
  IssueList issues;
  bool notes_drift = false;
};

/// Any thread may call it, for a job that is its own.
class Recorder {
 public:
  Recorder(Device& device, const Context& context) : device_(device), context_(context) {}

  /// For an observation that has no results.
  void record_mishap(Job& job, const Observation& observation);
  /// Does something on the device, and records what stops it.
  void attempt(Job& job, const std::function<void()>& action);
  /// Adds to a job's issues those whose cure shows that they account for its wrong cases. Returns the new
  /// tally.
  Tally identified(LoadedJob& loaded, const Rows& inputs, const Judged& judged);
  /// Also names the stage at fault, for a new wrong case.
  void record_and_diagnose(const LoadedJob& loaded, const Tally& tally);
  void finish(Job& job) const;

 private:
  Identifier& identifier_for(const Job& job);
  Diagnosis& diagnosis_of(const std::shared_ptr<const LoadedUnit>& unit);

  Device& device_;
  const Context& context_;
  std::mutex mutex_;
  std::map<const LoadedUnit*, Diagnosis> diagnoses_;
  std::map<std::pair<const Toolchain*, Target>, Identifier> identifiers_;
};

}  // namespace intrincheck
