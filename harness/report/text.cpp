#include "harness/report/text.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/result/conclusion.hpp"
#include "harness/result/findings.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t failure_limit = 40;
/// A run of no more programs than this lists each of them.
constexpr std::size_t listing_limit = 24;
constexpr std::size_t drift_limit = 5;
constexpr std::size_t sass_limit = 24;

std::string tally_text(const Result& result) {
  const Counts& counts = result.counts;
  if (counts.mismatched > 0)
    return fmt::format("{} of {} wrong", with_commas(counts.mismatched), with_commas(counts.checked));
  std::vector<std::string> parts;
  if (counts.checked > 0) parts.push_back(counted(counts.checked, "case"));
  if (counts.unjudged > 0) parts.push_back(with_commas(counts.unjudged) + " unjudged");
  if (counts.drifted > 0) parts.push_back(with_commas(counts.drifted) + " drifted");
  if (counts.known > 0) parts.push_back(with_commas(counts.known) + " wrong as known");
  if (!result.code.lowering.empty() && !is_failure(result.verdict)) parts.push_back(result.code.lowering);
  if (!result.note.empty()) parts.push_back(result.note);
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string case_text(const Finding& finding, std::string_view want) {
  if (!finding.message.empty() && finding.actual.bits.empty()) return "  " + finding.message + "\n";
  std::string text;
  for (std::size_t i = 0; i < finding.operands.size(); ++i) {
    text += fmt::format("{}{} {}", i == 0 ? "  " : "   ", name_of_operand(finding, i),
                        text_of(finding.operands[i]));
  }
  text += fmt::format("{}  {} {}   got {}\n", text.empty() ? "" : "\n", want, text_of(finding.expected),
                      text_of(finding.actual));
  return finding.message.empty() ? text : text + "  " + finding.message + "\n";
}

std::string variants_text(const Finding& finding) {
  const std::span<const std::string> shown =
      std::span(finding.variants).first(std::min<std::size_t>(finding.variants.size(), 2));
  return shown.empty() ? "" : fmt::format("; also in {}", fmt::join(shown, " and "));
}

std::string reach_text(const Reach& reach) {
  return fmt::format("  affected: {}\n", fmt::join(reach.affected, "; ")) +
         (reach.unaffected.empty() ? ""
                                   : fmt::format("  not affected: {}\n", fmt::join(reach.unaffected, "; ")));
}

std::string family_table(const std::vector<Result>& results) {
  std::vector<std::string> families;
  std::map<std::string, Summary> rows;
  for (const Result& result : results) {
    if (!rows.contains(result.family)) families.push_back(result.family);
    for (Summary* row : {&rows[result.family], &rows[""]}) {
      ++row->verdicts[result.verdict];
      row->counts += result.counts;
    }
  }
  if (families.size() > 1) families.emplace_back();
  constexpr std::string_view layout = "{:<14}{:>8}{:>7}{:>15}{:>7}{:>13}{:>9}{:>21}\n";
  std::string text = fmt::format(layout, "family", "pass", "fail", "compile-error", "known", "unsupported",
                                 "not-run", "cases checked");
  for (const std::string& family : families) {
    const Summary& row = rows.at(family);
    const auto cell = [&](Verdict verdict) { return with_commas(row.count(verdict)); };
    text += fmt::format(layout, family.empty() ? "all" : family, cell(Verdict::pass), cell(Verdict::fail),
                        cell(Verdict::compile_error), cell(Verdict::known), cell(Verdict::unsupported),
                        cell(Verdict::not_run), with_commas(row.counts.checked));
  }
  return text;
}

std::string results_text(const Report& report) {
  std::string text;
  std::size_t failures = 0;
  std::size_t drifts = 0;
  std::size_t unjudged = 0;
  const std::map<const Result*, Reach> reaches = reach_of(report.results);
  for (const Result& result : report.results) {
    if (is_failure(result.verdict)) {
      if (++failures <= failure_limit)
        text += result_text(result, report.environment) +
                (reaches.contains(&result) ? reach_text(reaches.at(&result)) : "") + "\n";
    } else if (report.results.size() <= listing_limit ||
               (report.environment.command == "hunt" && result.chains.count > 0)) {
      text += result_text(result, report.environment);
    } else if (result.is_output_unjudged) {
      if (++unjudged <= listing_limit) text += result_text(result, report.environment);
    } else if (result.accuracy && !result.accuracy->worst.empty()) {
      text += fmt::format("{}  {}  {}\n", name_of(result.verdict), result.program,
                          accuracy_text(*result.accuracy));
    }
    if (result.drift && ++drifts <= drift_limit) {
      text += fmt::format("drift  {}  {}  {} allowed, but not as observed\n{}", result.program,
                          name_of(result.path), counted(result.counts.drifted, "case"),
                          case_text(*result.drift, "observed"));
    }
  }
  if (failures > failure_limit)
    text += fmt::format("... and {} more failures; --json FILE lists them all.\n",
                        with_commas(failures - failure_limit));
  if (drifts > drift_limit)
    text += fmt::format("... and drift in {} more.\n", counted(drifts - drift_limit, "result"));
  return text;
}

std::string known_text(const Report& report, const Summary& summary) {
  const auto about = [&](const std::string& id) {
    return report.known_issues.contains(id) ? report.known_issues.at(id) : "";
  };
  std::string text;
  for (const auto& [id, count] : summary.known)
    text += fmt::format("known  {} in {}: {}\n", id, counted(count, "result"), about(id));
  for (const std::string& id : summary.stopped_failing)
    text += fmt::format("no longer fails  {}: {}\n", id, about(id));
  return text;
}

/// How far the verdicts of the sass device rest on hardware.
std::string confirmation_text(const Report& report) {
  std::size_t evaluated = 0;
  std::size_t confirmed = 0;
  std::set<std::string> forms;
  for (const Result& result : report.results) {
    if (result.execution != Execution::sass || result.counts.checked == 0) continue;
    ++evaluated;
    confirmed += result.code.unconfirmed_forms.empty() ? 1 : 0;
    forms.insert(result.code.unconfirmed_forms.begin(), result.code.unconfirmed_forms.end());
  }
  if (evaluated == 0) return "";
  const std::string text = fmt::format(
      "The machine code was evaluated on the CPU. {} of {} used only instruction forms that {} hardware has "
      "confirmed",
      with_commas(confirmed), counted(evaluated, "result"),
      fmt::join(report.environment.confirmed_on, " or "));
  return text + (forms.empty()
                     ? ".\n"
                     : fmt::format("; the others used {} that none has.\n", counted(forms.size(), "form")));
}

}  // namespace

