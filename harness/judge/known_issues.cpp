#include "harness/judge/known_issues.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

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

int highest_input(const Expression& expression) {
  int highest = expression.input;
  for (const Expression& argument : expression.arguments)
    highest = std::max(highest, highest_input(argument));
  return highest;
}

Outcomes evaluated(const KnownIssue& issue, const Expression& expression, const Program& program,
                   const Terms& inputs) {
  if (std::cmp_greater_equal(highest_input(expression), inputs.size())) {
    throw UserError(fmt::format("known issue {}: {} uses an input that {} does not have", issue.id,
                                text_of(expression), program.name()));
  }
  return outcomes_of(expression, inputs);
}

Term holds_within(const KnownIssue& issue, const Expression& expression, const Program& program,
                  const Terms& inputs) {
  Term holds = 0;
  for (const Expression& argument : expression.arguments)
    holds = holds | holds_within(issue, argument, program, inputs);
  if (!expression.is_call() || !glob_matches(issue.operands_of, expression.op->id)) return holds;
  Terms operands;
  for (const Expression& argument : expression.arguments)
    operands.push_back(outcomes_of(argument, inputs).front().value);
  return holds | (evaluated(issue, *issue.when, program, operands).front().value != 0);
}

}  // namespace

std::string_view name_of(Stage stage) { return stage_names.at(static_cast<std::size_t>(stage)); }

std::optional<Stage> parse_stage(std::string_view name) {
  const auto* const found = std::ranges::find(stage_names, name);
  return found == stage_names.end() ? std::nullopt
                                    : std::optional(static_cast<Stage>(found - stage_names.begin()));
}

bool KnownIssue::names(const Program& program) const {
  const auto matches = [&](const std::string& name) {
    return std::ranges::any_of(
        programs, [&](const std::string& glob) { return glob == name || glob_matches(glob, name); });
  };
  // Under some flags an op is another, with that one's defects.
  const Op* const other = program.op().stands_for;
  return matches(program.name()) || (other != nullptr && program.is_plain() && matches(other->id));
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

Term KnownIssue::condition(const Program& program, const Terms& inputs) const {
  if (!when) return 1;
  return operands_of.empty() ? evaluated(*this, *when, program, inputs).front().value != 0
                             : holds_within(*this, program.root(), program, inputs);
}

Terms KnownIssue::wrong_words(const Program& program, const Terms& inputs, const Terms& actual) const {
  if (gives_anything) return actual;
  const std::optional<Outcomes> given =
      gives ? evaluated(*this, *gives, program, inputs) : traced_outcomes_of(program.root(), inputs);
  if (!given) throw UserError(fmt::format("known issue {}: {} has no traced result", id, program.name()));
  Outcomes wrong = *given;
  // The results after those that the entry gives must be right.
  const Outcomes right = outcomes_of(program.root(), inputs);
  while (wrong.size() < right.size()) wrong.push_back(right[wrong.size()]);
  const std::vector<Type> types = program.result_words();
  Terms words;
  for (const Outcome& word : program.in_words(wrong)) {
    const Term& got = actual.at(words.size());
    words.push_back(is_exact(word).is(1)
                        ? word.value
                        : select(intrincheck::allows(types[words.size()], word, got), got, word.value));
  }
  return words;
}

IssueList KnownIssues::matching(const Program& program, const Setting& setting, bool with_diagnostic) const {
  IssueList found;
  for (const KnownIssue& issue : issues_) {
    if (issue.diagnostic.empty() != with_diagnostic && issue.covers(program, setting))
      found.push_back(&issue);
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

IssueList KnownIssues::for_results(const Program& program, const Setting& setting) const {
  return matching(program, setting, false);
}
IssueList KnownIssues::for_diagnostics(const Program& program, const Setting& setting) const {
  return matching(program, setting, true);
}

}  // namespace intrincheck
