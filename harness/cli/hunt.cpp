// hunt.
#include <set>

#include "harness/cli/commands.hpp"
#include "harness/cli/setup.hpp"
#include "harness/device/relay.hpp"
#include "harness/flow/run.hpp"
#include "harness/flow/search.hpp"
#include "harness/report/text.hpp"
#include "harness/support/error.hpp"
#include "suites/suites.hpp"

namespace intrincheck::cli {

Exit hunt_command(const Arguments& arguments) {
  Context context(suites::catalog());
  configure(context, arguments);
  SearchScope scope{context.catalog.select(arguments.words, compiled_paths(arguments))};
  named_targets(arguments);
  const std::unique_ptr<Device> device = chosen_device(arguments);
  std::set<Path> paths;
  for (const Op* op : scope.ops) paths.insert(op->path);
  scope.targets = targets_for(arguments, device->info());
  scope.toolchains =
      make_toolchains(arguments.tools, std::vector(paths.begin(), paths.end()), context.build.cache);
  scope.duration = std::chrono::seconds(arguments.seconds);

  Report report{describe_environment(arguments, {scope.toolchains.begin(), scope.toolchains.end()})};
  describe_device(report.environment, device->info());
  print(heading_text(report.environment));
  Relay relay(*device, context.build.time_limit);
  report.results = search(scope, relay, context);
  report.complete = !relay.is_lost();
  return deliver(report, arguments, context.known);
}

}  // namespace intrincheck::cli
