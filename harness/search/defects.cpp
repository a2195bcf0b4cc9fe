#include "harness/search/defects.hpp"

#include <algorithm>
#include <ranges>

#include "harness/execute/compilation.hpp"
#include "harness/kernel/text.hpp"
#include "harness/result/findings.hpp"
#include "harness/search/screen.hpp"
#include "harness/support/parallel.hpp"
#include "harness/tier/run.hpp"
#include "harness/triage/grouping.hpp"

namespace intrincheck {
namespace {

RunHooks quickly() { return {.without_sweeps = true, .without_diagnosis = true}; }

/// One reduced kernel with one toolchain.
struct Suspect {
  Job* job = nullptr;
  /// How that toolchain's chains failed that came down to it, if any did.
  std::optional<Failure> seen;

  const Result& result() const { return job->result; }
  bool shows() const { return !result().findings.empty(); }
  std::uint64_t chains() const { return seen ? seen->count : 0; }
  bool was_wrong() const { return seen && seen->problem.symptom == Symptom::wrong_result; }
};

/// The kernel that stands for a defect with one toolchain, and the suspects behind it.
struct Defect {
  const Job* job;
  std::vector<const Suspect*> members;
};

/// The program of a kernel that is the likeliest to be at fault.
Kernel largest_part(const Kernel& kernel) {
  std::vector<Kernel> parts;
  parts.reserve(kernel.program_count());
  for (std::size_t p = 0; p < kernel.program_count(); ++p) parts.push_back(kernel.part(p));
  return std::ranges::max(parts, {}, size_of);
}

std::vector<std::vector<const Suspect*>> grouped(const std::vector<const Suspect*>& suspects) {
  std::deque<Kernel> kernels;
  std::vector<Reduced> failures;
  for (const Suspect* each : suspects) {
    const Finding& finding = *std::ranges::find(each->result().findings, "", &Finding::known);
    const bool is_wrong = each->was_wrong() || finding.symptom == Symptom::wrong_result;
    failures.push_back(
        {&kernels.emplace_back(largest_part(*each->job->kernel)), is_wrong ? "" : finding.message});
  }
  std::vector<std::vector<const Suspect*>> groups;
  for (const std::vector<std::size_t>& positions : group_by_defect(failures)) {
    groups.emplace_back();
    for (const std::size_t position : positions) groups.back().push_back(suspects[position]);
  }
  return groups;
}

/// One result with one finding, which counts the chains and lists the other programs.
Result result_of(const Defect& defect) {
  // An unstable result may not have come again.
  Result result = defect.job->result.findings.empty() && !defect.members.empty()
                      ? defect.members.front()->result()
                      : defect.job->result;
  result.unexpected_passes.clear();
  if (result.findings.empty()) return result;
  std::ranges::stable_partition(result.findings,
                                [](const Finding& finding) { return finding.known.empty(); });
  result.findings.resize(1);
  Finding& finding = result.findings.front();
  for (const Suspect* member : defect.members) {
    result.chains.count += member->chains();
    if (member->seen && !member->seen->origins.empty())
      finding.origins[member->result().program] = member->seen->origins;
    if (member != defect.members.front()) finding.variants.push_back(member->result().program);
  }
  finding.count = result.chains.count;
  return result;
}

class Triage {
 public:
  Triage(Target target, const std::vector<Toolchain>& toolchains, Device& device, Context& context)
      : target_(target), device_(device), context_(context) {
    plan_.toolchains.assign(toolchains.begin(), toolchains.end());
  }

  void add(const Failure& failure, const std::string& toolchain) {
    const Candidate& candidate = failure.candidate;
    const auto [entry, is_new] =
        by_key_.try_emplace({candidate.kernel.path(), merge_key(failure)}, suspects_.size());
    for (const Toolchain& each : plan_.toolchains) {
      if (is_new && each.compiles(candidate.kernel.path()))
        suspects_.push_back({&job_for(candidate.kernel, each, candidate.hint)});
    }
    Suspect& own = *std::ranges::find(suspects_ | std::views::drop(entry->second), toolchain,
                                      [](const Suspect& each) { return each.result().toolchain; });
    if (own.seen) {
      own.seen->count += failure.count;
      std::ranges::copy(failure.origins, std::back_inserter(own.seen->origins));
      return;
    }
    if (!is_new) {
      own.job->done = true;
      own.job = &job_for(candidate.kernel, *own.job->toolchain, candidate.hint);
    }
    own.seen = failure;
    own.job->is_likely_rejected = is_compile_error(failure.problem.symptom);
  }

  /// Runs each alone. What was wrong only in the search gets a crowded kernel, and then its own neighbours.
  void confirm() {
    run(quickly());
    retry([](const Suspect& each) -> std::optional<Candidate> {
      const Kernel& kernel = *each.job->kernel;
      if (!kernel.surroundings().are_plain()) return std::nullopt;
      return Candidate{Kernel(kernel.program(), {.output = OutputMode::crowded}), each.job->hint};
    });
    retry([this](const Suspect& each) { return each.seen->pack ? reduced_pack(each) : std::nullopt; });
    for (const Suspect& each : suspects_) {
      if (each.seen && !each.shows() && each.result().verdict != Verdict::unsupported)
        record_unconfirmed(each);
    }
  }

