#include "harness/judge/known_results.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "harness/judge/interpreter.hpp"
#include "harness/kernel/text.hpp"
#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

struct Site {
  const KnownIssue* issue;
  Match match;
};

void require_inputs(const KnownIssue& issue, const Program& expression, const Kernel& kernel,
                    const Terms& inputs) {
  if (expression.input_count() > inputs.size()) {
    throw UserError(fmt::format("known issue {}: {} uses an input that {} does not have", issue.id,
                                text_of(expression), kernel.name()));
  }
}

Term holds(const KnownIssue& issue, const Terms& variables) {
  return issue.when ? trace_of(*issue.when, variables).outputs.front().value != 0 : Term(1);
}

Outcomes buggy_call(const Op& op, const Terms& operands, const Term& /*runs*/) {
  return op.buggy_semantics ? op.buggy_semantics(operands) : op.outcomes(operands);
}

bool has_buggy_op(const Kernel& kernel) {
  return std::ranges::any_of(kernel.ops(),
                             [](const Op* op) { return static_cast<bool>(op->buggy_semantics); });
}

/// For an entry of format 1, whose expressions are over the kernel's inputs or the operands of a call.
Term condition_by_glob(const KnownIssue& issue, const Kernel& kernel, const Terms& inputs) {
  const auto holds_for = [&](const Terms& values) {
    require_inputs(issue, *issue.when, kernel, values);
    return holds(issue, values);
  };
  if (issue.operands_of.empty()) return holds_for(inputs);
  Term for_any_call = 0;
  trace_of(kernel.program(), inputs, [&](const Op& op, const Terms& operands, const Term& runs) {
    if (glob_matches(issue.operands_of, op.id)) for_any_call = for_any_call | (runs & holds_for(operands));
    return op.outcomes(operands);
  });
  return for_any_call;
}

Outcomes outcomes_by_glob(const KnownIssue& issue, const Kernel& kernel, const Terms& inputs) {
  if (issue.gives)
    require_inputs(issue, *issue.gives, kernel, inputs);
  else if (!has_buggy_op(kernel))
    throw UserError(fmt::format("known issue {}: {} has no traced result", issue.id, kernel.name()));
  Outcomes wrong = issue.gives ? outcomes_of(*issue.gives, inputs)
                               : trace_of(kernel.program(), inputs, buggy_call).outputs;
  // The results after those that the entry gives must be right.
  wrong.append_range(outcomes_of(kernel.program(), inputs) | std::views::drop(wrong.size()));
  return wrong;
}

/// Makes the call at a site one of `made`, which has the defect. With `is_conditional`, only where `when`
/// holds.
void plant(const Site& site, Program& program, Op& made, bool is_conditional) {
  Instruction& call = program.code[site.match.root];
  const Op& right = *call.op;
  made = right;
  // The variables that are not its operands become further ones.
  std::vector<std::size_t> positions(site.match.variables.empty() ? 0
                                                                  : site.match.variables.rbegin()->first + 1);
  for (const auto& [variable, use] : site.match.variables) {
    positions[variable] = use.instruction == site.match.root ? use.operand : made.operands.size();
    if (use.instruction == site.match.root) continue;
    made.operands.push_back(use.type_in(program));
    call.operands.push_back(use.in(program));
  }
  made.contractible = made.contractible && made.shape == Shape::product;
  made.buggy_semantics = nullptr;
  made.meaning = [&right, &issue = *site.issue, positions, is_conditional](const Terms& all) {
    const Terms operands(all.begin(), all.begin() + std::ssize(right.operands));
    Terms variables;
    for (const std::size_t position : positions) variables.push_back(all[position]);
    Outcomes results = right.outcomes(operands);
    const Outcomes wrong =
        issue.gives ? outcomes_of(*issue.gives, variables) : right.buggy_semantics(operands);
    for (std::size_t r = 0; r < std::min(wrong.size(), results.size()); ++r)
      results[r] = is_conditional ? select(holds(issue, variables), wrong[r], results[r]) : wrong[r];
    return results;
  };
  call.op = &made;
}

