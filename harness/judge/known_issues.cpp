#include "harness/judge/known_issues.hpp"

#include <algorithm>
#include <array>

#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::array<std::string_view, 6> stage_names{"undetermined", "front-end",  "llvm",
                                                      "ptxas",        "driver-jit", "hardware"};

template <class T>
bool admits(const std::vector<T>& list, std::optional<T> value) {
  return list.empty() || (value && std::ranges::find(list, *value) != list.end());
}

}  // namespace

std::string_view name_of(Stage stage) { return stage_names.at(static_cast<std::size_t>(stage)); }

std::optional<Stage> parse_stage(std::string_view name) {
  const auto* const found = std::ranges::find(stage_names, name);
  return found == stage_names.end() ? std::nullopt
                                    : std::optional(static_cast<Stage>(found - stage_names.begin()));
}

std::optional<Version> version_at(Stage stage, const Setting& setting) {
  if (setting.toolchain == nullptr || stage == Stage::hardware || stage == Stage::undetermined)
    return Version{};
  const auto of = [&](std::initializer_list<ToolKind> kinds) -> std::optional<Version> {
    for (const ToolKind kind : kinds) {
      if (const Tool* tool = setting.toolchain->find(kind)) return tool->version;
    }
    return std::nullopt;
  };
  if (stage == Stage::front_end) return of({ToolKind::nvrtc, ToolKind::nvcc});
  if (stage == Stage::llvm) return of({ToolKind::llc, ToolKind::clang});
  // The driver's JIT is a build of ptxas, and so is the last part of NVRTC.
  if (stage == Stage::driver_jit || setting.jit) return setting.jit;
  return of({ToolKind::ptxas, ToolKind::nvrtc});
}

bool Defect::has_example(const Kernel& kernel) const {
  return std::ranges::any_of(examples, [&](const Kernel& each) {
    return each.path() == kernel.path() && each.text() == kernel.text();
  });
}

std::vector<Match> KnownIssue::matches(const Kernel& kernel) const {
  std::vector<Match> all;
  for (const Pattern& pattern : patterns) all.append_range(pattern.matches(kernel));
  const std::size_t used = std::max(when ? when->input_count() : 0, gives ? gives->input_count() : 0);
  std::erase_if(all, [&](const Match& match) {
    const Op& op = *kernel.program(match.program).code[match.root].op;
    return (used > 0 && !match.variables.contains(used - 1)) ||
           (diagnostic.empty() && names_result && !gives && !op.buggy_semantics);
  });
  return all;
}

bool KnownIssue::names(const Kernel& kernel) const {
  if (!patterns.empty()) return !matches(kernel).empty();
  for (std::size_t p = 0; kernel.is_packed() && p < kernel.program_count(); ++p) {
    if (names(kernel.part(p))) return true;
  }
  if (kernel.is_packed()) return false;
  const auto is_named = [&](const std::string& name) {
    return std::ranges::any_of(
        programs, [&](const std::string& glob) { return glob == name || glob_matches(glob, name); });
  };
  // Under some flags an op is another, with that one's defects.
  const Op* const other = kernel.op().stands_for;
  return is_named(kernel.name()) || (other != nullptr && kernel.is_plain() && is_named(other->id));
}

Bits KnownIssue::wrong_bits_in(const Kernel& kernel) const {
  const auto gives_result = [&](const Match& match) {
    return match.program == 0 && kernel.program().outputs.front() == Operand::of_result(match.root);
  };
  return wrong_bits != 0 && (patterns.empty() || std::ranges::any_of(matches(kernel), gives_result))
             ? wrong_bits
             : 0;
}

bool KnownIssue::has_message(const std::string& message) const {
  return !diagnostic.empty() && glob_matches("*" + diagnostic + "*", message);
}

bool KnownIssue::applies_in(const Setting& setting) const {
  const bool needs_machine_code = stage == Stage::driver_jit || (stage == Stage::ptxas && diagnostic.empty());
  if ((needs_machine_code || stage == Stage::hardware) && !setting.hardware) return false;
  if (needs_machine_code && setting.execution == Execution::model) return false;
  if (!admits(paths, std::optional(setting.path))) return false;
  if (!std::ranges::all_of(flags, [&](bool FloatFlags::* flag) { return setting.flags.*flag; })) return false;
  const auto version = version_at(stage, setting);
  if (!version || (fixed_in && !version->numbers.empty() && std::is_gteq(version->compare(*fixed_in))))
    return false;
  // Recorded results name no tools, so there it must have been seen on their architecture.
  const bool goes_by_cause = !patterns.empty() && (setting.toolchain != nullptr || stage == Stage::hardware);
  return goes_by_cause || is_expected_in(setting);
}

bool KnownIssue::is_expected_in(const Setting& setting) const {
  const auto version = version_at(stage, setting);
  return version && admits(archs, stage == Stage::hardware ? setting.hardware : setting.target) &&
         (!first_version || std::is_gteq(version->compare(*first_version))) &&
         (!last_version || std::is_lteq(version->compare(*last_version)));
}

bool KnownIssue::is_expected_of(const Kernel& kernel, const Setting& setting) const {
  return !is_unstable && is_expected_in(setting) && (patterns.empty() || has_example(kernel));
}

IssueList KnownIssues::matching(const Kernel& kernel, const Setting& setting,
                                const std::function<bool(const KnownIssue&)>& is_wanted) const {
  IssueList found;
  for (const KnownIssue& issue : issues_) {
    if (is_wanted(issue) && issue.applies_in(setting) && issue.names(kernel)) found.push_back(&issue);
  }
  return found;
}

IssueList KnownIssues::of_faults(const Setting& setting) const {
  IssueList found;
  for (const KnownIssue& issue : issues_) {
    if (is_on_gpu(setting.execution) && issue.diagnostic.contains("CUDA_ERROR_") && issue.applies_in(setting))
      found.push_back(&issue);
  }
  return found;
}

IssueList KnownIssues::for_results(const Kernel& kernel, const Setting& setting) const {
  return matching(kernel, setting, [&](const KnownIssue& each) {
    return each.diagnostic.empty() && !each.needs_cure() && !(kernel.is_packed() && each.patterns.empty());
  });
}

IssueList KnownIssues::needing_cure(const Kernel& kernel, const Setting& setting) const {
  return matching(kernel, setting,
                  [](const KnownIssue& each) { return each.diagnostic.empty() && each.needs_cure(); });
}

IssueList KnownIssues::unstable_in(const Kernel& kernel, const Setting& setting) const {
  return matching(kernel, setting,
                  [](const KnownIssue& each) { return each.diagnostic.empty() && each.is_unstable; });
}

IssueList KnownIssues::for_diagnostics(const Kernel& kernel, const Setting& setting) const {
  return matching(kernel, setting, [](const KnownIssue& each) { return !each.diagnostic.empty(); });
}

}  // namespace intrincheck
