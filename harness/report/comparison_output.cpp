// A comparison for a terminal, and as JSON.
#include "harness/report/comparison_output.hpp"

#include <fmt/format.h>

#include "harness/report/text.hpp"
#include "harness/support/json.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr int format_version = 1;

struct Section {
  Change::Kind kind;
  std::string_view key;
  std::string_view title;
  /// How many of its changes a terminal shows.
  std::size_t limit;
};

constexpr std::array<Section, 6> sections{
    {{Change::Kind::new_failure, "new_failures", "Regressions: new failures", 40},
     {Change::Kind::lost_coverage, "lost_coverage", "Regressions: no longer ran", 20},
     {Change::Kind::fixed, "fixed", "Fixed", 20},
     {Change::Kind::selection, "selection", "Changed instruction selection", 20},
     {Change::Kind::drift, "drift", "Drift", 20},
     {Change::Kind::added, "added", "Newly ran", 5}}};

std::string change_text(const Change& change, const Environment& now) {
  const Result& result = change.now != nullptr ? *change.now : *change.old;
  const std::string line =
      fmt::format("  {}  {}  {}  {}   {}\n", printable(result.program), name_of(result.path),
                  printable(result.arch), printable(result.toolchain), printable(change.detail, 300));
  if (change.kind != Change::Kind::new_failure) return line;
  const std::string whole = result_text(result, now);
  std::string text = line;
  std::string_view rest = whole;
  for (take_line(rest); !rest.empty();) text += "  " + printable(take_line(rest), 400) + "\n";
  if (result.verdict == Verdict::known && !result.findings.empty())
    text += "    known issue: " + printable(result.findings.front().known) + "\n";
  return text;
}

}  // namespace

std::string comparison_text(const Comparison& comparison, const Environment& now) {
  std::string text = comparison.environment.empty() ? "The environments are the same.\n" : "Environment\n";
  for (const std::string& line : comparison.environment) text += "  " + printable(line, 400) + "\n";
  for (const Section& section : sections) {
    const std::size_t count = comparison.count(section.kind);
    if (count > 0) text += fmt::format("\n{} ({})\n", section.title, with_commas(count));
    std::size_t shown = 0;
    for (const Change& change : comparison.changes) {
      if (change.kind == section.kind && shown++ < section.limit) text += change_text(change, now);
    }
    if (count > section.limit)
      text +=
          fmt::format("  ... and {} more; --json FILE lists them all.\n", with_commas(count - section.limit));
  }
  text += "\n";
  if (!comparison.same_cases)
    text += "The two ran different cases, so only their sweeps' bits were compared.\n";
  if (comparison.is_cut_short) text += "The new run was cut short.\n";
  if (comparison.still_failing > 0)
    text += fmt::format("{} in both.\n", counted(comparison.still_failing, "failure"));
  return text + fmt::format("{}: {}, {} no longer ran, {} fixed, {} drifted\n",
                            comparison.has_regression() ? "REGRESSION" : "no regression",
                            counted(comparison.count(Change::Kind::new_failure), "new failure"),
                            with_commas(comparison.count(Change::Kind::lost_coverage)),
                            with_commas(comparison.count(Change::Kind::fixed)),
                            with_commas(comparison.count(Change::Kind::drift)));
}

std::string comparison_json(const Comparison& comparison) {
  Json json{{"format_version", format_version},
            {"regression", comparison.has_regression()},
            {"cut_short", comparison.is_cut_short},
            {"still_failing", comparison.still_failing},
            {"environment", comparison.environment}};
  for (const Section& section : sections) {
    Json list = Json::array();
    for (const Change& change : comparison.changes) {
      if (change.kind != section.kind) continue;
      const Result& result = change.now != nullptr ? *change.now : *change.old;
      const auto verdict = [](const Result* of) {
        return of == nullptr ? Json() : Json(name_of(of->verdict));
      };
      list.push_back({{"op", result.op},
                      {"program", result.program},
                      {"path", name_of(result.path)},
                      {"arch", result.arch},
                      {"toolchain", result.toolchain},
                      {"old", verdict(change.old)},
                      {"new", verdict(change.now)},
                      {"detail", change.detail}});
    }
    json[std::string(section.key)] = std::move(list);
  }
  return laid_out(json);
}

}  // namespace intrincheck
