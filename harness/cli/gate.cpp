#include "harness/device/gate.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/cli/commands.hpp"
#include "harness/device/sass/confirmed_forms.hpp"
#include "harness/report/text.hpp"
#include "harness/search/search.hpp"
#include "harness/support/text.hpp"
#include "harness/tier/all_inputs.hpp"
#include "harness/tier/run.hpp"
#include "suites/suites.hpp"

namespace intrincheck::cli {
namespace {

struct GateOptions {
  Selection selection;
  Settings settings;
  std::uint64_t programs = 1'000'000;
  fs::path forms;
};

std::string difference_text(const Agreement::Difference& difference) {
  return fmt::format(
      "DIFFERS  {}\n  inputs {:#x}\n  result {} is {:#x} on the GPU, and {:#x} on the evaluator\n  {}\n\n",
      difference.program.empty() ? "a kernel of several programs" : difference.program,
      fmt::join(difference.inputs, " "), difference.output + 1, difference.on_gpu, difference.evaluated,
      fmt::join(difference.sass, "\n  "));
}

std::string agreement_text(const Agreement& agreement, std::span<const Result> results) {
  std::uint64_t kernels = 0;
  std::uint64_t miscompiled = 0;
  for (const Result& result : results) {
    const bool is_op = result.family != chains_family && result.counts.checked > 0;
    kernels += result.program == chains_family ? result.chains.count : (is_op ? 1 : 0);
    miscompiled +=
        result.chains.failed + (is_op && result.counts.mismatched + result.counts.known > 0 ? 1 : 0);
  }
  std::string text = "\n";
  for (const Agreement::Difference& difference : agreement.differences) text += difference_text(difference);
  text += fmt::format("{}, of which {} failed\n", counted(kernels, "program"), with_commas(miscompiled));
  if (agreement.faulting > 0)
    text += fmt::format("launches that fault on the evaluator, and were kept from the GPU: {}\n",
                        with_commas(agreement.faulting));
  if (agreement.with_unset_values > 0)
    text += fmt::format("launches that differ only in results of unset values: {}\n",
                        with_commas(agreement.with_unset_values));
  if (agreement.not_evaluated > 0)
    text += fmt::format("launches that were not evaluated: {}; {}\n", with_commas(agreement.not_evaluated),
                        agreement.obstacle);
  return text + fmt::format("launches compared: {}, with {} and {}\nlaunches that differ: {}\n",
                            with_commas(agreement.launches), counted(agreement.words, "result word"),
                            counted(agreement.forms.size(), "instruction form"),
                            with_commas(agreement.differing));
}

Exit gate_command(const GateOptions& options) {
  if (!options.settings.device.is_hardware()) throw UserError("gate needs a GPU to compare with");
  Session session(options.settings);
  Context& context = session.context();
  const Selection& selection = options.selection;
  const bool is_full = std::exchange(context.tier, Tier::quick) == Tier::full;
  const std::vector<Path> paths = selection.compiled_paths(options.settings.tools);
  std::vector<Kernel> kernels = selection.kernels_beside_chains(paths);
  const std::unique_ptr<Device> evaluator = session.open_unconfirmed_evaluator();
  const std::unique_ptr<Device> gpu = session.open_device();
  const Arch arch = gpu->info().arch.value();
  if (selection.one_arch("gate").value_or(arch) != arch)
    throw UserError("this GPU runs machine code only for " + name_of(arch));

  Gate gate(*gpu, *evaluator);
  SearchScope scope{context.catalog.select({}, paths), selection.targets_on(gate.info()),
                    toolchains_for(session, kernels, selection.has_chains() ? paths : std::vector<Path>())};
  scope.reduces = false;
  Plan plan = make_plan(std::move(kernels), scope.targets, scope.toolchains);
  Environment environment = session.begin_report("gate", scope.toolchains).environment;
  describe_device(environment, gate.info());
  print(heading_text(environment));

  run_plan(plan, gate, context, {.without_diagnosis = true});
  std::vector<Result> results = plan.results();
  if (selection.has_chains()) {
    std::ranges::move(search(scope, gate, context), std::back_inserter(results));
    scope.duration = longest_hunt;
    scope.most_chains = options.programs;
    if (options.programs > 0) std::ranges::move(search(scope, gate, context), std::back_inserter(results));
  }
  if (is_full) {
    const auto cuda = std::ranges::find_if(
        scope.toolchains, [](const Toolchain& each) { return each.compiles(Path::inline_asm); });
    if (cuda == scope.toolchains.end()) throw UserError("--tier full needs the asm path");
    std::vector<Kernel> functions = suites::special_function_kernels(arch);
    std::erase_if(functions, [&](const Kernel& function) {
      return std::ranges::none_of(plan.kernels,
                                  [&](const Kernel& chosen) { return &chosen.op() == &function.op(); });
    });
    launch_on_all_inputs(functions, {&*cuda, {arch}}, gate, context);
  }

  const Agreement& agreement = gate.agreement();
  print(agreement_text(agreement, results));
  if (agreement.differing > 0) return Exit::failure;
  if (gate.is_lost() || agreement.launches == 0)
    throw UserError(gate.is_lost() ? "the GPU was lost" : "nothing was compared");
  ConfirmedForms confirmed;
  confirmed.add(arch, agreement.forms);
  if (!options.forms.empty()) write_file(options.forms, confirmed.text());
  return agreement.not_evaluated > 0 ? Exit::error : Exit::ok;
}

}  // namespace

void add_gate(CommandLine& line) {
  const auto [command, to] =
      line.add("gate", "Run the same machine code on a GPU and on the sass device, and compare every bit",
               gate_command);
  command.patterns(to.selection)
      .scope(to.selection)
      .tier(to.settings, "full adds every input of the special-function unit")
      .gpu(to.settings)
      .seed(to.settings)
      .number("--programs", "How many random programs follow the quick tier; a million by default",
              [&programs = to.programs](std::uint64_t count) { programs = count; })
      .output("-o,--output", to.forms, "Write the instruction forms that were confirmed, for --confirmed")
      .known_issues(to.settings)
      .tools(to.settings);
}

}  // namespace intrincheck::cli
