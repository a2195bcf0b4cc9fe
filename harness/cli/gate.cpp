// gate.
#include "harness/device/gate.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/setup.hpp"
#include "harness/device/relay.hpp"
#include "harness/flow/all_inputs.hpp"
#include "harness/flow/run.hpp"
#include "harness/flow/search.hpp"
#include "harness/report/text.hpp"
#include "harness/support/text.hpp"
#include "suites/suites.hpp"

namespace intrincheck::cli {
namespace {

std::string difference_text(const Agreement::Difference& difference) {
  return fmt::format(
      "DIFFERS  {}\n  inputs {:#x}\n  result {} is {:#x} on the GPU, and {:#x} on the evaluator\n  {}\n\n",
      difference.program.empty() ? "a kernel of several programs" : difference.program,
      fmt::join(difference.inputs, " "), difference.output + 1, difference.on_gpu, difference.evaluated,
      fmt::join(difference.sass, "\n  "));
}

std::string agreement_text(const Agreement& agreement, std::span<const Result> results) {
  std::uint64_t programs = 0;
  std::uint64_t miscompiled = 0;
  for (const Result& result : results) {
    const bool is_op = result.family != chains_family && result.counts.checked > 0;
    programs += result.program == chains_family ? result.chains : (is_op ? 1 : 0);
    miscompiled +=
        result.chains_failed + (is_op && result.counts.mismatched + result.counts.known > 0 ? 1 : 0);
  }
  std::string text = "\n";
  for (const Agreement::Difference& difference : agreement.differences) text += difference_text(difference);
  text += fmt::format("{}, of which {} failed\n", counted(programs, "program"), with_commas(miscompiled));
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

}  // namespace

Exit gate_command(const Arguments& arguments) {
  if (arguments.device == "model" || arguments.device == "sass")
    throw UserError("gate needs a GPU to compare with");
  if (!arguments.output.empty()) check_writable(arguments.output);
  Context context(suites::catalog());
  configure(context, arguments);
  const bool is_full = std::exchange(context.tier, Tier::quick) == Tier::full;
  const std::vector<Path> paths = compiled_paths(arguments);
  std::vector<Program> programs = chosen_programs(arguments, paths);
  const std::unique_ptr<Device> evaluator = evaluator_for(arguments, {});
  const std::unique_ptr<Device> gpu = chosen_device(arguments);
  const Arch arch = gpu->info().arch.value();
  if (named_arch(arguments).value_or(arch) != arch)
    throw UserError("this GPU runs machine code only for " + name_of(arch));
  Relay relay(*gpu, context.build.time_limit);
  Gate gate(relay, *evaluator);
  SearchScope scope{context.catalog.select({}, paths), targets_for(arguments, gate.info()),
                    chosen_toolchains(arguments, programs, context)};
  scope.reduces = false;
  Plan plan = make_plan(std::move(programs), scope.targets, scope.toolchains);
  Environment environment = describe_environment(arguments, plan.toolchains);
  describe_device(environment, gate.info());
  print(heading_text(environment));

  run_plan(plan, gate, context, {.without_diagnosis = true});
  std::vector<Result> results = plan.results();
  if (wants_chains(arguments)) {
    std::ranges::move(search(scope, gate, context), std::back_inserter(results));
    scope.duration = longest_hunt;
    scope.most_chains = arguments.programs;
    if (arguments.programs > 0) std::ranges::move(search(scope, gate, context), std::back_inserter(results));
  }
  if (is_full) {
    const auto cuda = std::ranges::find_if(
        scope.toolchains, [](const Toolchain& each) { return each.compiles(Path::inline_asm); });
    if (cuda == scope.toolchains.end()) throw UserError("--tier full needs the asm path");
    std::vector<Program> functions = suites::special_function_programs(arch);
    std::erase_if(functions, [&](const Program& function) {
      return std::ranges::none_of(plan.programs,
                                  [&](const Program& chosen) { return &chosen.op() == &function.op(); });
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
  if (!arguments.output.empty()) write_file(arguments.output, confirmed.text());
  return agreement.not_evaluated > 0 ? Exit::error : Exit::ok;
}

}  // namespace intrincheck::cli