  std::vector<Result> results() {
    std::vector<const Suspect*> fresh;
    std::map<std::string, std::vector<const Suspect*>> known;
    for (const Suspect& each : suspects_) {
      if (is_failure(each.result().verdict)) fresh.push_back(&each);
      if (each.result().verdict == Verdict::known)
        known[each.result().findings.front().known].push_back(&each);
    }
    std::vector<std::vector<const Suspect*>> groups = grouped(fresh);
    for (auto& [id, members] : known) groups.push_back(std::move(members));

    std::vector<Defect> defects;
    for (std::vector<const Suspect*>& group : groups) choose_examples(group, defects);
    run({.without_sweeps = true});
    std::vector<Result> results(defects.size());
    std::ranges::transform(defects, results.begin(), result_of);
    return results;
  }

 private:
  Job& job_for(const Kernel& kernel, const Toolchain& toolchain, const std::vector<Bits>& hint) {
    Job& job = plan_.add_job(plan_.kernels.emplace_back(kernel), toolchain, target_);
    job.hint = hint;
    return job;
  }

  void run(const RunHooks& hooks) {
    plan_.batches.clear();
    run_plan(plan_, device_, context_, hooks);
  }

  /// Tries another kernel for each wrong result that has not come again, and keeps it if that fails.
  void retry(const std::function<std::optional<Candidate>(const Suspect&)>& other_kernel) {
    std::vector<std::optional<Candidate>> others(suspects_.size());
    parallel_for(others.size(), [&](std::size_t s) {
      if (suspects_[s].was_wrong() && !suspects_[s].shows()) others[s] = other_kernel(suspects_[s]);
    });
    std::vector<Job*> jobs(others.size());
    for (std::size_t s = 0; s < others.size(); ++s) {
      if (others[s]) jobs[s] = &job_for(others[s]->kernel, *suspects_[s].job->toolchain, others[s]->hint);
    }
    run(quickly());
    for (std::size_t s = 0; s < jobs.size(); ++s) {
      if (jobs[s] != nullptr && !jobs[s]->result.findings.empty()) suspects_[s].job = jobs[s];
    }
  }

  /// The kernel in which it went wrong, with only the neighbours that this needs.
  std::optional<Candidate> reduced_pack(const Suspect& suspect) const {
    const Candidate& pack = *suspect.seen->pack;
    Screen screen(device_, *suspect.job->toolchain, target_, context_, context_.build);
    const std::optional<Failure> again = screen.try_all({&pack, 1}).front().failure;
    if (!again || again->problem.symptom != Symptom::wrong_result) return std::nullopt;
    return reduce({*again}, screen.tester(), OpSampler(pack.kernel.ops())).front().candidate;
  }

  void record_unconfirmed(const Suspect& suspect) const {
    Job& job = *suspect.job;
    const bool ran = job.result.verdict != Verdict::not_run;
    record_problem(job.result, *job.kernel, {},
                   {Symptom::other, Stage::undetermined,
                    ran ? "it failed in the search, beside other programs, and not when it was compiled alone"
                        : "it failed in the search, and could not be run again"});
    if (!ran || !suspect.was_wrong()) return;
    const Kernel& failed = suspect.seen->pack ? suspect.seen->pack->kernel : *job.kernel;
    Identifier identifier(device_, context_, context_.build, *job.toolchain, target_);
    for (const KnownIssue* issue :
         context_.known.unstable_in(failed, identifier.setting_for(failed.path()))) {
      if (issue->patterns.empty() || identifier.shows(*issue)) excuse(job.result, *issue);
    }
  }

  /// Best is a kernel with a wrong case, that fails with many toolchains, is small, and came up often.
  void choose_examples(std::vector<const Suspect*>& group, std::vector<Defect>& defects) {
    std::map<std::string, int> reach;
    for (const Suspect* each : group) ++reach[each->result().program];
    std::ranges::stable_sort(group, {}, [&](const Suspect* each) {
      const Kernel& kernel = *each->job->kernel;
      return std::tuple(each->result().findings.front().actual.bits.empty(), kernel.is_packed(),
                        -reach.at(each->result().program),
                        kernel.surroundings().output == OutputMode::crowded, call_count(kernel),
                        ~each->chains());
    });
    for (const Toolchain& toolchain : plan_.toolchains) {
      std::vector<const Suspect*> members;
      std::ranges::copy_if(group, std::back_inserter(members),
                           [&](const Suspect* each) { return each->job->toolchain == &toolchain; });
      const Job& best = *(members.empty() ? group : members).front()->job;
      // A toolchain that shows it as another finding, known or new, is left to that one.
      const auto shows_otherwise = [&](const Suspect& each) {
        return each.job->toolchain == &toolchain && each.result().program == best.result.program &&
               each.shows();
      };
      if (members.empty() &&
          (!toolchain.compiles(best.kernel->path()) || std::ranges::any_of(suspects_, shows_otherwise)))
        continue;
      const bool is_settled = !members.empty() && best.result.counts.mismatched == 0;
      defects.push_back(
          {is_settled ? &best : &job_for(*best.kernel, toolchain, best.hint), std::move(members)});
    }
  }

  Target target_;
  Device& device_;
  Context& context_;
  Plan plan_;
  std::deque<Suspect> suspects_;
  /// Where each kernel's suspects begin.
  std::map<std::pair<Path, std::string>, std::size_t> by_key_;
};

}  // namespace

std::vector<Result> report_defects(std::span<const SearchFailure> failures, Target arch,
                                   const std::vector<Toolchain>& toolchains, Device& device,
                                   Context& context) {
  Triage triage(arch, toolchains, device, context);
  for (const SearchFailure& each : failures) triage.add(each.failure, each.toolchain);
  triage.confirm();
  return triage.results();
}

}  // namespace intrincheck
