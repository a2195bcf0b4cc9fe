#include "harness/tier/sweeps.hpp"

#include <algorithm>
#include <atomic>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "generators/random.hpp"
#include "harness/execute/compilation.hpp"
#include "harness/judge/sweep.hpp"
#include "harness/result/findings.hpp"
#include "harness/support/hash.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/progress.hpp"
#include "harness/support/text.hpp"
#include "harness/tier/input_groups.hpp"

namespace intrincheck {
namespace {

/// Holds a bounded op to the bits that it gave before with this architecture and toolchain.
void compare_with_earlier(Job& job, const SweepTally& found, const DeviceInfo& device, Ledger& ledger) {
  const Kernel& kernel = *job.kernel;
  const LedgerKey key{
      hash64(fmt::format("earlier {} {} {} {} {} {} {}", kernel.name(), name_of(kernel.path()),
                         job.result.arch, name_of(device.arch.value()), job.result.toolchain,
                         name_of(job.result.execution), cases_fingerprint(kernel, SweepLayout(kernel))))};
  const std::optional<Sums> earlier = ledger.find(key);
  if (!earlier && !found.verified) return;
  ledger.note_observed(key);
  if (!earlier) ledger.store(key, found.digests);
  if (!earlier || earlier == found.digests) return;
  ++job.result.counts.drifted;
  Finding& drift = job.result.drift.emplace();
  drift.ops = {kernel.op().name};
  drift.program = kernel.text();
  drift.message =
      "the sweep's digest is not the ledger's for this architecture and toolchain, so at least one result "
      "has changed";
}

void record_sweep(const LoadedJob& sweep, const SweepTally& found, const DeviceInfo& device, Ledger& ledger,
                  Recorder& recorder) {
  Job& job = *sweep.job;
  job.result.digest = fmt::format("{:x}", fmt::join(found.digests, "-"));
  if (found.verified) ledger.note_observed(*found.verified);
  if (job.kernel->approximation() != nullptr) compare_with_earlier(job, found, device, ledger);
  recorder.record_and_diagnose(sweep, found.tally);
  if (found.unexplained_blocks == 0) return;
  record_problem(job.result, *job.kernel, {},
                 {Symptom::other, Stage::undetermined,
                  fmt::format("the digest of {} is not that of the results fetched again: the kernel is "
                              "unstable, or its digest is miscompiled",
                              counted(found.unexplained_blocks, "block"))});
}

}  // namespace

void run_sweeps(std::vector<LoadedJob>& sweeps, Device& device, Context& context, Recorder& recorder) {
  if (sweeps.empty()) return;
  // Neighbours in the tables share most of their work.
  std::ranges::sort(sweeps, {},
                    [](const LoadedJob& sweep) { return std::pair(&sweep.job->kernel->op(), sweep.job); });
  std::vector<const Kernel*> kernels(sweeps.size());
  std::vector<std::optional<Prediction>> predictions(sweeps.size());
  parallel_for(sweeps.size(), [&](std::size_t i) {
    kernels[i] = sweeps[i].job->kernel;
    predictions[i].emplace(*kernels[i], sweeps[i].issues);
  });

  Progress progress(context.progress, "sweeping", sweeps.size());
  const auto judge = [&](std::size_t i, StructuredInputs& inputs) {
    LoadedJob& sweep = sweeps[i];
    const SweepKernel kernel{sweep.job->kernel, sweep.kernel.unit->module.get(), sweep.kernel.position,
                             sweep.issues, sweep.notes_drift};
    recorder.attempt(*sweep.job, [&] {
      record_sweep(sweep, judge_sweep(kernel, *predictions[i], context.ledger, inputs), device.info(),
                   context.ledger, recorder);
    });
    recorder.finish(*sweep.job);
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
  for_each_group(kernels, predictions,
                 [&](const auto& members, const auto& shared, StructuredInputs& inputs) {
                   std::vector<const Prediction*> exact;
                   for (std::size_t m = 0; m < members.size(); ++m) {
                     if (kernels[members[m]]->approximation() == nullptr) exact.push_back(shared[m]);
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

}  // namespace intrincheck
