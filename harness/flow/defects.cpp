#include "harness/flow/defects.hpp"

#include <algorithm>
#include <ranges>

#include "harness/flow/compilation.hpp"
#include "harness/flow/crowds.hpp"
#include "harness/flow/run.hpp"
#include "harness/report/findings.hpp"
#include "harness/search/grouping.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

/// One reduced program with one toolchain.
struct Suspect {
  Job* job = nullptr;
  /// How many of that toolchain's chains came down to it, and how they failed.
  std::uint64_t chains = 0;
  Trial::State state = Trial::State::right;
  std::vector<std::uint32_t> origins;
  /// The kernel that it shared when it failed.
  Company company;
  /// The largest of the programs that it needs beside it, or itself: the likeliest to be at fault.
  std::optional<Program> culprit;

  const Result& result() const { return job->result; }
  bool shows() const { return !result().findings.empty(); }
};

class Inquiry {
 public:
  Inquiry(Target arch, const std::vector<Toolchain>& toolchains, Device& device, Context& context)
      : arch_(arch), device_(device), context_(context) {
    plan_.toolchains.assign(toolchains.begin(), toolchains.end());
  }

  void add(const Failure& failure, const std::string& toolchain) {
    const auto& [program, hint, company] = failure.candidate;
    const auto [entry, is_new] =
        by_outline_.try_emplace({program.path(), outline_of(program.text())}, suspects_.size());
    const std::size_t first = entry->second;
    if (is_new) {
      const Program& kept = plan_.programs.emplace_back(program);
      for (const Toolchain& each : plan_.toolchains) {
        if (each.compiles(program.path())) suspects_.push_back({&job_for(kept, each, hint)});
      }
    }
    Suspect& own = *std::ranges::find(suspects_ | std::views::drop(first), toolchain,
                                      [](const Suspect& each) { return each.result().toolchain; });
    if (own.chains == 0 && !is_new) {
      own.job->done = true;
      own.job = &job_for(plan_.programs.emplace_back(program), *own.job->toolchain, hint);
    }
    if (own.chains == 0) own.company = company;
    own.chains += failure.count;
    std::ranges::copy(failure.origins, std::back_inserter(own.origins));
    own.state = failure.state;
    own.job->is_likely_rejected = failure.state == Trial::State::rejected;
  }

  /// Runs each alone. What was wrong only in the search gets a crowded kernel, and then its own neighbours.
  void confirm() {
    run({.without_sweeps = true, .without_diagnosis = true});
    std::vector<std::pair<Suspect*, Job*>> retried;
    for (Suspect& each : suspects_) {
      const Program& program = *each.job->program;
      if (each.state != Trial::State::wrong || each.shows() || !program.surroundings().are_plain()) continue;
      const Program& crowded =
          plan_.programs.emplace_back(program.root(), Surroundings{.drain = Drain::crowded});
      retried.emplace_back(&each, &job_for(crowded, *each.job->toolchain, each.job->hint));
    }
    run({.without_sweeps = true, .without_diagnosis = true});
    for (const auto& [suspect, job] : retried) {
      if (!job->result.findings.empty()) suspect->job = job;
    }
    parallel_for(suspects_.size(), [&](std::size_t s) {
      Suspect& each = suspects_[s];
      if (each.chains > 0 && !each.shows() && each.result().verdict != Verdict::unsupported)
        confirm_in_company(each);
    });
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

    std::vector<Summons> summonses;
    for (std::vector<const Suspect*>& group : groups) summon(group, summonses);
    run({.without_sweeps = true});
    std::vector<Result> results;
    results.reserve(summonses.size());
    for (const Summons& each : summonses) results.push_back(result_of(each));
    return results;
  }

 private:
  /// The program that stands for a defect with one toolchain, and the suspects behind it.
  struct Summons {
    const Job* job;
    std::vector<const Suspect*> members;
  };

  Job& job_for(const Program& program, const Toolchain& toolchain, const std::vector<Bits>& hint) {
    Job& job = plan_.add_job(program, toolchain, arch_);
    job.hint = hint;
    return job;
  }

  void run(const RunHooks& hooks) {
    plan_.batches.clear();
    run_plan(plan_, device_, context_, hooks);
  }

