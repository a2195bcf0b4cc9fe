#include "harness/flow/run.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "harness/flow/compilation.hpp"
#include "harness/flow/diagnosis.hpp"
#include "harness/flow/inputs.hpp"
#include "harness/flow/samples.hpp"
#include "harness/report/findings.hpp"
#include "harness/report/progress.hpp"
#include "harness/search/chain_inputs.hpp"
#include "harness/support/error.hpp"
#include "harness/support/hash.hpp"
#include "harness/support/parallel.hpp"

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
std::string fusion_of(const Program& program, Rows rows, const Columns& actual) {
  // Flags may allow only one of them.
  const Op& op = program.op().declared != nullptr ? *program.op().declared : program.op();
  const Outcome allowed =
      Expectation(program.is_plain() ? plain_program(op) : program, program.input_terms()).words().front();
  const int width = program.results().front().stride();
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
      : device_(device), context_(context), hooks_(hooks), inputs_(context.seed) {}

  void run(Plan& plan) {
    if (!hooks_.observed) skip_what_proves_nothing(plan, device_.info());
    skip_what_cannot_run(plan, device_.info());
    if (plan.batches.empty()) make_batches(plan, sweeps_wanted());
    const auto lacks_sweeps = [](const Batch& batch) {
      return !batch.request.with_sweeps && !batch.stored->units.empty() &&
             !batch.request.toolchain->compiles(Path::ir);
    };
    if (sweeps_wanted() && std::ranges::any_of(plan.batches, [&](const Batch& batch) {
          return batch.stored && lacks_sweeps(batch);
        })) {
      throw UserError(
          "the bundle has no sweep kernels; make it with compile --tier full, or run the quick tier");
    }
    {
      Progress progress(context_.progress, "running", std::ranges::count(plan.jobs, false, &Job::done));
      load_and_use(device_, plan.batches.size(), [&](std::size_t b) {
        return [&, b, units = load_batch(plan.batches[b], progress)] {
          run_batch(plan.batches[b], units, progress);
        };
      });
    }
    run_sweeps(sweeps_, device_, context_);
    run_samples(samples_, context_);
  }

 private:
  bool sweeps_wanted() const {
    return context_.tier == Tier::full && !hooks_.without_sweeps && device_.info().can.runs_sweeps;
  }

  struct Loaded {
    std::vector<std::size_t> members;
    std::shared_ptr<Module> module;
    std::shared_ptr<Diagnosis> diagnosis;
  };

  std::vector<Loaded> load_batch(const Batch& batch, Progress& progress) {
    std::vector<Job*> open;
    std::ranges::copy_if(batch.jobs, std::back_inserter(open),
                         [](const Job* job) { return job != nullptr && !job->done; });
    if (open.empty()) return {};
    if (device_.is_lost()) {
      for (Job* job : open) job->result.note = "the GPU was lost before its turn";
      return {};
    }
    Compiled compiled = compile_batch(batch, context_);
    for (Job* job : open) {
      if (!job->done) continue;
      progress.advance(1, is_failure(job->result.verdict) ? 1 : 0);
    }
    std::vector<Loaded> units;
    for (Unit& unit : compiled.units) {
      const std::shared_ptr<Module> module =
          load_for(device_, batch.request.target.arch, unit.ptx, unit.cubin);
      units.push_back(
          {unit.members, module,
           std::make_shared<Diagnosis>(device_, context_, batch.request, std::move(unit), module)});
    }
    return units;
  }

  void run_batch(const Batch& batch, const std::vector<Loaded>& units, Progress& progress) {
    for (const Loaded& unit : units) {
      parallel_for(unit.members.size(), [&](std::size_t position) {
        Job* const job = batch.jobs.at(unit.members[position]);
        if (job == nullptr || job->done) return;
        run_job(*job, unit.module, unit.diagnosis, position, batch.request.with_sweeps);
        progress.advance(1, is_failure(job->result.verdict) ? 1 : 0);
      });
    }
  }

  void run_job(Job& job, const std::shared_ptr<Module>& module, const std::shared_ptr<Diagnosis>& diagnosis,
               std::size_t position, bool has_sweep) {
    const Program& program = *job.program;
    const DeviceInfo& info = device_.info();
    const Setting setting = setting_on(info, setting_of(job));
    job.result.execution = setting.execution;

    // What is unspecified depends on the code as well as on the GPU, and was observed only for single ops.
    const bool notes_drift = info.arch == observed_arch && job.target.arch == observed_arch &&
                             program.is_observed() && job.toolchain->find(ToolKind::external) == nullptr;
    PendingSweep sweep{
        &job,
        module,
        diagnosis,
        {&program, module.get(), position, context_.known.for_results(program, setting), notes_drift}};
    const bool ran = attempt(job, context_, [&] {
      const Columns hinted = job.hint.empty() ? Columns{} : chain_inputs(program, hinted_cases, job.hint);
      const Rows inputs = hinted.empty() ? inputs_.get(program) : rows_of(hinted);
      const Columns actual = module->run(position, program, inputs);
      if (hooks_.observed) hooks_.observed(job, inputs, actual);
      job.result.fingerprint = fingerprint_of(actual);
      job.result.unconfirmed_forms = module->unconfirmed_forms(position);
      if (program.op().reports_fusion) job.result.note = fusion_of(program, inputs, actual);
      const IssueList& issues = sweep.kernel.issues;
      const Judge judge(program, issues, notes_drift);
      Tally tally = judge.judge(inputs, rows_of(actual),
                                hooks_.without_diagnosis ? fastest_engine() : Engine::multiprecision);
      if (!hooks_.without_diagnosis && !job.hint.empty() && !tally.wrong.empty())
        tally.wrong = {diagnosis->simplified(program, position, judge, tally.wrong.front())};
      record(job.result, program, issues, tally);
      if (!hooks_.without_diagnosis) name_stage(job.result, sweep, tally);
    });
    if (ran && !info.can.runs_machine_code && job.result.instructions.size() == 1 &&
        job.result.note.empty()) {
      job.result.note = "one instruction: the model judges the choice of it, and proves nothing about it";
    }
    // The sweep of a bounded op finds its worst error, which matters most when it is over the bound.
    const bool is_settled = job.result.counts.mismatched >
                            (program.approximation() == nullptr ? 0 : job.result.counts.checked / 4);
    if (!ran || !has_sweep || !sweeps_wanted() || !program.is_plain() || program.inputs().empty() ||
        is_settled) {
      finish(job, context_);
      return;
    }
    const std::scoped_lock lock(mutex_);
    (program.has_sweep() ? sweeps_ : samples_).push_back(std::move(sweep));
  }

  Device& device_;
  Context& context_;
  const RunHooks& hooks_;
  QuickInputs inputs_;
  std::mutex mutex_;
  std::vector<PendingSweep> sweeps_;
  std::vector<PendingSweep> samples_;
};

}  // namespace

void skip_what_cannot_run(Plan& plan, const DeviceInfo& device) {
  for (Job& job : plan.jobs) {
    if (job.done) continue;
    for (const Op* op : job.program->ops()) {
      if (job.result.note.empty()) job.result.note = device.obstacle(*op, job.target);
    }
    job.done = !job.result.note.empty();
  }
}

void skip_what_proves_nothing(Plan& plan, const DeviceInfo& device) {
  for (Job& job : plan.jobs) {
    if (job.done || device.can.runs_machine_code || job.program->path() != Path::inline_asm ||
        job.toolchain->find(ToolKind::external) != nullptr)
      continue;
    job.result.note = "proves nothing on the model: the kernel is only the instruction under test";
    job.done = true;
  }
}

Setting setting_on(const DeviceInfo& device, Setting setting) {
  const ToolKind last = setting.toolchain->stages.back().kind;
  setting.hardware = device.arch.value_or(observed_arch);
  setting.execution =
      device.execution(setting.target.value(), last != ToolKind::driver_jit && last != ToolKind::external);
  if (setting.execution == Execution::jit) setting.jit = Version::parse(device.cuda).value_or(Version{});
  return setting;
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
