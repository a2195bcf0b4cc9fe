// record, mutate and ledger: the commands that check and feed the suite itself.
#include <algorithm>

#include <fmt/format.h>

#include "generators/random.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/setup.hpp"
#include "harness/flow/mutation.hpp"
#include "harness/flow/run.hpp"
#include "harness/flow/sweeps.hpp"
#include "harness/flow/verify.hpp"
#include "harness/report/text.hpp"
#include "harness/support/error.hpp"
#include "harness/support/hash.hpp"
#include "harness/support/text.hpp"
#include "suites/suites.hpp"

namespace intrincheck::cli {
namespace {

/// A seeded choice of the cases, spread evenly over the edges and the random draws.
std::string sampled_lines(const Program& program, const Rows& inputs, const Columns& results,
                          std::size_t wanted, Seed seed) {
  const std::size_t count = std::min(wanted, inputs.count);
  Random random(seed, hash64(program.name()));
  std::string lines;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = i * inputs.count / count;
    lines += vector_line(program, inputs, results,
                         first + random.below(((i + 1) * inputs.count / count) - first)) +
             "\n";
  }
  return lines;
}

}  // namespace

Exit record_command(const Arguments& arguments) {
  if (arguments.device == "model" || arguments.device == "sass")
    throw UserError("record needs a GPU: a CPU device's results come from the reference");
  if (arguments.cases == 0) throw UserError("--cases must be at least 1");
  if (!arguments.output.empty()) check_writable(arguments.output);
  Context context(suites::catalog());
  configure(context, arguments);
  std::vector<Program> programs = chosen_programs(arguments, compiled_paths(arguments));
  std::erase_if(programs,
                [&](const Program& program) { return arguments.words.empty() && !program.is_plain(); });
  named_arch(arguments);
  const std::unique_ptr<Device> device = chosen_device(arguments);
  std::vector<Toolchain> toolchains = chosen_toolchains(arguments, programs, context);
  Plan plan = make_plan(std::move(programs), targets_for(arguments, device->info()), std::move(toolchains));

  std::map<const Job*, std::string> lines;
  for (const Job& job : plan.jobs) lines[&job];
  run_plan(plan, *device, context,
           {.observed = [&](const Job& job, const Rows& inputs, const Columns& results) {
             lines.at(&job) = sampled_lines(*job.program, inputs, results, arguments.cases, context.seed);
           }});

  Environment environment = describe_environment(arguments, plan.toolchains);
  describe_device(environment, device->info());
  std::string text = "# intrincheck-vectors 1\n# " + heading_text(environment);
  Exit status = Exit::ok;
  for (const Job& job : plan.jobs) {
    text += lines.at(&job);
    if (!lines.at(&job).empty() || job.result.verdict == Verdict::unsupported) continue;
    fmt::print(stderr, "not recorded: {}", result_text(job.result, environment));
    status = Exit::failure;
  }
  if (std::ranges::all_of(lines, [](const auto& entry) { return entry.second.empty(); }))
    throw UserError("nothing was recorded: this GPU runs none of these ops");
  if (arguments.output.empty()) {
    print(text);
  } else {
    write_file(arguments.output, text);
  }
  return status;
}

Exit mutate_command(const Arguments& arguments) {
  constexpr double required_percent = 99.5;
  Context context(suites::catalog());
  configure(context, arguments);
  std::vector<Path> paths = compiled_paths(arguments);
  if (std::erase(paths, Path::ir) > 0)
    throw UserError("mutate plants faults on the asm and builtin paths only");
  const std::vector<const Op*> ops = context.catalog.select(arguments.words, paths);
  named_arch(arguments);
  const std::unique_ptr<Device> device = chosen_device(arguments);
  const std::vector<Toolchain> toolchains = make_toolchains(arguments.tools, paths, context.build.cache);
  if (toolchains.size() != 1) throw UserError("mutate takes one toolchain at a time");

  const Target arch = targets_for(arguments, device->info()).front();
  const std::deque<Mutant> mutants = make_mutants(ops, context.catalog, arch, arguments.per_op, context.seed);
  const MutationScore score = score_mutants(mutants, arch, toolchains.front(), *device, context);
  const std::size_t harmful = score.caught + score.survivors.size();
  if (harmful == 0) throw UserError("no fault that changes a result could be planted in these ops");
  for (const std::string& survivor : score.survivors) print("survived  " + survivor + "\n");
  const double percent = 100.0 * static_cast<double>(score.caught) / static_cast<double>(harmful);
  print(fmt::format("{} planted on {}: {} change no result, {} could not run\ncaught {} of {} ({:.3f}%)\n",
                    counted(mutants.size(), "fault"), device->info().name, with_commas(score.harmless),
                    with_commas(score.untested), with_commas(score.caught), with_commas(harmful), percent));
  return percent >= required_percent ? Exit::ok : Exit::failure;
}

Exit ledger_command(const Arguments& arguments) {
  if (arguments.check && !arguments.output.empty())
    throw UserError("--check writes nothing, so it does not go with --output");
  if (!arguments.output.empty()) check_writable(arguments.output);
  Context context(suites::catalog());
  configure(context, arguments);
  load_ledger(context, arguments);
  const std::vector<Program> programs = chosen_programs(arguments, compiled_paths(arguments));
  const LedgerContents contents(programs, context.known);
  const std::size_t missing = contents.missing_from(context.ledger);
  print(fmt::format("{} entries, of which {} missing or stale\n", with_commas(contents.keys().size()),
                    with_commas(missing)));
  if (arguments.check) {
    const std::vector<std::string> differing =
        contents.recheck(context.ledger, *arguments.check, context.seed);
    for (const std::string& name : differing) print("differs  " + name + "\n");
    print(fmt::format("{} worked out again, of which {} differ\n", *arguments.check, differing.size()));
    return missing == 0 && differing.empty() ? Exit::ok : Exit::failure;
  }
  contents.add_missing_to(context.ledger, context.progress);
  if (!arguments.output.empty()) write_file(arguments.output, context.ledger.text_for(contents.keys()));
  return Exit::ok;
}

}  // namespace intrincheck::cli