std::string label_of(const Result& result) {
  std::string verdict(name_of(result.verdict));
  if (is_failure(result.verdict))
    std::ranges::transform(verdict, verdict.begin(),
                           [](char c) { return static_cast<char>(std::toupper(c)); });
  const bool is_expression = contains(result.program, "(");
  std::string text =
      fmt::format("{}  {}  {}", verdict, is_expression ? result.program : result.op, name_of(result.path));
  if (!is_expression && result.program != result.op) text += fmt::format(" ({})", result.program);
  for (const std::string& part :
       {result.arch, result.toolchain, result.device.empty() ? "" : "GPU " + result.device})
    text += part.empty() ? "" : "  " + part;
  return text;
}

std::string again(const Result& result, const Environment& environment) {
  std::string command =
      fmt::format("intrincheck {} {} --path {}", environment.command == "compile" ? "compile" : "run",
                  shell_quoted(result.program), name_of(result.path));
  if (!result.arch.empty()) command += " --arch " + result.arch;
  for (const std::string& flag : environment.flags) command += " " + shell_quoted(flag);
  return command;
}

std::string caveats(const Report& report, const Summary& summary) {
  std::set<std::string> through_jit;
  std::set<std::string> unconfirmed;
  for (const Result& result : report.results) {
    const auto& gpus = report.environment.gpus;
    if (result.execution == Execution::jit && !gpus.empty()) {
      through_jit.insert(
          fmt::format("The code for {} was lowered by the driver's JIT and ran on {} hardware.\n",
                      result.arch, gpus.front().arch));
    }
    const auto target = target_named(result.arch);
    if (target && target->arch > observed_arch && result.verdict != Verdict::unsupported)
      unconfirmed.insert(result.arch);
  }
  std::string text = fmt::to_string(fmt::join(through_jit, ""));
  if (!unconfirmed.empty()) {
    text += fmt::format(
        "The reference for forms that need {} comes from the ISA alone: it is not confirmed on hardware.\n",
        fmt::join(unconfirmed, " or "));
  }
  text += confirmation_text(report);
  if (!summary.judged_hardware && report.environment.command != "verify") text += "No hardware was judged.\n";
  if (const std::string why = why_no_verdict(report, summary); !why.empty())
    text += fmt::format("{}: {}.\n", summary.failures() == 0 ? "No verdict" : "Also", why);
  if (!report.complete) text += "The run was cut short.\n";
  return text;
}

