#include "harness/tier/run.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "harness/execute/compilation.hpp"
#include "harness/fuzz/chain_inputs.hpp"
#include "harness/result/findings.hpp"
#include "harness/support/error.hpp"
#include "harness/support/hash.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/progress.hpp"
#include "harness/tier/inputs.hpp"
#include "harness/tier/samples.hpp"
#include "harness/tier/sweeps.hpp"
#include "harness/triage/diagnosis.hpp"
#include "harness/triage/reduce_inputs.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t hinted_cases = 1024;

std::string fingerprint_of(const Columns& results) {
  std::uint64_t hash = 0;
  for (const Column& column : results) {
    hash = std::rotl(hash, 1) ^
           hash64({reinterpret_cast<const char*>(column.data()), column.size() * sizeof(Bits)});
  }
  return fmt::format("{:016x}", hash);
}

/// Looks at the lowest lane, in the cases where the two results differ.
std::string fusion_of(const Kernel& kernel, Rows rows, const Columns& actual) {
  // Flags may allow only one of them.
  const Op& op = kernel.op().declared != nullptr ? *kernel.op().declared : kernel.op();
  const Outcome allowed =
      Expectation(kernel.is_plain() ? plain_kernel(op) : kernel, kernel.input_terms()).words().front();
  const int width = kernel.results().front().stride();
  const Term got = Term::input(static_cast<int>(rows.columns.size()), width);
  const Term fused = field(allowed.value, 0, width);
  const Term unfused = field(allowed.other, 0, width);
  const Term tells = (fused != unfused) & (field(allowed.open, 0, width) == 0);
  rows.columns.emplace_back(actual.front());
  const std::vector<Bits> counts =
      Formula({tells & (got == fused), 1, tells & (got == unfused), 1}).sum_products(rows, fastest_engine());
  if (counts[0] > 0) return counts[1] > 0 ? "fused in some cases" : "fused";
  return counts[1] > 0 ? "unfused" : "";
}

class Runner {
 public:
  Runner(Device& device, Context& context, const RunHooks& hooks)
      : device_(device),
        context_(context),
        hooks_(hooks),
        inputs_(context.seed),
        verified_(context.build.cache, context.seed),
        recorder_(device, context) {}

  void run(Plan& plan) {
    if (!hooks_.observed) skip_what_proves_nothing(plan, device_.info());
    skip_what_cannot_run(plan, device_.info());
    if (plan.batches.empty()) make_batches(plan, sweeps_wanted());
    if (sweeps_wanted() && std::ranges::any_of(plan.batches, lacks_sweeps))
      throw UserError(
          "the bundle has no sweep kernels; make it with compile --tier full, or run the quick tier");

    progress_.emplace(context_.progress, "running", std::ranges::count(plan.jobs, false, &Job::done));
    std::deque<JobTest> tests;
    std::vector<TestBatch> batches;
    for (const Batch& batch : plan.batches) {
      TestBatch own{batch.request, {}, batch.stored ? &*batch.stored : nullptr, [&](const Unit& unit) {
                      check_unit(batch, unit, context_);
                    }};
      for (Job* job : batch.jobs)
        own.tests.push_back(job == nullptr || job->done ? nullptr : &tests.emplace_back(*this, *job));
      if (std::ranges::count(own.tests, nullptr) < std::ssize(own.tests)) batches.push_back(std::move(own));
    }
    Executor(device_, context_.build, context_.evaluator.get()).run(batches);
    progress_.reset();
    verified_.save();
    run_sweeps(sweeps_, device_, context_, recorder_);
    run_samples(samples_, context_, recorder_);
  }

 private:
  /// A job's quick cases.
  class JobTest final : public Test {
   public:
    JobTest(Runner& runner, Job& job) : runner_(runner), job_(job) {}

    const Kernel& kernel() const override { return *job_.kernel; }

    std::optional<TestCases> cases() override {
      if (job_.done) {
        runner_.count(job_);
        return std::nullopt;
      }
      if (!job_.hint.empty()) hinted_ = chain_inputs(kernel(), hinted_cases, job_.hint);
      cases_ = runner_.cases_for(job_, hinted_);
      return cases_;
    }

    void take(const Observation& observation, const LoadedKernel& loaded) override {
      runner_.take({&job_, loaded, cases_.issues, cases_.notes_drift}, cases_.inputs, observation);
      hinted_ = {};
    }

   private:
    Runner& runner_;
    Job& job_;
    Columns hinted_;
    TestCases cases_;
  };

  static bool lacks_sweeps(const Batch& batch) {
    return batch.stored && !batch.stored->units.empty() && !batch.request.with_sweeps &&
           std::ranges::any_of(batch.jobs,
                               [](const Job* job) { return job != nullptr && job->kernel->has_sweep(); });
  }

  bool sweeps_wanted() const {
    return context_.tier == Tier::full && !hooks_.without_sweeps && device_.info().can.runs_sweeps;
  }

  void count(const Job& job) { progress_->advance(1, is_failure(job.result.verdict) ? 1 : 0); }

