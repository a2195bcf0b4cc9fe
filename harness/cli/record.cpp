#include <algorithm>

#include <fmt/format.h>

#include "generators/random.hpp"
#include "harness/cli/commands.hpp"
#include "harness/report/text.hpp"
#include "harness/support/hash.hpp"
#include "harness/tier/run.hpp"
#include "harness/vectors/verify.hpp"
#include "suites/suites.hpp"

namespace intrincheck::cli {
namespace {

struct RecordOptions {
  Selection selection;
  Settings settings;
  std::size_t cases = 32;
  fs::path output;
};

/// A seeded choice of the cases, spread evenly over the edges and the random draws.
std::string sampled_lines(const Kernel& kernel, const Rows& inputs, const Columns& results,
                          std::size_t wanted, Seed seed) {
  const std::size_t count = std::min(wanted, inputs.count);
  Random random(seed, hash64(kernel.name()));
  std::string lines;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = i * inputs.count / count;
    lines +=
        vector_line(kernel, inputs, results, first + random.below(((i + 1) * inputs.count / count) - first)) +
        "\n";
  }
  return lines;
}

Exit record_command(const RecordOptions& options) {
  if (!options.settings.device.is_hardware())
    throw UserError("record needs a GPU: a CPU device's results come from the reference");
  if (options.cases == 0) throw UserError("--cases must be at least 1");
  Session session(options.settings);
  Context& context = session.context();
  const Selection& selection = options.selection;
  std::vector<Kernel> kernels =
      suites::select_kernels(selection.patterns, selection.compiled_paths(options.settings.tools));
  std::erase_if(kernels,
                [&](const Kernel& kernel) { return selection.patterns.empty() && !kernel.is_plain(); });
  selection.one_arch("record");
  const std::unique_ptr<Device> device = session.open_device();
  const std::vector<Toolchain> toolchains = toolchains_for(session, kernels);
  Plan plan = make_plan(std::move(kernels), selection.targets_on(device->info()), toolchains);

  std::map<const Job*, std::string> lines;
  for (const Job& job : plan.jobs) lines[&job];
  run_plan(plan, *device, context,
           {.observed = [&](const Job& job, const Rows& inputs, const Columns& results) {
             lines.at(&job) = sampled_lines(*job.kernel, inputs, results, options.cases, context.seed);
           }});

  Environment environment = session.begin_report("record", toolchains).environment;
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
  if (options.output.empty()) {
    print(text);
  } else {
    write_file(options.output, text);
  }
  return status;
}

}  // namespace

void add_record(CommandLine& line) {
  const auto [command, to] =
      line.add("record", "Write what a GPU returns, in the format that verify reads", record_command);
  command.patterns(to.selection)
      .scope(to.selection)
      .gpu(to.settings)
      .seed(to.settings)
      .number("--cases", "How many cases for each op; 32 by default",
              [&cases = to.cases](std::uint64_t count) { cases = count; })
      .output("-o,--output", to.output, "Where to write; standard output by default")
      .tools(to.settings);
}

}  // namespace intrincheck::cli
