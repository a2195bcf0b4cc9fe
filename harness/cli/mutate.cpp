#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/mutate/mutation.hpp"
#include "harness/support/text.hpp"

namespace intrincheck::cli {
namespace {

struct MutateOptions {
  Selection selection;
  Settings settings;
  std::size_t per_op = 3;
};

Exit mutate_command(const MutateOptions& options) {
  constexpr double required_percent = 99.5;
  Session session(options.settings);
  Context& context = session.context();
  std::vector<Path> paths = options.selection.compiled_paths(options.settings.tools);
  if (std::erase(paths, Path::ir) > 0)
    throw UserError("mutate plants faults on the asm and builtin paths only");
  const std::vector<const Op*> ops = context.catalog.select(options.selection.patterns, paths);
  options.selection.one_arch("mutate");
  const std::unique_ptr<Device> device = session.open_device();
  const std::vector<Toolchain> toolchains = session.toolchains(paths);
  if (toolchains.size() != 1) throw UserError("mutate takes one toolchain at a time");

  const Target arch = options.selection.targets_on(device->info()).front();
  const std::deque<Mutant> mutants = make_mutants(ops, context.catalog, arch, options.per_op, context.seed);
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

}  // namespace

void add_mutate(CommandLine& line) {
  const auto [command, to] = line.add(
      "mutate", "Plant faults in the kernels, and count how many the quick tier catches", mutate_command);
  command.patterns(to.selection)
      .scope(to.selection)
      .device(to.settings)
      .seed(to.settings)
      .number("--per-op", "How many faults for each op: 3 by default, 0 for all",
              [&per_op = to.per_op](std::uint64_t count) { per_op = count; })
      .known_issues(to.settings)
      .tools(to.settings);
}

}  // namespace intrincheck::cli
