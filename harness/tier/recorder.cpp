#include "harness/tier/recorder.hpp"

#include "harness/execute/compilation.hpp"
#include "harness/result/findings.hpp"

namespace intrincheck {

Setting setting_on(const DeviceInfo& device, Setting setting) {
  const ToolKind last = setting.toolchain->stages.back().kind;
  setting.hardware = device.arch.value_or(observed_arch);
  setting.execution =
      device.execution(setting.target.value(), last != ToolKind::driver_jit && last != ToolKind::external);
  if (setting.execution == Execution::jit) setting.jit = Version::parse(device.cuda).value_or(Version{});
  return setting;
}

void Recorder::record_mishap(Job& job, const Observation& observation) const {
  if (const auto* const skipped = std::get_if<NotRun>(&observation)) {
    if (!is_failure(job.result.verdict)) job.result.verdict = Verdict::not_run;
    job.result.note = skipped->reason;
    job.result.is_output_unjudged = !device_.is_lost();
    return;
  }
  const auto* const error = std::get_if<BuildError>(&observation);
  if (error != nullptr && error->tool != ToolKind::driver_jit) {
    settle_rejection(job, *error, context_);
    return;
  }
  const Setting setting = setting_on(device_.info(), setting_of(job));
  Problem problem = problem_in(observation).value();
  if (setting.execution == Execution::model) problem.stage = maker_of_ptx(*job.toolchain);
  job.result.execution = setting.execution;
  record_problem(job.result, *job.kernel, context_.known.for_diagnostics(*job.kernel, setting), problem);
}

void Recorder::attempt(Job& job, const std::function<void()>& action) const {
  if (const std::optional<Observation> mishap = mishap_in(action)) record_mishap(job, *mishap);
}

Diagnosis& Recorder::diagnosis_of(const std::shared_ptr<const LoadedUnit>& unit) {
  const std::scoped_lock lock(mutex_);
  return diagnoses_.try_emplace(unit.get(), device_, context_, unit).first->second;
}

void Recorder::record_and_diagnose(const LoadedJob& loaded, const Tally& tally) {
  Job& job = *loaded.job;
  record(job.result, *job.kernel, loaded.issues, tally);
  if (tally.wrong.empty()) return;
  Blame blame =
      diagnosis_of(loaded.kernel.unit).blame(*job.kernel, loaded.kernel.position, tally.wrong.front());
  for (Finding& finding : job.result.findings) {
    if (!finding.known.empty() || finding.actual.bits.empty()) continue;
    std::tie(finding.stage, finding.evidence, finding.is_unstable) =
        std::tie(blame.stage, blame.evidence, blame.is_unstable);
    // Only the first gets the listings.
    finding.sass = std::exchange(blame.sass, {});
    finding.unoptimised_sass = std::exchange(blame.unoptimised_sass, {});
  }
}

void Recorder::finish(Job& job) const {
  job.done = true;
  if (context_.finished) context_.finished(job);
}

}  // namespace intrincheck
