#include "harness/result/migration.hpp"

#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::string_view crash = "was ended by signal ";

Symptom symptom_of(const Finding& finding) {
  const std::string_view message = finding.message;
  if (!finding.actual.bits.empty() || message.starts_with("the sweep's digest is the one"))
    return Symptom::wrong_result;
  if (parse_tool_kind(message.substr(0, message.find(':')))) {
    if (contains(message, crash)) return Symptom::compiler_crash;
    return contains(message, "did not finish") ? Symptom::compiler_hang : Symptom::rejected;
  }
  if (message.starts_with("the kernel did not finish")) return Symptom::kernel_hang;
  if (message.starts_with("the kernel failed")) return Symptom::fault;
  return contains(message, "branches backward") ? Symptom::endless_loop : Symptom::other;
}

/// Without stages if the label names none.
Toolchain toolchain_labelled(std::string_view label) {
  const auto lead = std::min(label.find(" (PTX for "), label.size());
  const std::vector<std::string_view> remark = split(label.substr(lead), " )");
  const auto substitute = remark.empty() ? std::nullopt : target_named(remark.back());
  Toolchain toolchain;
  bool starts_stage = true;
  for (const std::string_view word : split(label.substr(0, std::min(lead, label.find(" (#"))), " ")) {
    if (std::exchange(starts_stage, word == "+")) {
      const auto kind = parse_tool_kind(word);
      if (!kind) return {};
      Tool& tool = toolchain.stages.emplace_back(Tool{*kind});
      if (substitute && (tool.kind == ToolKind::opt || tool.kind == ToolKind::llc))
        tool.archs = {substitute->arch};
    } else if (Tool& tool = toolchain.stages.back(); tool.version.numbers.empty() && Version::parse(word)) {
      tool.version = *Version::parse(word);
    } else if (!starts_stage) {
      tool.flags.emplace_back(word);
    }
  }
  return toolchain;
}

}  // namespace

void infer_symptom(Finding& finding) {
  finding.symptom = symptom_of(finding);
  finding.is_unstable = finding.evidence.starts_with("unstable");
  if (finding.symptom == Symptom::compiler_crash)
    finding.signal = parse_number<int>(
                         std::string_view(finding.message).substr(finding.message.find(crash) + crash.size()))
                         .value_or(0);
}

void infer_toolchains(Report& report) {
  for (const Result& result : report.results) {
    if (report.toolchains.contains(result.toolchain)) continue;
    if (Toolchain found = toolchain_labelled(result.toolchain); !found.stages.empty())
      report.toolchains[result.toolchain] = std::move(found);
  }
}

}  // namespace intrincheck