/// A call that several of the sites share has the defect of the first.
Outcomes outcomes_with(std::span<const Site> sites, const Kernel& kernel, const Terms& inputs) {
  Outcomes all;
  std::deque<Op> ops;
  for (std::size_t p = 0; p < kernel.program_count(); ++p) {
    Program program = kernel.program(p);
    for (const Site& site : sites) {
      const std::uint32_t root = site.match.root;
      if (site.match.program == p && program.code[root].op == kernel.program(p).code[root].op)
        plant(site, program, ops.emplace_back(), !kernel.is_plain());
    }
    all.append_range(outcomes_of(program, kernel.inputs_of(p, inputs)));
  }
  return all;
}

std::vector<Site> sites_of(const KnownIssue& issue, const Kernel& kernel) {
  std::vector<Site> sites;
  for (Match& match : issue.matches(kernel)) sites.push_back({&issue, std::move(match)});
  return sites;
}

Terms nearest_words(const Kernel& kernel, const Outcomes& outcomes, const Terms& actual) {
  const std::vector<Type> types = kernel.result_words();
  Terms words;
  for (const Outcome& word : in_words(kernel, outcomes)) {
    const Term& got = actual.at(words.size());
    words.push_back(is_exact(word).is(1) ? word.value
                                         : select(allows(types[words.size()], word, got), got, word.value));
  }
  return words;
}

}  // namespace

Term condition_of(const KnownIssue& issue, const Kernel& kernel, const Terms& inputs) {
  if (!issue.when) return 1;
  if (issue.patterns.empty()) return condition_by_glob(issue, kernel, inputs);
  // An earlier op with a defect of its own may be what gives the values that trigger this one.
  std::vector<CallRule> rules(1);
  if (!kernel.is_plain() && has_buggy_op(kernel)) rules.emplace_back(buggy_call);
  Term for_any_match = 0;
  for (const Match& match : issue.matches(kernel)) {
    const Program& program = kernel.program(match.program);
    const Terms own = kernel.inputs_of(match.program, inputs);
    for (const CallRule& rule : rules) {
      const Trace trace = trace_of(program, own, rule);
      Terms variables(Program::max_inputs, 0);
      for (const auto& [variable, use] : match.variables)
        variables[variable] = trace.value_of(use.in(program), own);
      for_any_match = for_any_match | holds(issue, variables);
    }
  }
  return for_any_match;
}

Terms wrong_words(const KnownIssue& issue, const Kernel& kernel, const Terms& inputs, const Terms& actual) {
  if (!issue.names_result) return actual;
  return nearest_words(kernel,
                       issue.patterns.empty() ? outcomes_by_glob(issue, kernel, inputs)
                                              : outcomes_with(sites_of(issue, kernel), kernel, inputs),
                       actual);
}

Terms explained_jointly(const IssueList& issues, const Kernel& kernel, const Terms& inputs,
                        const Terms& actual) {
  Terms explained(issues.size(), 0);
  std::vector<Site> sites;
  for (const KnownIssue* issue : issues) {
    if (issue->names_result && !kernel.is_plain()) sites.append_range(sites_of(*issue, kernel));
  }
  const auto add = [&](std::span<const Site> chosen) {
    Term& own = explained[std::ranges::find(issues, chosen.front().issue) - issues.begin()];
    own = own | all_equal(actual, nearest_words(kernel, outcomes_with(chosen, kernel, inputs), actual));
  };
  if (sites.size() < 2) return explained;
  // Every choice among the first few, and all together.
  const std::size_t count = std::min<std::size_t>(sites.size(), 4);
  if (count < sites.size()) add(sites);
  for (unsigned choice = 1; choice < (1U << count); ++choice) {
    std::vector<Site> chosen;
    for (std::size_t s = 0; s < count; ++s) {
      if ((choice >> s) % 2 == 1) chosen.push_back(sites[s]);
    }
    add(chosen);
  }
  return explained;
}

}  // namespace intrincheck
