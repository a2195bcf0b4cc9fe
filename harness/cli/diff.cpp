#include "harness/cli/commands.hpp"
#include "harness/report/comparison_output.hpp"
#include "harness/result/merge.hpp"

namespace intrincheck::cli {
namespace {

struct DiffOptions {
  std::vector<std::string> reports;
  fs::path json;
};

Exit diff_command(const DiffOptions& options) {
  const std::vector<NamedReport> reports = read_reports(options.reports);
  const Comparison comparison = compare(reports[0].report, reports[1].report);
  if (!options.json.empty()) write_file(options.json, comparison_json(comparison));
  print(comparison_text(comparison, reports[1].report.environment));
  return comparison.has_regression() ? Exit::failure : Exit::ok;
}

}  // namespace

void add_diff(CommandLine& line) {
  const auto [command, to] =
      line.add("diff", "Compare two reports; fails on a new failure or on lost coverage", diff_command);
  command.words(to.reports, "REPORT", "Two JSON reports: the old one, then the new", 2, 2)
      .output("--json", to.json, "Write the differences as JSON")
      .touches(std::bind_front(inputs_named, std::cref(to.reports)));
}

}  // namespace intrincheck::cli
