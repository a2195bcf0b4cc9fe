// The page's script draws everything below the verdict from data, and only ever sets text.
#include <fmt/format.h>

#include "harness/report/pages.hpp"
#include "harness/report/text.hpp"
#include "harness/repro/reproducer.hpp"
#include "harness/result/conclusion.hpp"
#include "harness/support/json.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::string_view page =
#include "page.html.inc"
    ;

constexpr std::size_t reproducer_limit = 200;

/// Null where a stored report names an op that is gone.
Json reproducer_json(const Report& report, const Result& result, const Finding& finding,
                     const Catalog& catalog) {
  try {
    const std::optional<Reproducer> made = reproducer_for(report, result, finding, catalog);
    if (!made) return nullptr;
    std::string text;
    for (const auto& [name, contents] : made->files) text += fmt::format("==> {} <==\n{}\n", name, contents);
    return text + "==> run.sh <==\n" + made->command;
  } catch (const UserError&) {
    return nullptr;
  }
}

/// Each new failure, and the first result of each known issue.
Json findings_json(const Report& report, const Summary& summary, const Catalog& catalog) {
  Json findings = Json::array();
  std::map<std::string, std::uint64_t> unshown = summary.known;
  for (const bool is_new : {true, false}) {
    for (std::size_t r = 0; r < report.results.size(); ++r) {
      for (const Finding& finding : report.results[r].findings) {
        if (finding.known.empty() != is_new || (!is_new && unshown.erase(finding.known) == 0)) continue;
        const bool has_summary = report.known_issues.contains(finding.known);
        findings.push_back({{"result", r},
                            {"issue", finding.known},
                            {"stage", name_of(finding.stage)},
                            {"summary", has_summary ? report.known_issues.at(finding.known) : ""},
                            {"results", is_new ? 1 : summary.known.at(finding.known)},
                            {"reproducer", !is_new || findings.size() < reproducer_limit
                                               ? reproducer_json(report, report.results[r], finding, catalog)
                                               : Json()}});
        if (is_new) break;
      }
    }
  }
  return findings;
}

Json data_of(const Report& report, const Summary& summary, const Catalog& catalog) {
  Json results = Json::array();
  for (const Result& result : report.results) {
    Json& entry = results.emplace_back(Json{{"program", result.program},
                                            {"family", result.family},
                                            {"path", name_of(result.path)},
                                            {"arch", result.arch},
                                            {"verdict", name_of(result.verdict)},
                                            {"text", result_text(result, report.environment)}});
    if (result.accuracy)
      entry.update({{"worst", result.accuracy->worst},
                    {"bound", result.accuracy->documented},
                    {"profile", result.accuracy->profile}});
  }
  return {{"results", std::move(results)}, {"findings", findings_json(report, summary, catalog)}};
}

}  // namespace

std::string to_html(const Report& report, bool strict, const Catalog& catalog) {
  const Summary summary = summarize(report.results);
  const Conclusion conclusion = conclude(report, strict);
  const bool is_good = conclusion == Conclusion::pass;
  const std::map<std::string_view, std::string> parts{
      {"state", is_good ? "pass" : "fail"},
      {"verdict",
       fmt::format("{}: {}", is_good ? "Pass" : (conclusion == Conclusion::fail ? "Fail" : "No verdict"),
                   verdict_line(summary))},
      {"heading", markup_escaped(heading_text(report.environment))},
      {"counts", markup_escaped(counts_text(summary.counts) + caveats(report, summary))},
      {"data", replace_all(compact(data_of(report, summary, catalog)), "<", "\\u003c")}};
  // One pass, so that no part is searched for the names of the others.
  std::string text;
  std::string_view rest = page;
  for (auto open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
    const auto close = rest.find("}}", open);
    text.append(rest.substr(0, open)).append(parts.at(rest.substr(open + 2, close - open - 2)));
    rest.remove_prefix(close + 2);
  }
  return text.append(rest);
}

}  // namespace intrincheck
