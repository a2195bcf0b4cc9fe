#include "harness/tier/recorder.hpp"

#include <algorithm>

#include "harness/fuzz/chain_inputs.hpp"
#include "harness/result/findings.hpp"

namespace intrincheck {

void Recorder::record_mishap(Job& job, const Observation& observation) {
  if (const auto* const skipped = std::get_if<NotRun>(&observation)) {
    if (!is_failure(job.result.verdict)) job.result.verdict = Verdict::not_run;
    job.result.note = skipped->reason;
    job.result.is_output_unjudged = !device_.is_lost();
    return;
  }
  Problem problem = problem_in(observation).value();
  const Kernel& kernel = *job.kernel;
  Identifier& identifier = identifier_for(job);
  const Setting setting = identifier.setting_for(kernel.path());
  IssueList issues = context_.known.for_diagnostics(kernel, setting);
  if (std::ranges::any_of(issues, &KnownIssue::needs_cure))
    issues =
        identifier.identify(std::array{Incident{kernel, chain_inputs(kernel, packed_cases, {}), {}, problem}})
            .front();
  if (const auto* const error = std::get_if<BuildError>(&observation);
      error != nullptr && error->tool != ToolKind::driver_jit) {
    settle_rejection(job, *error, issues);
    return;
  }
  if (setting.execution == Execution::model) problem.stage = maker_of_ptx(*job.toolchain);
  job.result.execution = setting.execution;
  record_problem(job.result, kernel, issues, problem);
}

Identifier& Recorder::identifier_for(const Job& job) {
  const std::scoped_lock lock(mutex_);
  return identifiers_
      .try_emplace({job.toolchain, job.target}, device_, context_, context_.build, *job.toolchain, job.target)
      .first->second;
}

Tally Recorder::identified(LoadedJob& loaded, const Rows& inputs, const Judged& judged) {
  if (judged.tallies.front().wrong.empty()) return judged.tallies.front();
  const Kernel& kernel = *loaded.job->kernel;
  Incident incident{kernel, {}, judged.results};
  for (const auto column : inputs.columns) incident.inputs.emplace_back(std::from_range, column);
  IssueList issues = identifier_for(*loaded.job).identify({&incident, 1}).front();
  if (issues.empty()) return judged.tallies.front();
  loaded.issues = std::move(issues);
  return Judge(kernel, loaded.issues, loaded.notes_drift)
      .judge(inputs, rows_of(judged.results), fastest_engine());
}

void Recorder::attempt(Job& job, const std::function<void()>& action) {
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
  std::erase_if(job.result.unexpected_passes, [&](const std::string& id) {
    const auto issue = std::ranges::find(context_.known.all(), id, &KnownIssue::id);
    return !issue->is_expected_of(*job.kernel, setting_on(device_.info(), setting_of(job)));
  });
  if (context_.finished) context_.finished(job);
}

}  // namespace intrincheck
