#include "harness/execute/compilation.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/emit/source.hpp"
#include "harness/execute/observation.hpp"
#include "harness/judge/selection.hpp"
#include "harness/result/findings.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/progress.hpp"
#include "harness/support/text.hpp"
#include "harness/toolchain/flags.hpp"
#include "harness/toolchain/machine_code.hpp"

namespace intrincheck {
namespace {

IssueList diagnostics_for(const Job& job, const Context& context) {
  return context.known.for_diagnostics(*job.kernel, setting_of(job));
}

void fail(Job& job, const Context& context, Stage stage, const std::string& message) {
  record_problem(job.result, *job.kernel, diagnostics_for(job, context), {Symptom::other, stage, message});
}

/// Whether a diagnostic says that the target lacks something, and not merely that something is wrong.
bool blames_target(const BuildError& error) {
  const auto says = [&](std::initializer_list<std::string_view> phrases) {
    return std::ranges::any_of(phrases,
                               [&](std::string_view phrase) { return contains(error.message, phrase); });
  };
  if (error.tool == ToolKind::ptxas)
    return says({"requires .target sm_", "not supported on .target", "requires .target compute_"});
  // The headers leave out what a target lacks.
  return says({"is undefined", "no suitable", "no instance of", "no matching function",
               "undeclared identifier", "incomplete type", "undefined template", "no member",
               "must be a class or namespace name"});
}

void check_kernel(Job& job, const ptx::Function* kernel, const Context& context) {
  const Stage stage = stage_of(job.toolchain->stages.front().kind);
  if (!job.is_supported()) {
    job.done = true;
    fail(job, context, Stage::undetermined,
         fmt::format("it compiled for {}, although it {}", job.result.arch, job.result.note));
  } else if (kernel == nullptr) {
    job.done = true;
    fail(job, context, stage, "its kernel is missing from the PTX");
  } else if (job.kernel->is_plain() && job.toolchain->find(ToolKind::external) == nullptr) {
    SelectionCheck check = check_selection(job.kernel->op(), job.target.arch, *kernel);
    job.result.code.lowering = name_of(check.lowering);
    job.result.code.instructions = std::move(check.instructions);
    if (!check.problem.empty()) fail(job, context, stage, check.problem);
  }
  if (job.result.findings.empty() && job.is_supported()) {
    for (const KnownIssue* issue : diagnostics_for(job, context)) {
      if (issue->is_expected_of(*job.kernel, setting_of(job)))
        job.result.unexpected_passes.push_back(issue->id);
    }
  }
}

void check_machine_code(Job& job, std::vector<std::string> opcodes, const Context& context) {
  const Selection& wanted = job.kernel->op().selection;
  job.result.code.machine_code = std::move(opcodes);
  const auto is_wanted = [&](const std::string& opcode) { return glob_matches(wanted.machine, opcode); };
  if (job.result.code.lowering != "native" || wanted.machine.empty() ||
      std::ranges::any_of(job.result.code.machine_code, is_wanted))
    return;
  fail(job, context, Stage::ptxas,
       fmt::format("expected {} in the machine code, but it has {}", wanted.machine,
                   fmt::join(job.result.code.machine_code, ", ")));
}

}  // namespace

Setting setting_of(const Job& job) {
  return {.path = job.kernel->path(),
          .target = job.target.arch,
          .toolchain = job.toolchain,
          .flags = float_flags_of(*job.toolchain)};
}

Setting setting_on(const DeviceInfo& device, Setting setting) {
  const ToolKind last = setting.toolchain->stages.back().kind;
  setting.hardware = device.arch.value_or(observed_arch);
  setting.execution =
      device.execution(setting.target.value(), last != ToolKind::driver_jit && last != ToolKind::external);
  if (setting.execution == Execution::jit) setting.jit = Version::parse(device.cuda).value_or(Version{});
  return setting;
}

void settle_rejection(Job& job, const BuildError& error, const IssueList& issues) {
  job.done = true;
  if (!job.is_supported() && blames_target(error)) return;
  if (error.tool == ToolKind::ptxas && job.kernel->path() != Path::ir &&
      contains(error.message, "requires PTX ISA .version")) {
    job.result.verdict = Verdict::unsupported;
    job.result.note = "needs a newer ptxas: " + error.message;
    return;
  }
  if (error.tool == ToolKind::external) {
    job.result.note = error.message;
    return;
  }
  Problem problem = problem_in(error).value();
  if (!job.is_supported()) problem.message.insert(0, "rejected, but not for its target: ");
  record_problem(job.result, *job.kernel, issues, problem);
}

void check_unit(const Batch& batch, const Unit& unit, const Context& context) {
  ptx::Module module;
  std::string problem;
  try {
    module = ptx::parse(unit.ptx);
  } catch (const ptx::SyntaxError& error) {
    problem = std::string("the compiler's output cannot be read: ") + error.what();
  }
  std::map<std::string, std::vector<std::string>> opcodes;
  if (context.disassembler && !unit.cubin.empty())
    opcodes = machine_opcodes(*context.disassembler, unit.cubin, context.build);
  for (std::size_t position = 0; position < unit.members.size(); ++position) {
    Job* const job = batch.jobs.at(unit.members[position]);
    if (job == nullptr || job->done) continue;
    if (problem.empty()) {
      check_kernel(*job, module.find(kernel_name(position)), context);
      if (const auto found = opcodes.find(kernel_name(position)); found != opcodes.end())
        check_machine_code(*job, found->second, context);
    } else {
      fail(*job, context, Stage::undetermined, problem);
    }
  }
}

void check_compilation(Plan& plan, const Context& context,
                       const std::function<void(std::size_t, const Compiled&)>& keep) {
  // Only an assembler can refuse an instruction, and LLVM has no list of what a target lacks.
  for (Job& job : plan.jobs) {
    const bool is_assembled = job.toolchain->stages.back().kind != ToolKind::driver_jit;
    const bool is_absent = !job.kernel->targets().includes(job.target) && job.compiler_obstacle().empty();
    if (is_absent && is_assembled && job.kernel->is_plain() && job.kernel->path() != Path::ir)
      job.done = false;
  }
  make_batches(plan, context.tier == Tier::full);
  Progress progress(context.progress, "compiling", std::ranges::count(plan.jobs, false, &Job::done));
  parallel_for(plan.batches.size(), [&](std::size_t b) {
    const Batch& batch = plan.batches[b];
    std::vector<const Kernel*> kernels;
    kernels.reserve(batch.jobs.size());
    for (const Job* job : batch.jobs) kernels.push_back(job->kernel);
    const Compiled compiled = compile(kernels, batch.request, context.build);
    for (const Rejection& rejection : compiled.rejections) {
      Job& job = *batch.jobs.at(rejection.member);
      settle_rejection(job, rejection.error, diagnostics_for(job, context));
    }
    for (const Unit& unit : compiled.units) check_unit(batch, unit, context);
    if (keep) keep(b, compiled);
    for (Job* job : batch.jobs) {
      if (!job->done && job->result.verdict == Verdict::not_run) job->result.verdict = Verdict::pass;
      job->done = true;
      progress.advance(1, is_failure(job->result.verdict) ? 1 : 0);
    }
  });
}

}  // namespace intrincheck
