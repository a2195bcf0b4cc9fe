// run and compile.
#include "harness/flow/run.hpp"

#include "harness/cli/commands.hpp"
#include "harness/cli/setup.hpp"
#include "harness/flow/compilation.hpp"
#include "harness/report/text.hpp"
#include "suites/suites.hpp"

namespace intrincheck::cli {

Exit run_command(const Arguments& arguments) {
  Context context(suites::catalog());
  configure(context, arguments);
  std::vector<Program> programs = chosen_programs(arguments, compiled_paths(arguments));
  named_archs(arguments);
  const std::unique_ptr<Device> device = chosen_device(arguments);
  std::vector<Toolchain> toolchains = chosen_toolchains(arguments, programs, context);
  Plan plan = make_plan(std::move(programs), archs_for(arguments, device->info()), std::move(toolchains));
  if (context.tier == Tier::full) load_ledger(context, arguments);

  Report report{describe_environment(arguments, plan.toolchains)};
  describe_device(report.environment, device->info());
  print(heading_text(report.environment));
  run_plan(plan, *device, context);
  report.results = plan.results();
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
  print(heading_text(report.environment));
  check_compilation(plan, context);
  report.results = plan.results();
  return deliver(report, arguments, context.known);
}

}  // namespace intrincheck::cli
