#include "harness/cli/commands.hpp"
#include "harness/report/text.hpp"
#include "harness/search/search.hpp"
#include "harness/tier/run.hpp"

namespace intrincheck::cli {
namespace {

struct HuntOptions {
  Selection selection;
  Settings settings;
  ReportOptions reports;
  std::chrono::seconds duration{60};
};

Exit hunt_command(const HuntOptions& options) {
  Session session(options.settings);
  const Selection& selection = options.selection;
  SearchScope scope{
      session.context().catalog.select(selection.patterns, selection.compiled_paths(options.settings.tools))};
  const std::unique_ptr<Device> device = session.open_device();
  std::set<Path> paths;
  for (const Op* op : scope.ops) paths.insert(op->path);
  scope.targets = selection.targets_on(device->info());
  scope.toolchains = session.toolchains(std::vector(paths.begin(), paths.end()));
  scope.duration = options.duration;

  Report report = session.begin_report("hunt", scope.toolchains);
  report.environment.patterns = selection.patterns;
  describe_device(report.environment, device->info());
  print(heading_text(report.environment));
  report.results = search(scope, *device, session.context());
  report.complete = !device->is_lost();
  session.complete(report, scope.toolchains);
  return options.reports.publish(report);
}

}  // namespace

void add_hunt(CommandLine& line) {
  const auto [command, to] =
      line.add("hunt", "Search chains of ops for miscompiles, and reduce what goes wrong", hunt_command);
  command.words(to.selection.patterns, "PATTERN", "The ops that chains are made of; all if none is given", 0)
      .seconds("--seconds", to.duration, "N", "How long to draw chains; reducing them comes on top",
               longest_hunt)
      .scope(to.selection)
      .device(to.settings)
      .seed(to.settings)
      .known_issues(to.settings)
      .reports(to.reports)
      .tools(to.settings);
}

}  // namespace intrincheck::cli
