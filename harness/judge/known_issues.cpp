#include "harness/judge/known_issues.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "harness/judge/interpreter.hpp"
#include "harness/kernel/text.hpp"
#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::array<std::string_view, 6> stage_names{"undetermined", "front-end",  "llvm",
                                                      "ptxas",        "driver-jit", "hardware"};

/// The release of what plays this stage. Empty if nothing does; without numbers if its release does not
/// count.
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

template <class T>
bool allows(const std::vector<T>& list, std::optional<T> value) {
  return list.empty() || (value && std::ranges::find(list, *value) != list.end());
}

void require_inputs(const KnownIssue& issue, const Program& expression, const Kernel& kernel,
                    const Terms& inputs) {
  if (expression.input_count() > inputs.size()) {
    throw UserError(fmt::format("known issue {}: {} uses an input that {} does not have", issue.id,
                                text_of(expression), kernel.name()));
  }
}

Term holds(const KnownIssue& issue, const Kernel& kernel, const Terms& inputs) {
  require_inputs(issue, *issue.when, kernel, inputs);
  return trace_of(*issue.when, inputs).outputs.front().value != 0;
}

/// What a kernel gives if each op that has buggy semantics shows them.
Outcomes buggy_outcomes(const KnownIssue& issue, const Kernel& kernel, const Terms& inputs) {
  if (std::ranges::none_of(kernel.ops(), [](const Op* op) { return static_cast<bool>(op->buggy_semantics); }))
    throw UserError(fmt::format("known issue {}: {} has no traced result", issue.id, kernel.name()));
  return trace_of(kernel.program(), inputs,
                  [](const Op& op, const Terms& operands, const Term&) {
                    return op.buggy_semantics ? op.buggy_semantics(operands) : op.outcomes(operands);
                  })
      .outputs;
}

}  // namespace

std::string_view name_of(Stage stage) { return stage_names.at(static_cast<std::size_t>(stage)); }

std::optional<Stage> parse_stage(std::string_view name) {
  const auto* const found = std::ranges::find(stage_names, name);
  return found == stage_names.end() ? std::nullopt
                                    : std::optional(static_cast<Stage>(found - stage_names.begin()));
}

bool KnownIssue::names(const Kernel& kernel) const {
  for (std::size_t p = 0; kernel.is_packed() && p < kernel.program_count(); ++p) {
    if (names(kernel.part(p))) return true;
  }
  if (kernel.is_packed()) return false;
  const auto matches = [&](const std::string& name) {
    return std::ranges::any_of(
        programs, [&](const std::string& glob) { return glob == name || glob_matches(glob, name); });
  };
  // Under some flags an op is another, with that one's defects.
  const Op* const other = kernel.op().stands_for;
  return matches(kernel.name()) || (other != nullptr && kernel.is_plain() && matches(other->id));
}

bool KnownIssue::applies_in(const Setting& setting) const {
  const bool needs_machine_code = stage == Stage::driver_jit || (stage == Stage::ptxas && diagnostic.empty());
  if ((needs_machine_code || stage == Stage::hardware) && !setting.hardware) return false;
  if (needs_machine_code && setting.execution == Execution::model) return false;
  if (!allows(paths, std::optional(setting.path)) ||
      !allows(archs, stage == Stage::hardware ? setting.hardware : setting.target))
    return false;
  if (!std::ranges::all_of(flags, [&](bool FloatFlags::* flag) { return setting.flags.*flag; })) return false;
  const auto version = version_at(stage, setting);
  return version && (!first_version || version->compare(*first_version) >= 0) &&
         (!last_version || version->compare(*last_version) <= 0);
}

Term KnownIssue::condition(const Kernel& kernel, const Terms& inputs) const {
  if (!when) return 1;
  if (operands_of.empty()) return holds(*this, kernel, inputs);
  Term for_any_call = 0;
  trace_of(kernel.program(), inputs, [&](const Op& op, const Terms& operands, const Term& runs) {
    if (glob_matches(operands_of, op.id))
      for_any_call = for_any_call | (runs & holds(*this, kernel, operands));
    return op.outcomes(operands);
  });
  return for_any_call;
}

Terms KnownIssue::wrong_words(const Kernel& kernel, const Terms& inputs, const Terms& actual) const {
  if (gives_anything) return actual;
  if (gives) require_inputs(*this, *gives, kernel, inputs);
  Outcomes wrong = gives ? outcomes_of(*gives, inputs) : buggy_outcomes(*this, kernel, inputs);
  // The results after those that the entry gives must be right.
  const Outcomes right = outcomes_of(kernel.program(), inputs);
  while (wrong.size() < right.size()) wrong.push_back(right[wrong.size()]);
  const std::vector<Type> types = kernel.result_words();
  Terms words;
  for (const Outcome& word : in_words(kernel, wrong)) {
    const Term& got = actual.at(words.size());
    words.push_back(is_exact(word).is(1)
                        ? word.value
                        : select(intrincheck::allows(types[words.size()], word, got), got, word.value));
  }
  return words;
}

IssueList KnownIssues::matching(const Kernel& kernel, const Setting& setting, bool with_diagnostic) const {
  IssueList found;
  for (const KnownIssue& issue : issues_) {
    if (issue.diagnostic.empty() != with_diagnostic && issue.covers(kernel, setting)) found.push_back(&issue);
  }
  return found;
}

IssueList KnownIssues::of_faults(const Setting& setting) const {
  IssueList found;
  for (const KnownIssue& issue : issues_) {
    if (is_on_gpu(setting.execution) && contains(issue.diagnostic, "CUDA_ERROR_") &&
        issue.applies_in(setting))
      found.push_back(&issue);
  }
  return found;
}

IssueList KnownIssues::for_results(const Kernel& kernel, const Setting& setting) const {
  return kernel.is_packed() ? IssueList{} : matching(kernel, setting, false);
}
const KnownIssue* KnownIssues::unstable_in(const Kernel& kernel, const Setting& setting) const {
  const IssueList issues = matching(kernel, setting, false);
  const auto found = std::ranges::find(issues, true, &KnownIssue::is_unstable);
  return found == issues.end() ? nullptr : *found;
}

IssueList KnownIssues::for_diagnostics(const Kernel& kernel, const Setting& setting) const {
  return matching(kernel, setting, true);
}

}  // namespace intrincheck
