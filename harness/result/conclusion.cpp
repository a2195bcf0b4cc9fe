#include "harness/result/conclusion.hpp"

#include <algorithm>

#include "harness/support/text.hpp"

namespace intrincheck {

Summary summarize(std::span<const Result> results) {
  Summary summary;
  std::set<std::string> unexpected_passes;
  for (const Result& result : results) {
    summary.counts += result.counts;
    ++summary.verdicts[result.verdict];
    summary.unjudged_outputs += result.is_output_unjudged ? 1 : 0;
    summary.judged_hardware |= is_on_gpu(result.execution) && result.counts.checked > 0;
    for (const Finding& finding : result.findings) {
      if (!finding.known.empty()) ++summary.known[finding.known];
    }
    unexpected_passes.insert(result.unexpected_passes.begin(), result.unexpected_passes.end());
  }
  std::ranges::copy_if(unexpected_passes, std::back_inserter(summary.stopped_failing),
                       [&](const std::string& id) { return !summary.known.contains(id); });
  return summary;
}

std::string why_no_verdict(const Report& report, const Summary& summary) {
  if (summary.unjudged_outputs > 0)
    return "the device could not run the compiler's output for " +
           counted(summary.unjudged_outputs, "result");
  const bool is_judged =
      summary.count(Verdict::pass) + summary.count(Verdict::known) + summary.failures() > 0;
  return is_judged || report.is_empty_shard ? "" : "nothing was judged";
}

Conclusion conclude(const Report& report, bool strict) {
  const Summary summary = summarize(report.results);
  if (summary.failures() > 0 || !report.complete || (strict && !summary.known.empty()))
    return Conclusion::fail;
  const bool is_partly_run = summary.count(Verdict::not_run) > 0 || summary.unjudged_outputs > 0;
  if (strict && is_partly_run && summary.count(Verdict::pass) > 0) return Conclusion::fail;
  if (!why_no_verdict(report, summary).empty()) return Conclusion::no_verdict;
  return strict && is_partly_run ? Conclusion::fail : Conclusion::pass;
}

std::map<const Result*, Reach> reach_of(std::span<const Result> results) {
  std::map<std::tuple<std::string_view, Path, std::string_view>, std::vector<const Result*>> alike;
  for (const Result& result : results) {
    if (!result.findings.empty()) alike[{result.program, result.path, result.arch}];
  }
  for (const Result& result : results) {
    const auto found = alike.find({result.program, result.path, result.arch});
    if (found != alike.end() && (result.verdict == Verdict::pass || !result.findings.empty()))
      found->second.push_back(&result);
  }
  std::map<const Result*, Reach> reaches;
  for (const auto& [key, members] : alike) {
    Reach reach;
    for (const Result* member : members) {
      std::vector<std::string>& list = member->findings.empty() ? reach.unaffected : reach.affected;
      if (std::ranges::count(list, member->toolchain) == 0) list.push_back(member->toolchain);
    }
    for (const Result* member : members) {
      if (!member->findings.empty() && reach.affected.size() + reach.unaffected.size() > 1)
        reaches[member] = reach;
    }
  }
  return reaches;
}

void name_known_issues(Report& report, const KnownIssues& issues) {
  const Summary summary = summarize(report.results);
  for (const KnownIssue& issue : issues.all()) {
    if (summary.known.contains(issue.id) || std::ranges::count(summary.stopped_failing, issue.id) > 0)
      report.known_issues[issue.id] = issue.summary;
  }
}

}  // namespace intrincheck