  void confirm_in_company(Suspect& suspect) const {
    Job& job = *suspect.job;
    const Screen screen(device_, *job.toolchain, arch_, context_.build);
    const Setting setting = setting_on(device_.info(), setting_of(job));
    if (const std::optional<Crowd> crowd = screen.isolate({*job.program, {}, suspect.company})) {
      job.result = report_crowd(*crowd, job.result, setting, context_.known);
      suspect.culprit = std::ranges::max(crowd->members, {}, size_of);
      return;
    }
    const bool ran = job.result.verdict != Verdict::not_run;
    record_problem(job.result, *job.program, {}, Verdict::fail, Stage::undetermined,
                   ran ? "it failed in the search, beside other programs, and not when it was compiled alone"
                       : "it failed in the search, and could not be run again");
    if (!ran || suspect.state != Trial::State::wrong) return;
    excuse_if_unstable(job.result,
                       suspect.company ? programs_in(*suspect.company) : std::vector{*job.program}, setting,
                       context_.known);
  }

  static std::vector<std::vector<const Suspect*>> grouped(const std::vector<const Suspect*>& suspects) {
    std::vector<Symptom> symptoms;
    symptoms.reserve(suspects.size());
    for (const Suspect* each : suspects) {
      const Finding& finding = *std::ranges::find(each->result().findings, "", &Finding::known);
      const bool is_own_message = each->state == Trial::State::wrong || !finding.actual.bits.empty();
      symptoms.push_back(
          {each->culprit ? &*each->culprit : each->job->program, is_own_message ? "" : finding.message});
    }
    std::vector<std::vector<const Suspect*>> groups;
    for (const std::vector<std::size_t>& positions : group_by_defect(symptoms)) {
      groups.emplace_back();
      for (const std::size_t position : positions) groups.back().push_back(suspects[position]);
    }
    return groups;
  }

  /// Best is a program with a wrong case, that fails with many toolchains, is small, and came up often.
  void summon(std::vector<const Suspect*>& group, std::vector<Summons>& summonses) {
    std::map<std::string, int> reach;
    for (const Suspect* each : group) ++reach[each->result().program];
    std::ranges::stable_sort(group, {}, [&](const Suspect* each) {
      return std::tuple(each->result().findings.front().actual.bits.empty(),
                        contains(each->result().program, crowd_separator), -reach.at(each->result().program),
                        each->job->program->surroundings().drain == Drain::crowded,
                        size_of(*each->job->program).front(), ~each->chains);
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
          (!toolchain.compiles(best.program->path()) || std::ranges::any_of(suspects_, shows_otherwise)))
        continue;
      const bool is_settled = !members.empty() && best.result.counts.mismatched == 0;
      summonses.push_back(
          {is_settled ? &best : &job_for(*best.program, toolchain, best.hint), std::move(members)});
    }
  }

  /// One result with one finding, which counts the chains and lists the other programs.
  static Result result_of(const Summons& summons) {
    // An unstable result may not have come again.
    Result result = summons.job->result.findings.empty() && !summons.members.empty()
                        ? summons.members.front()->result()
                        : summons.job->result;
    result.spared.clear();
    if (result.findings.empty()) return result;
    std::ranges::stable_partition(result.findings,
                                  [](const Finding& finding) { return finding.known.empty(); });
    result.findings.resize(1);
    Finding& finding = result.findings.front();
    for (const Suspect* member : summons.members) {
      result.chains += member->chains;
      if (!member->origins.empty()) finding.origins[member->result().program] = member->origins;
      if (member != summons.members.front()) finding.variants.push_back(member->result().program);
    }
    finding.count = result.chains;
    return result;
  }

  Target arch_;
  Device& device_;
  Context& context_;
  Plan plan_;
  std::deque<Suspect> suspects_;
  /// Where each program's suspects begin.
  std::map<std::pair<Path, std::string>, std::size_t> by_outline_;
};

}  // namespace

std::vector<Result> report_defects(std::span<const Sighting> sightings, Target arch,
                                   const std::vector<Toolchain>& toolchains, Device& device,
                                   Context& context) {
  Inquiry inquiry(arch, toolchains, device, context);
  for (const Sighting& each : sightings) inquiry.add(each.failure, each.toolchain);
  inquiry.confirm();
  return inquiry.results();
}

}  // namespace intrincheck
