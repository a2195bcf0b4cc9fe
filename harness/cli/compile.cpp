#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/execute/bundle.hpp"
#include "harness/execute/compilation.hpp"
#include "harness/kernel/text.hpp"
#include "harness/report/text.hpp"
#include "suites/suites.hpp"

namespace intrincheck::cli {
namespace {

struct CompileOptions {
  Selection selection;
  Settings settings;
  ReportOptions reports;
  fs::path bundle;
};

/// Whether a known defect of the kernel could be told from a new one only by compiling it another way.
bool needs_compiler(const Kernel& kernel, std::span<const Toolchain> toolchains, const KnownIssues& known) {
  return std::ranges::any_of(toolchains, [&](const Toolchain& each) {
    const Setting setting{kernel.path(), observed_arch, observed_arch, &each};
    return !known.needing_cure(kernel, setting).empty() && known.for_results(kernel, setting).empty();
  });
}

Exit compile_command(const CompileOptions& options) {
  Session session(options.settings);
  const Selection& selection = options.selection;
  std::vector<Kernel> kernels =
      suites::select_kernels(selection.patterns, selection.compiled_paths(options.settings.tools));
  const std::vector<Toolchain> toolchains = toolchains_for(session, kernels);
  if (!options.bundle.empty() && std::ranges::none_of(selection.patterns, is_kernel_text))
    std::erase_if(kernels, [&](const Kernel& each) {
      return !each.is_plain() && needs_compiler(each, toolchains, session.context().known);
    });
  Plan plan =
      make_plan(std::move(kernels),
                selection.targets.empty() ? default_targets_of(toolchains) : selection.targets, toolchains);
  Report report = session.begin_report("compile", toolchains);
  report.environment.patterns = selection.patterns;
  std::optional<BundleWriter> bundle;
  if (!options.bundle.empty()) bundle.emplace(options.bundle);
  session.use_disassembler();

  print(heading_text(report.environment));
  check_compilation(plan, session.context(), [&](std::size_t number, const Compiled& compiled) {
    if (bundle) bundle->add(number, plan.batches[number], compiled);
  });
  if (bundle) bundle->finish(plan);
  report.results = plan.results();
  session.complete(report, toolchains);
  return options.reports.publish(report);
}

}  // namespace

void add_compile(CommandLine& line) {
  const auto [command, to] =
      line.add("compile", "Compile ops and check instruction selection; needs no GPU", compile_command);
  command.patterns(to.selection)
      .scope(to.selection)
      .tier(to.settings, "full compiles the sweep kernels too")
      .folder("-o,--output", to.bundle, "Write a bundle, to run on another machine")
      .known_issues(to.settings)
      .reports(to.reports)
      .tools(to.settings)
      .touches([&bundle = to.bundle] {
        return std::vector<Subcommand::File>{
            {"the bundle's manifest", bundle.empty() ? bundle : bundle / "manifest.json"}};
      });
}

}  // namespace intrincheck::cli
