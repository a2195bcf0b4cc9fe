#include "harness/flow/sweeps.hpp"

#include <algorithm>
#include <atomic>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "generators/random.hpp"
#include "harness/flow/compilation.hpp"
#include "harness/report/findings.hpp"
#include "harness/report/progress.hpp"
#include "harness/support/hash.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

/// Calls `each` with the positions of the sweeps that share their inputs, one set of inputs at a time, so
/// that only one is ever in memory.
template <class Each>
void for_each_group(std::span<const Program* const> programs,
                    const std::vector<std::optional<Prediction>>& predictions, Each each) {
  std::map<InputSpec, std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < programs.size(); ++i)
    groups[predictions[i]->layout().exhaustive ? InputSpec{} : programs[i]->spec()].push_back(i);
  Columns storage;
  for (const auto& [spec, members] : groups) {
    StructuredInputs inputs(spec, storage);
    std::vector<const Prediction*> shared;
    for (const std::size_t member : members) shared.push_back(&*predictions[member]);
    each(members, shared, inputs);
  }
}

/// Holds a bounded op to the bits that it gave before with this architecture and toolchain.
void compare_with_earlier(Job& job, const SweepTally& found, const DeviceInfo& device, Ledger& ledger) {
  const Program& program = *job.program;
  const LedgerKey key{
      hash64(fmt::format("earlier {} {} {} {} {} {} {}", program.name(), name_of(program.path()),
                         job.result.arch, name_of(device.arch.value()), job.result.toolchain,
                         name_of(job.result.execution), cases_fingerprint(program, SweepLayout(program))))};
  const std::optional<Sums> earlier = ledger.find(key);
  if (!earlier && !found.vouched) return;
  ledger.note_observed(key);
  if (!earlier) ledger.store(key, found.digests);
  if (!earlier || earlier == found.digests) return;
  ++job.result.counts.drifted;
  job.result.drift = {.ops = {program.op().name},
                      .program = program.text(),
                      .message =
                          "the sweep's digest is not the ledger's for this architecture and toolchain, so at "
                          "least one result has changed"};
}

void record_sweep(const PendingSweep& sweep, const SweepTally& found, const DeviceInfo& device,
                  Ledger& ledger) {
  Job& job = *sweep.job;
  job.result.digest = fmt::format("{:x}", fmt::join(found.digests, "-"));
  if (found.vouched) ledger.note_observed(*found.vouched);
  if (job.program->approximation() != nullptr) compare_with_earlier(job, found, device, ledger);
  record(job.result, *job.program, sweep.kernel.issues, found.tally);
  name_stage(job.result, sweep, found.tally);
  if (found.unexplained_blocks == 0) return;
  record_problem(job.result, *job.program, {}, Verdict::fail, Stage::undetermined,
                 fmt::format("the digest of {} is not that of the results fetched again: the kernel is "
                             "unstable, or its digest is miscompiled",
                             counted(found.unexplained_blocks, "block")));
}

}  // namespace

void name_stage(Result& result, const PendingSweep& loaded, const Tally& tally) {
  if (tally.wrong.empty()) return;
  const Blame blame =
      loaded.diagnosis->blame(*loaded.kernel.program, loaded.kernel.position, tally.wrong.front());
  for (Finding& finding : result.findings) {
    if (finding.known.empty() && !finding.actual.bits.empty())
      std::tie(finding.stage, finding.evidence) = std::tie(blame.stage, blame.evidence);
  }
  const auto first = std::ranges::find_if(
      result.findings, [](const Finding& each) { return each.known.empty() && !each.actual.bits.empty(); });
  if (first != result.findings.end())
    std::tie(first->sass, first->unoptimised_sass) = std::tie(blame.sass, blame.unoptimised_sass);
}

bool attempt(Job& job, const Context& context, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const KernelFault& fault) {
    record_problem(
        job.result, *job.program, context.known.for_diagnostics(*job.program, setting_of(job)), Verdict::fail,
        job.result.execution == Execution::model ? maker_of_ptx(*job.toolchain) : Stage::undetermined,
        fault.what());
  } catch (const CannotRun& reason) {
    if (!is_failure(job.result.verdict)) job.result.verdict = Verdict::not_run;
    job.result.note = reason.what();
    job.result.is_output_unjudged = true;
  }
  return false;
}

void finish(Job& job, const Context& context) {
  job.done = true;
  if (context.finished) context.finished(job);
}

