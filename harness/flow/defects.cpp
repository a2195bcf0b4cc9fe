#include "harness/flow/defects.hpp"

#include <algorithm>
#include <set>

#include "harness/flow/compilation.hpp"
#include "harness/flow/run.hpp"
#include "harness/report/findings.hpp"
#include "harness/search/grouping.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t variant_limit = 20;

/// The distinct reduced programs, each with a job for every toolchain of its path.
struct Suspects {
  std::vector<Failure> failures;
  std::vector<std::vector<Job*>> jobs;
  /// How many chains came down to each job.
  std::map<const Job*, std::uint64_t> counts;
};

Suspects plan_jobs(Plan& plan, std::vector<Sighting> sightings, std::span<const Result> searches, Arch arch) {
  Suspects suspects;
  std::map<std::pair<Path, std::string>, std::size_t> numbers;
  for (Sighting& sighting : sightings) {
    const Candidate& candidate = sighting.failure.candidate;
    const auto [entry, is_new] =
        numbers.try_emplace({candidate.program.path(), candidate.program.text()}, numbers.size());
    if (is_new) {
      const Program& program = plan.programs.emplace_back(candidate.program);
      suspects.failures.push_back({candidate, sighting.failure.state, 0});
      suspects.jobs.emplace_back();
      for (const Toolchain& toolchain : plan.toolchains) {
        if (!toolchain.compiles(program.path())) continue;
        suspects.jobs.back().push_back(&plan.add_job(program, toolchain, arch));
        suspects.jobs.back().back()->hint = candidate.hint;
      }
    }
    suspects.failures[entry->second].count += sighting.failure.count;
    for (Job* job : suspects.jobs[entry->second]) {
      if (job->result.toolchain != searches[sighting.search].toolchain) continue;
      job->hint = candidate.hint;
      suspects.counts[job] += sighting.failure.count;
    }
  }
  return suspects;
}

void record_unconfirmed(Job& job, const Context& context, Stage stage, const std::string& message) {
  record_problem(job.result, *job.program, context.known.for_diagnostics(*job.program, setting_of(job)), Verdict::fail, stage, message);
}

/// One result with one finding, which counts the chains and lists the other programs.
Result merged(std::span<const Job* const> jobs, const Suspects& suspects) {
  Result result = jobs.front()->result;
  const auto is_new = [](const Finding& finding) { return finding.known.empty(); };
  std::ranges::stable_partition(result.findings, is_new);
  result.findings.resize(1);
  Finding& finding = result.findings.front();
  finding.count = 0;
  for (const Job* job : jobs) {
    finding.count += suspects.counts.contains(job) ? suspects.counts.at(job) : 0;
    if (job != jobs.front() && finding.variants.size() < variant_limit)
      finding.variants.push_back(job->result.program);
  }
  result.chains = finding.count;
  result.spared.clear();
  return result;
}

}  // namespace

std::vector<Result> report_defects(std::vector<Sighting> sightings, std::span<const Result> searches,
                                   Arch arch, const std::vector<Toolchain>& toolchains, Device& device,
                                   Context& context) {
  Plan plan;
  plan.toolchains.assign(toolchains.begin(), toolchains.end());
  const Suspects suspects = plan_jobs(plan, std::move(sightings), searches, arch);
  run_plan(plan, device, context, {.without_sweeps = true});
  for (std::size_t i = 0; i < suspects.failures.size(); ++i) {
    for (Job* job : suspects.jobs[i]) {
      if (suspects.failures[i].state == Trial::State::looped && suspects.counts.contains(job) && job->result.findings.empty())
        record_unconfirmed(*job, context, Stage::ptxas, "beside other programs its machine code branches backward, into a loop that the PTX does not have; that kernel was not launched");
    }
  }

  std::vector<Result> results;
  std::map<std::tuple<std::string, Path, std::string>, std::vector<const Job*>> known;
  for (const std::vector<std::size_t>& group : group_by_defect(suspects.failures)) {
    std::vector<Result> of_group;
    for (std::size_t t = 0; t < suspects.jobs[group.front()].size(); ++t) {
      std::vector<const Job*> failing;
      std::vector<const Job*> only_in_company;
      bool shows = false;
      for (const std::size_t member : group) {
        const Job* const job = suspects.jobs[member][t];
        const Result& result = job->result;
        shows = shows || !result.findings.empty();
        if (is_failure(result.verdict)) {
          failing.push_back(job);
        } else if (result.verdict == Verdict::known) {
          known[{result.findings.front().known, result.path, result.toolchain}].push_back(job);
        } else if (suspects.counts.contains(job) && result.verdict != Verdict::unsupported) {
          only_in_company.push_back(job);
        }
      }
      if (!shows && !only_in_company.empty()) {
        Job& job = *suspects.jobs[group.front()][t];
        record_unconfirmed(job, context, Stage::undetermined,
                           job.result.verdict == Verdict::not_run ? "it failed in the search, and could not be run again"
                                                                  : "it failed in the search, beside other programs, and not when it was compiled alone");
        (is_failure(job.result.verdict) ? failing : known[{job.result.findings.front().known, job.result.path, job.result.toolchain}]).push_back(&job);
      }
      if (!failing.empty()) of_group.push_back(merged(failing, suspects));
      if (failing.empty() && !shows) of_group.push_back(suspects.jobs[group.front()][t]->result);
    }
    if (std::ranges::any_of(of_group, is_failure, &Result::verdict))
      std::ranges::move(of_group, std::back_inserter(results));
  }
  for (const auto& [key, jobs] : known) results.push_back(merged(jobs, suspects));
  return results;
}

}  // namespace intrincheck