  TestCases cases_for(Job& job, const Columns& hinted) {
    const Kernel& kernel = *job.kernel;
    const Setting setting = setting_on(device_.info(), setting_of(job));
    job.result.execution = setting.execution;
    // What is unspecified depends on the code as well as on the GPU, and was observed only for single ops.
    const bool notes_drift = device_.info().arch == observed_arch && job.target.arch == observed_arch &&
                             kernel.is_observed() && job.toolchain->find(ToolKind::external) == nullptr;
    return {hinted.empty() ? inputs_.get(kernel) : rows_of(hinted),
            context_.known.for_results(kernel, setting), notes_drift,
            hooks_.without_diagnosis ? nullptr : &verified_};
  }

  void record_results(LoadedJob& loaded, const Rows& inputs, const Judged& judged) {
    Job& job = *loaded.job;
    const Kernel& kernel = *job.kernel;
    if (hooks_.observed) hooks_.observed(job, inputs, judged.results);
    job.result.fingerprint = fingerprint_of(judged.results);
    job.result.code.unconfirmed_forms = judged.unconfirmed_forms;
    if (kernel.op().reports_fusion) job.result.note = fusion_of(kernel, inputs, judged.results);
    Tally tally = recorder_.identified(loaded, inputs, judged);
    if (!hooks_.without_diagnosis && !job.hint.empty() && !tally.wrong.empty())
      tally.wrong = {simplest_case(tally.wrong.front(), loaded.kernel, kernel, loaded.issues)};
    if (hooks_.without_diagnosis)
      record(job.result, kernel, loaded.issues, tally);
    else
      recorder_.record_and_diagnose(loaded, tally);
    if (kernel.is_packed() && !tally.wrong.empty()) {
      for (const KnownIssue* issue :
           context_.known.unstable_in(kernel, setting_on(device_.info(), setting_of(job)))) {
        // An entry of format 1 has no cure to try.
        if (issue->patterns.empty()) excuse(job.result, *issue);
      }
    }
    if (!device_.info().can.runs_machine_code && job.result.code.instructions.size() == 1 &&
        job.result.note.empty())
      job.result.note = "one instruction: the model judges the choice of it, and proves nothing about it";
  }

  /// The sweep of a bounded op finds its worst error, which matters most when it is over the bound.
  bool needs_more_cases(const LoadedJob& loaded) const {
    const Kernel& kernel = *loaded.job->kernel;
    const Counts& counts = loaded.job->result.counts;
    const bool is_settled = counts.mismatched > (kernel.approximation() == nullptr ? 0 : counts.checked / 4);
    return loaded.kernel.unit->request.with_sweeps && sweeps_wanted() && kernel.is_plain() &&
           !kernel.inputs().empty() && !is_settled;
  }

  void take(LoadedJob loaded, const Rows& inputs, const Observation& observation) {
    Job& job = *loaded.job;
    const Judged* const judged = judged_in(observation);
    if (judged == nullptr)
      recorder_.record_mishap(job, observation);
    else
      record_results(loaded, inputs, *judged);
    count(job);
    if (judged == nullptr || !needs_more_cases(loaded)) {
      recorder_.finish(job);
      return;
    }
    const std::scoped_lock lock(mutex_);
    (job.kernel->has_sweep() ? sweeps_ : samples_).push_back(std::move(loaded));
  }

  Device& device_;
  Context& context_;
  const RunHooks& hooks_;
  QuickInputs inputs_;
  VerifiedCases verified_;
  Recorder recorder_;
  std::optional<Progress> progress_;
  std::mutex mutex_;
  std::vector<LoadedJob> sweeps_;
  std::vector<LoadedJob> samples_;
};

}  // namespace

void skip_what_cannot_run(Plan& plan, const DeviceInfo& device) {
  for (Job& job : plan.jobs) {
    if (job.done) continue;
    for (const Op* op : job.kernel->ops()) {
      if (job.result.note.empty()) job.result.note = device.obstacle(*op, job.target);
    }
    job.done = !job.result.note.empty();
  }
}

void skip_what_proves_nothing(Plan& plan, const DeviceInfo& device) {
  for (Job& job : plan.jobs) {
    if (job.done || device.can.runs_machine_code || job.kernel->path() != Path::inline_asm ||
        job.toolchain->find(ToolKind::external) != nullptr)
      continue;
    job.result.note = "proves nothing on the model: the kernel is only the instruction under test";
    job.done = true;
  }
}

void describe_device(Environment& environment, const DeviceInfo& device) {
  environment.disassembler = device.decoder;
  for (const Arch gpu : device.confirmed_on) environment.confirmed_on.push_back(name_of(gpu));
  if (!device.arch) return;
  environment.gpus.push_back({device.name, name_of(*device.arch)});
  environment.driver = device.driver;
  environment.driver_cuda = device.cuda;
}

void run_plan(Plan& plan, Device& device, Context& context, const RunHooks& hooks) {
  Runner(device, context, hooks).run(plan);
}

}  // namespace intrincheck
