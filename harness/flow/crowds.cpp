#include "harness/flow/crowds.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/report/findings.hpp"

namespace intrincheck {
namespace {

void add_case(Finding& finding, const Crowd& crowd, const Witness& witness) {
  const Evaluation evaluation = evaluate_case(crowd.members, witness.inputs);
  std::vector<Type> types;
  for (const Program& member : crowd.members) std::ranges::copy(member.results(), std::back_inserter(types));
  finding.operands = evaluation.operands;
  finding.expected = joined(evaluation.allowed);
  finding.actual = joined(shown_values(types, witness.actual));
  if (crowd.is_right_unoptimised) finding.evidence = "the same PTX is right with ptxas -O0";
}

}  // namespace

void excuse_if_unstable(Result& result, std::span<const Program> programs, const Setting& setting,
                        const KnownIssues& known) {
  Finding& finding = result.findings.front();
  if (!finding.known.empty()) return;
  for (const Program& program : programs) {
    const IssueList issues = known.for_results(program, setting);
    const auto found = std::ranges::find(issues, true, &KnownIssue::is_unstable);
    if (found == issues.end()) continue;
    std::tie(finding.known, finding.stage) = std::tie((*found)->id, (*found)->stage);
    result.verdict = Verdict::known;
    return;
  }
}

Result report_crowd(const Crowd& crowd, const Result& like, const Setting& setting,
                    const KnownIssues& known) {
  IssueList issues;
  std::vector<std::string> texts;
  std::vector<std::string> ops;
  for (const Program& member : crowd.members) {
    std::ranges::copy(known.for_diagnostics(member, setting), std::back_inserter(issues));
    texts.push_back(member.text());
    for (const Op* op : member.ops()) ops.push_back(op->name);
  }
  // The separator also marks a program that fails only as bare PTX.
  if (texts.size() == 1) texts.emplace_back();
  Result result{.op = crowd.members.front().op().name,
                .program = fmt::to_string(fmt::join(texts, crowd_separator)),
                .family = like.family,
                .path = like.path,
                .arch = like.arch,
                .toolchain = like.toolchain,
                .execution = crowd.witness ? like.execution : Execution::none,
                .chains = crowd.count,
                .note = "these programs in one kernel"};
  record_problem(result, crowd.members.front(), issues,
                 crowd.symptom.starts_with("ptxas") ? Verdict::compile_error : Verdict::fail,
                 (crowd.witness && !crowd.is_right_unoptimised) || crowd.symptom.starts_with("the kernel")
                     ? Stage::undetermined
                     : Stage::ptxas,
                 crowd.symptom);
  Finding& finding = result.findings.front();
  std::tie(finding.program, finding.ops, finding.count) = std::tie(result.program, ops, crowd.count);
  if (!crowd.witness) return result;
  add_case(finding, crowd, *crowd.witness);
  excuse_if_unstable(result, crowd.members, setting, known);
  return result;
}

}  // namespace intrincheck
