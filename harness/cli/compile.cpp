// compile.
#include "harness/cli/commands.hpp"
#include "harness/cli/setup.hpp"
#include "harness/flow/bundle.hpp"
#include "harness/flow/compilation.hpp"
#include "harness/report/text.hpp"
#include "suites/suites.hpp"

namespace intrincheck::cli {

Exit compile_command(const Arguments& arguments) {
  Context context(suites::catalog());
  configure(context, arguments);
  std::vector<Program> programs = chosen_programs(arguments, compiled_paths(arguments));
  std::vector<Target> archs = named_targets(arguments);
  std::vector<Toolchain> toolchains = chosen_toolchains(arguments, programs, context);
  if (archs.empty()) archs = default_targets_of(toolchains);
  Plan plan = make_plan(std::move(programs), archs, std::move(toolchains));

  Report report{describe_environment(arguments, plan.toolchains)};
  std::optional<BundleWriter> bundle;
  if (!arguments.output.empty()) bundle.emplace(arguments.output);
  if (const auto nvdisasm = find_nvdisasm(arguments.tools, context.build.cache))
    context.disassembler = nvdisasm->path;
  print(heading_text(report.environment));
  check_compilation(plan, context, [&](std::size_t number, const Compiled& compiled) {
    if (bundle) bundle->add(number, plan.batches[number], compiled);
  });
  if (bundle) bundle->finish(plan);
  report.results = plan.results();
  return deliver(report, arguments, context.known);
}

}  // namespace intrincheck::cli
