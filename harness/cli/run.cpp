// run, hunt and compile.
#include "harness/flow/run.hpp"

#include <algorithm>
#include <set>

#include "harness/cli/commands.hpp"
#include "harness/cli/setup.hpp"
#include "harness/flow/bundle.hpp"
#include "harness/flow/compilation.hpp"
#include "harness/flow/search.hpp"
#include "harness/report/text.hpp"
#include "harness/support/error.hpp"
#include "harness/toolchain/machine_code.hpp"
#include "suites/suites.hpp"

namespace intrincheck::cli {

namespace {

Plan bundled_plan(const Arguments& arguments) {
  for (const auto* chosen : {&arguments.tools.programs, &arguments.tools.flags}) {
    if (std::ranges::any_of(*chosen, [](const auto& entry) { return !entry.second.empty(); })) {
      throw UserError("a bundle is already compiled, so --bundle does not go with the options for tools");
    }
  }
  const std::vector<Path> paths = named_paths(arguments);
  const std::vector<Arch> archs = named_archs(arguments);
  std::set<std::pair<Path, std::string>> chosen;
  if (!arguments.words.empty()) {
    for (const Program& program : chosen_programs(arguments, paths))
      chosen.emplace(program.path(), program.name());
  }
  return read_bundle(arguments.bundle, suites::catalog(), [&](const Program& program, Arch arch) {
    return std::ranges::count(paths, program.path()) > 0 &&
           (archs.empty() || std::ranges::count(archs, arch) > 0) &&
           (arguments.words.empty() || chosen.contains({program.path(), program.name()}));
  });
}

}  // namespace

Exit run_command(const Arguments& arguments) {
  Context context(suites::catalog());
  configure(context, arguments);
  const bool is_bundled = !arguments.bundle.empty();
  Plan plan = is_bundled ? bundled_plan(arguments) : Plan();
  std::vector<Program> programs =
      is_bundled ? std::vector<Program>() : chosen_programs(arguments, compiled_paths(arguments));
  named_archs(arguments);
  const std::unique_ptr<Device> device = chosen_device(arguments);
  if (!is_bundled) {
    std::vector<Toolchain> toolchains = chosen_toolchains(arguments, programs, context);
    plan = make_plan(std::move(programs), archs_for(arguments, device->info()), std::move(toolchains));
  }
  if (context.tier == Tier::full) load_ledger(context, arguments);

  Report report{describe_environment(arguments, plan.toolchains)};
  describe_device(report.environment, device->info());
  print(heading_text(report.environment));
  run_plan(plan, *device, context);
  if (!arguments.save_ledger.empty())
    write_file(arguments.save_ledger, context.ledger.text_for(context.ledger.observed()));
  report.results = plan.results();
  if (wants_chains(arguments) && !device->is_lost()) {
    const SearchScope scope{context.catalog.select({}, compiled_paths(arguments)),
                            archs_for(arguments, device->info()),
                            {plan.toolchains.begin(), plan.toolchains.end()}};
    std::ranges::move(search(scope, *device, context), std::back_inserter(report.results));
  }
  report.complete = !device->is_lost();
  return deliver(report, arguments, context.known);
}

Exit hunt_command(const Arguments& arguments) {
  Context context(suites::catalog());
  configure(context, arguments);
  SearchScope scope{context.catalog.select(arguments.words, compiled_paths(arguments))};
  named_archs(arguments);
  const std::unique_ptr<Device> device = chosen_device(arguments);
  std::set<Path> paths;
  for (const Op* op : scope.ops) paths.insert(op->path);
  scope.archs = archs_for(arguments, device->info());
  scope.toolchains =
      make_toolchains(arguments.tools, std::vector(paths.begin(), paths.end()), context.build.cache);
  scope.duration = std::chrono::seconds(arguments.seconds);

  Report report{describe_environment(arguments, {scope.toolchains.begin(), scope.toolchains.end()})};
  describe_device(report.environment, device->info());
  print(heading_text(report.environment));
  report.results = search(scope, *device, context);
  if (report.results.empty())
    throw UserError("none of these ops can be chained on this device, for these targets");
  report.complete = !device->is_lost();
  return deliver(report, arguments, context.known);
}

Exit compile_command(const Arguments& arguments) {
  Context context(suites::catalog());
  configure(context, arguments);
  std::vector<Program> programs = chosen_programs(arguments, compiled_paths(arguments));
  const std::vector<Arch> archs = arguments.archs.empty() ? default_archs() : named_archs(arguments);
  std::vector<Toolchain> toolchains = chosen_toolchains(arguments, programs, context);
  Plan plan = make_plan(std::move(programs), archs, std::move(toolchains));

  Report report{describe_environment(arguments, plan.toolchains)};
  std::optional<BundleWriter> bundle;
  if (!arguments.output.empty()) bundle.emplace(arguments.output);
  context.disassembler = find_disassembler();
  print(heading_text(report.environment));
  check_compilation(plan, context, [&](std::size_t number, const Compiled& compiled) {
    if (bundle) bundle->add(number, plan.batches[number], compiled);
  });
  if (bundle) bundle->finish(plan);
  report.results = plan.results();
  return deliver(report, arguments, context.known);
}

}  // namespace intrincheck::cli
