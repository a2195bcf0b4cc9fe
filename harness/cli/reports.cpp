// diff and merge.
#include "harness/cli/commands.hpp"
#include "harness/cli/setup.hpp"
#include "harness/flow/shards.hpp"
#include "harness/report/comparison.hpp"
#include "harness/report/json.hpp"
#include "harness/report/text.hpp"
#include "harness/support/parallel.hpp"

namespace intrincheck::cli {
namespace {

std::vector<NamedReport> read_reports(const std::vector<std::string>& files) {
  std::vector<NamedReport> reports(files.size());
  parallel_for(files.size(), [&](std::size_t i) { reports[i] = {files[i], read_report(files[i])}; });
  return reports;
}

}  // namespace

Exit diff_command(const Arguments& arguments) {
  const std::vector<NamedReport> reports = read_reports(arguments.words);
  const Comparison comparison = compare(reports[0].report, reports[1].report);
  if (!arguments.json.empty()) write_file(arguments.json, comparison_json(comparison));
  print(comparison_text(comparison, reports[1].report.environment));
  return comparison.has_regression() ? Exit::failure : Exit::ok;
}

Exit merge_command(const Arguments& arguments) {
  const Report whole = merge(read_reports(arguments.words));
  if (!arguments.output.empty()) write_file(arguments.output, to_json(whole));
  print(heading_text(whole.environment));
  return publish(whole, arguments);
}

}  // namespace intrincheck::cli
