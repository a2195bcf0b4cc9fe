#include "harness/tier/examples.hpp"

#include <algorithm>
#include <ranges>

#include "harness/execute/compilation.hpp"
#include "harness/tier/run.hpp"
#include "harness/toolchain/flags.hpp"

namespace intrincheck {
namespace {

/// For each release, with opt and without: the last toolchain that has the defect's flags and no others.
std::map<std::pair<std::vector<int>, bool>, const Toolchain*> toolchains_by_release(
    const Defect& defect, Path path, Target target, std::span<const Toolchain> toolchains) {
  std::map<std::pair<std::vector<int>, bool>, const Toolchain*> chosen;
  for (const Toolchain& each : toolchains) {
    const FloatFlags flags = float_flags_of(each);
    const std::optional<Version> version = version_at(defect.stage, {.toolchain = &each});
    const bool has_flags = defect.flags.empty()
                               ? flags == FloatFlags{}
                               : std::ranges::all_of(defect.flags, [&](auto flag) { return flags.*flag; });
    if (!version || !has_flags || !each.compiles(path) || each.lacking(target.arch) != nullptr) continue;
    chosen[{version->release().numbers, each.find(ToolKind::opt) != nullptr}] = &each;
  }
  return chosen;
}

struct Attempt {
  std::size_t row;
  Version release;
  const Job* job;
};

void add_once(std::vector<Target>& targets, Target target) {
  if (!std::ranges::contains(targets, target)) targets.push_back(target);
}

void enter(DefectTable& table, const Attempt& attempt) {
  const Result& result = attempt.job->result;
  if (result.verdict == Verdict::unsupported || result.verdict == Verdict::not_run) return;
  DefectRow& row = table.rows[attempt.row];
  auto release =
      std::ranges::lower_bound(row.releases, attempt.release.numbers, {},
                               [](const DefectRow::Release& each) { return each.version.numbers; });
  if (release == row.releases.end() || release->version.numbers != attempt.release.numbers)
    release = row.releases.insert(release, {attempt.release});
  add_once(release->tried, attempt.job->target);
  if (is_failure(result.verdict))
    table.unexplained.push_back(result);
  else if (std::ranges::contains(result.findings, row.defect->id, &Finding::known))
    add_once(release->shown, attempt.job->target);
}

}  // namespace

DefectTable measure_defects(std::span<const Defect* const> defects, std::span<const Target> targets,
                            std::span<const Toolchain> toolchains, Device& device, Context& context) {
  require_targets(targets, toolchains);
  DefectTable table;
  Plan to_run;
  // A target that lacks an op may still accept it.
  Plan to_compile;
  for (Plan* plan : {&to_run, &to_compile}) plan->toolchains.assign_range(toolchains);
  std::vector<Attempt> attempts;
  for (const Defect* defect : defects) {
    for (const auto& [target, example] : std::views::cartesian_product(
             targets, defect->examples | std::views::transform([](const Kernel& each) { return &each; }))) {
      const bool is_absent =
          defect->kind == DefectKind::undocumented_form && !example->targets().includes(target);
      for (const auto& [release, toolchain] :
           toolchains_by_release(*defect, example->path(), target, toolchains)) {
        Plan& plan = is_absent ? to_compile : to_run;
        Job& job = plan.add_job(*example, plan.toolchains[toolchain - toolchains.data()], target);
        job.is_likely_rejected = defect->kind == DefectKind::crash;
        if (example == &defect->examples.front()) job.hint = defect->example_inputs;
        attempts.push_back({table.rows.size(), {release.first}, &job});
      }
    }
    table.rows.push_back({defect});
  }
  check_compilation(to_compile, context);
  run_plan(to_run, device, context, {.without_sweeps = true, .without_diagnosis = true});
  for (const Attempt& attempt : attempts) enter(table, attempt);
  return table;
}

}  // namespace intrincheck