void run_sweeps(std::vector<PendingSweep>& sweeps, Device& device, Context& context) {
  if (sweeps.empty()) return;
  // Neighbours in the tables share most of their work.
  std::ranges::sort(sweeps, {}, [](const PendingSweep& sweep) {
    return std::pair(&sweep.kernel.program->op(), sweep.job);
  });
  std::vector<const Program*> programs(sweeps.size());
  std::vector<std::optional<Prediction>> predictions(sweeps.size());
  parallel_for(sweeps.size(), [&](std::size_t i) {
    programs[i] = sweeps[i].kernel.program;
    predictions[i].emplace(*programs[i], sweeps[i].kernel.issues);
  });

  Progress progress(context.progress, "sweeping", sweeps.size());
  const auto judge = [&](std::size_t i, StructuredInputs& inputs) {
    PendingSweep& sweep = sweeps[i];
    attempt(*sweep.job, context, [&] {
      record_sweep(sweep, judge_sweep(sweep.kernel, *predictions[i], context.ledger, inputs), device.info(),
                   context.ledger);
    });
    finish(*sweep.job, context);
    progress.advance(1, is_failure(sweep.job->result.verdict) ? 1 : 0);
  };
  // Exhaustive sweeps need only the GPU, so they run while the host makes the inputs of the others.
  std::deque<std::size_t> exhaustive;
  Columns no_columns;
  StructuredInputs no_inputs({}, no_columns);
  const auto make_inputs = [&](StructuredInputs& inputs) {
    std::atomic<bool> are_made = false;
    parallel_for(2, [&](std::size_t task) {
      if (task == 0) {
        device.stage(inputs.get());
        are_made = true;
        return;
      }
      for (; !are_made && !exhaustive.empty(); exhaustive.pop_front()) judge(exhaustive.front(), no_inputs);
    });
  };
  for_each_group(programs, predictions,
                 [&](const auto& members, const auto& shared, StructuredInputs& inputs) {
                   std::vector<const Prediction*> exact;
                   for (std::size_t m = 0; m < members.size(); ++m) {
                     if (programs[members[m]]->approximation() == nullptr) exact.push_back(shared[m]);
                   }
                   complete(context.ledger, exact, inputs, [&](std::size_t) { progress.advance(0); });
                   if (shared.front()->layout().exhaustive) {
                     exhaustive.assign(members.begin(), members.end());
                     return;
                   }
                   make_inputs(inputs);
                   parallel_for(members.size(), [&](std::size_t m) { judge(members[m], inputs); });
                 });
  parallel_for(exhaustive.size(), [&](std::size_t m) { judge(exhaustive[m], no_inputs); });
}

LedgerContents::LedgerContents(std::span<const Program> programs, const KnownIssues& known) {
  std::vector<IssueList> issues;
  for (const Program& program : programs) {
    if (!program.has_sweep() || program.approximation() != nullptr) continue;
    programs_.push_back(&program);
    issues.emplace_back();
    IssueList found = known.for_results(program, {program.path(), observed_arch, observed_arch});
    if (found.empty()) continue;
    programs_.push_back(&program);
    issues.push_back(std::move(found));
  }
  predictions_.resize(programs_.size());
  parallel_for(programs_.size(), [&](std::size_t i) { predictions_[i].emplace(*programs_[i], issues[i]); });
}

std::vector<LedgerKey> LedgerContents::keys() const {
  std::set<LedgerKey> distinct;
  for (const auto& prediction : predictions_) distinct.insert(prediction->key());
  return {distinct.begin(), distinct.end()};
}

std::size_t LedgerContents::missing_from(const Ledger& ledger) const {
  return std::ranges::count_if(keys(), [&](LedgerKey key) { return !ledger.find(key); });
}

void LedgerContents::add_missing_to(Ledger& ledger, std::FILE* progress) const {
  Progress made(progress, "ledger entries", missing_from(ledger));
  for_each_group(programs_, predictions_,
                 [&](const auto& /*members*/, const auto& shared, StructuredInputs& inputs) {
                   complete(ledger, shared, inputs, [&](std::size_t count) { made.advance(count); });
                 });
}

std::vector<std::string> LedgerContents::recheck(const Ledger& ledger, std::size_t count, Seed seed) const {
  std::vector<std::string> differing;
  Random random(seed, 0);
  Columns storage;
  for (std::size_t drawn = 0; drawn < count && !programs_.empty(); ++drawn) {
    const std::size_t i = random.below(programs_.size());
    StructuredInputs inputs(programs_[i]->spec(), storage);
    const Prediction* const prediction = &*predictions_[i];
    if (ledger.find(prediction->key()) != total_of(block_sums({&prediction, 1}, inputs)))
      differing.push_back(programs_[i]->name());
  }
  return differing;
}

}  // namespace intrincheck
