#include "harness/result/merge.hpp"

#include "harness/cli/commands.hpp"
#include "harness/report/text.hpp"
#include "harness/result/json.hpp"

namespace intrincheck::cli {
namespace {

struct MergeOptions {
  std::vector<std::string> parts;
  fs::path output;
  ReportOptions reports;
};

Exit merge_command(const MergeOptions& options) {
  const Report whole = merge(read_reports(options.parts));
  if (!options.output.empty()) write_file(options.output, to_json(whole));
  print(heading_text(whole.environment));
  return options.reports.publish(whole);
}

}  // namespace

void add_merge(CommandLine& line) {
  const auto [command, to] = line.add("merge",
                                      "Join the reports of a run's shards or of hunts with different seeds, "
                                      "or give one report in another form",
                                      merge_command);
  command.words(to.parts, "REPORT", "JSON reports", 1)
      .output("-o,--output", to.output, "The same as --json")
      .reports(to.reports)
      .touches(std::bind_front(inputs_named, std::cref(to.parts)));
}

}  // namespace intrincheck::cli