std::string heading_text(const Environment& environment) {
  std::vector<std::string> parts;
  parts.reserve(environment.gpus.size());
  for (const GpuRecord& gpu : environment.gpus) parts.push_back(fmt::format("{} ({})", gpu.name, gpu.arch));
  if (!environment.gpus.empty()) parts.push_back("driver " + environment.driver);
  parts.insert(parts.end(), environment.tools.begin(), environment.tools.end());
  if (!environment.disassembler.empty()) parts.push_back(environment.disassembler);
  for (const std::string& root : environment.toolkits) parts.push_back("toolkit " + root);
  if (environment.shard.count > 1)
    parts.push_back(fmt::format("shard {} of {}", environment.shard.number, environment.shard.count));
  if (!environment.tier.empty())
    parts.push_back(fmt::format("{} tier, seed {}", environment.tier, environment.seed));

  return fmt::format("intrincheck {} {}{}{}\n", environment.suite_version, environment.command,
                     parts.empty() ? "" : ": ", fmt::join(parts, ", "));
}

std::string result_text(const Result& result, const Environment& environment) {
  const std::string tally = tally_text(result);
  std::string text = label_of(result) + (tally.empty() ? "" : "   " + tally) + "\n";
  if (result.accuracy) text += "  " + accuracy_text(*result.accuracy) + "\n";
  Stage stage = Stage::undetermined;
  std::string evidence;
  bool has_case = false;
  for (const Finding& finding : result.findings) {
    if (is_failure(result.verdict) && !finding.known.empty()) continue;
    text += case_text(finding, "want");
    stage = std::max(stage, finding.stage);
    if (!finding.evidence.empty()) evidence = ": " + finding.evidence;
    if (result.chains.count > 0)
      text +=
          fmt::format("  reduced from {}{}\n", counted(result.chains.count, "chain"), variants_text(finding));
    has_case = has_case || !finding.actual.bits.empty();
  }
  if (!is_failure(result.verdict)) return text;
  if (has_case && !result.rule.empty()) text += "  rule: " + result.rule + "\n";
  if (environment.command == "verify") return text;
  const auto listed =
      std::ranges::find_if(result.findings, [](const Finding& each) { return !each.sass.empty(); });
  if (listed != result.findings.end()) text += sass_text(*listed, "  ", sass_limit);
  if (!result.code.unconfirmed_forms.empty())
    text += fmt::format("  not confirmed on hardware: {}\n",
                        printable(fmt::to_string(fmt::join(result.code.unconfirmed_forms, " "))));
  return text +
         fmt::format("  stage: {}{}\n  again: {}\n", name_of(stage), evidence, again(result, environment));
}

std::string accuracy_text(const Accuracy& accuracy) {
  const std::string bound = "documented bound: " + accuracy.documented;
  return accuracy.worst.empty()
             ? bound
             : fmt::format("worst error {} at {}; {}", accuracy.worst, fmt::join(accuracy.at, ", "), bound);
}

std::string counts_text(const Counts& counts) {
  if (counts.checked + counts.unjudged == 0) return "";
  return fmt::format("{} checked, {} wrong, {} wrong as known, {} unjudged, {} drifted\n",
                     counted(counts.checked, "case"), with_commas(counts.mismatched),
                     with_commas(counts.known), with_commas(counts.unjudged), with_commas(counts.drifted));
}

std::string verdict_line(const Summary& summary) {
  return fmt::format("{}, {}", counted(summary.failures(), "new failure"),
                     counted(summary.known.size(), "known defect"));
}

std::string report_text(const Report& report) {
  const Summary summary = summarize(report.results);
  std::string text;
  for (const std::string& part :
       {results_text(report), known_text(report, summary), family_table(report.results)}) {
    if (!part.empty()) text += "\n" + part;
  }
  text += "\n" + caveats(report, summary);
  text += counts_text(summary.counts);
  return text + fmt::format("{} ({:.1f} s)\n", verdict_line(summary), report.seconds);
}

}  // namespace intrincheck
