#include "harness/execute/plan.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "harness/emit/cuda_printer.hpp"
#include "harness/result/findings.hpp"
#include "harness/support/error.hpp"
#include "harness/support/parallel.hpp"
#include "harness/toolchain/flags.hpp"

namespace intrincheck {
namespace {

/// Starting a compiler costs as much as a dozen kernels; beyond some hundreds, each kernel gets slower.
constexpr std::size_t min_batch = 12;
constexpr std::size_t max_batch = 160;
constexpr std::size_t max_llvm_batch = 64;

}  // namespace

std::string Job::obstacle() const {
  return kernel->targets().includes(target) ? compiler_obstacle() : kernel->targets().requirement();
}

std::string Job::compiler_obstacle() const {
  if (const Tool* tool = toolchain->lacking(target.arch))
    return tool->label() + " has no " + name_of(target.arch);
  for (const Op* op : kernel->ops()) {
    if (!toolchain->has(*op))
      return (op->path == Path::ir ? "needs LLVM " : "needs CUDA ") + std::string(op->first_release) +
             " or later";
  }
  return "";
}

Job& Plan::add_job(const Kernel& kernel, const Toolchain& toolchain, Target target) {
  const FloatFlags flags = float_flags_of(toolchain);
  const bool is_as_declared = flags == FloatFlags{} && kernel.op().declared == nullptr;
  const Kernel& own = is_as_declared ? kernel : kernels.emplace_back(kernel.under(flags));
  Job& job = jobs.emplace_back(Job{&own, &toolchain, target, blank_result(own)});
  job.result.arch = target.name();
  job.result.toolchain = toolchain.label(target);
  if (!job.is_supported()) {
    job.result.verdict = Verdict::unsupported;
    job.result.note = job.obstacle();
    job.done = true;
  }
  return job;
}

std::vector<Result> Plan::results() const {
  std::vector<Result> all;
  all.reserve(jobs.size());
  for (const Job& job : jobs) all.push_back(job.result);
  return all;
}

void require_targets(std::span<const Target> targets, std::span<const Toolchain> toolchains) {
  for (const Target target : targets) {
    if (target.arch < oldest_arch)
      throw UserError(
          fmt::format("{} is older than {}, the first that is tested", target.name(), name_of(oldest_arch)));
    const auto lacks = [&](const Toolchain& each) { return each.lacking(target.arch) != nullptr; };
    if (toolchains.empty() || !std::ranges::all_of(toolchains, lacks)) continue;
    const Tool& tool = *toolchains.front().lacking(target.arch);
    throw UserError(fmt::format("{} has no {}; its targets are {} to {}, and --cuda chooses another toolkit",
                                tool.label(), name_of(target.arch), name_of(tool.archs.front()),
                                name_of(tool.archs.back())));
  }
}

std::vector<Target> default_targets_of(std::span<const Toolchain> toolchains) {
  std::vector<Target> targets = default_targets();
  std::erase_if(targets, [&](Target target) {
    return std::ranges::all_of(toolchains,
                               [&](const Toolchain& each) { return each.lacking(target.arch) != nullptr; });
  });
  return targets;
}

Plan make_plan(std::vector<Kernel> kernels, std::span<const Target> targets,
               std::vector<Toolchain> toolchains) {
  require_targets(targets, toolchains);
  Plan plan;
  std::ranges::move(kernels, std::back_inserter(plan.kernels));
  std::ranges::move(toolchains, std::back_inserter(plan.toolchains));
  // Jobs add programs of their own.
  for (std::size_t p = 0; p < kernels.size(); ++p) {
    for (const Target target : targets) {
      for (const Toolchain& toolchain : plan.toolchains) {
        if (toolchain.compiles(plan.kernels[p].path())) plan.add_job(plan.kernels[p], toolchain, target);
      }
    }
  }
  return plan;
}

void make_batches(Plan& plan, bool with_sweeps) {
  using Key = std::tuple<std::size_t, bool, std::string, std::size_t, Target, Path, bool>;
  std::map<Key, Batch, std::greater<>> groups;
  std::map<const Toolchain*, std::size_t> order;
  for (const Toolchain& toolchain : plan.toolchains) order.emplace(&toolchain, order.size());
  std::size_t count = 0;
  for (Job& job : plan.jobs) {
    if (job.done) continue;
    const Target target = job.is_supported() ? job.kernel->targets().compiled_for(job.target) : job.target;
    // Those that need the slow headers go first.
    Batch& group =
        groups[{job.is_likely_rejected ? count + 1 : 0, job.is_supported(), cuda_includes({&job.kernel, 1}),
                order.at(job.toolchain), target, job.kernel->path(), job.kernel->is_ptx()}];
    group.request = {job.toolchain, target,
                     with_sweeps && job.kernel->path() != Path::ir && !job.kernel->is_ptx()};
    group.jobs.push_back(&job);
    ++count;
  }

  const std::size_t size = std::clamp(count / (2 * thread_count()), min_batch, max_batch);
  plan.batches.clear();
  for (const auto& [key, group] : groups) {
    // llc stops at its first failure, and old releases have many.
    const std::size_t limit = std::get<Path>(key) == Path::ir ? std::min(size, max_llvm_batch) : size;
    const std::size_t parts = (group.jobs.size() + limit - 1) / limit;
    const auto boundary = [&](std::size_t part) {
      return group.jobs.begin() + static_cast<std::ptrdiff_t>(part * group.jobs.size() / parts);
    };
    for (std::size_t part = 0; part < parts; ++part)
      plan.batches.push_back({{boundary(part), boundary(part + 1)}, group.request});
  }
}

}  // namespace intrincheck
