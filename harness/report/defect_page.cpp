#include "harness/report/defect_page.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

using Release = DefectRow::Release;

std::string names_of(const std::vector<Target>& targets) {
  return fmt::to_string(fmt::join(targets | std::views::transform(&Target::name), ", "));
}

/// Empty if it did not show.
std::string targets_text(const Release& release) {
  return !release.shown.empty() && release.shown.size() == release.tried.size() ? "all"
                                                                                : names_of(release.shown);
}

/// "12.4-13.0: all; 13.1: sm_90, sm_100"
std::string releases_text(const DefectRow& row) {
  std::vector<std::string> parts;
  for (const auto run : row.releases | std::views::chunk_by([](const Release& a, const Release& b) {
                          return targets_text(a) == targets_text(b);
                        })) {
    if (run.front().shown.empty()) continue;
    const std::string range =
        run.front().version.text() + (run.size() > 1 ? "-" + run.back().version.text() : "");
    parts.push_back((range.empty() ? "" : range + ": ") + targets_text(run.front()));
  }
  if (parts.empty()) return row.releases.empty() ? "not measured" : "none";
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string cell(std::string_view text) { return replace_all(printable(text, 1000), "|", "\\|"); }

std::string row_text(const DefectRow& row) {
  const Defect& defect = *row.defect;
  return fmt::format("| `{}` | {} | {} | {} | {} | {} | `{}` | {} |\n", cell(defect.id), cell(defect.summary),
                     defect_kind_names.at(std::to_underlying(defect.kind)), name_of(defect.stage),
                     releases_text(row), defect.fixed_in ? defect.fixed_in->text() : "",
                     cell(defect.examples.front().name()), cell(defect.workaround));
}

/// "- ptxas 12.4, 13.0, for sm_80, sm_90"
std::string coverage_text(const DefectTable& table) {
  std::map<Stage, std::pair<std::set<std::vector<int>>, std::set<Target>>> tried;
  for (const DefectRow& row : table.rows) {
    for (const Release& release : row.releases) {
      tried[row.defect->stage].first.insert(release.version.numbers);
      tried[row.defect->stage].second.insert_range(release.tried);
    }
  }
  std::string text;
  for (const auto& [stage, each] : tried) {
    const auto releases = each.first | std::views::transform([](const std::vector<int>& numbers) {
                            return Version{numbers}.text();
                          });
    text += fmt::format("- {}: {}\n", trim(fmt::format("{} {}", name_of(stage), fmt::join(releases, ", "))),
                        names_of({each.second.begin(), each.second.end()}));
  }
  return text;
}

}  // namespace

std::string defect_lines(const DefectTable& table) {
  std::string text;
  for (const DefectRow& row : table.rows)
    text += fmt::format("{:<36} {:<10} {}\n", printable(row.defect->id), name_of(row.defect->stage),
                        releases_text(row));
  return text;
}

std::string defect_page(const DefectTable& table, const Environment& environment) {
  constexpr std::array headings{"Reached from CUDA C++", "Reached from LLVM IR",
                                "Seen only in handwritten PTX"};
  std::string text = fmt::format(
      "# Defects\n\n`intrincheck defects` wrote this page from the [known issues](known-issues.md), whose "
      "entries have the evidence.\n"
      "It ran their examples {}, with these releases and targets:\n\n{}\n"
      "\"all\" is every one of those targets that the release and the example have. To see a defect, give "
      "its example to\n"
      "`intrincheck run`. These are not all that there are: a `hunt` finds more.\n",
      environment.gpus.empty() ? "on the CPU" : "on " + printable(environment.gpus.front().name),
      coverage_text(table));
  std::vector<DefectRow> rows = table.rows;
  std::ranges::stable_sort(
      rows, {}, [](const DefectRow& row) { return std::pair(row.defect->reach, row.defect->kind); });
  for (const auto part : rows | std::views::chunk_by([](const DefectRow& a, const DefectRow& b) {
                           return a.defect->reach == b.defect->reach;
                         })) {
    text += fmt::format(
        "\n## {}\n\n| id | defect | kind | stage | shows with | fixed in | example | workaround "
        "|\n|---|---|---|---|---|---|---|---|\n",
        headings.at(std::to_underlying(part.front().defect->reach)));
    for (const DefectRow& row : part) text += row_text(row);
  }
  return text;
}

}  // namespace intrincheck
