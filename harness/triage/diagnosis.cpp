#include "harness/triage/diagnosis.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/device/ptx/model.hpp"
#include "harness/support/error.hpp"
#include "harness/toolchain/cubin.hpp"
#include "harness/toolchain/options.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t block = threads_per_block;
/// Enough blocks for every SM of a large GPU to get several.
constexpr std::size_t spread_rows = 1024 * block;

enum class Replay : std::uint8_t { right, wrong, varies, not_run };

Columns repeated(const std::vector<Bits>& inputs, std::size_t count) {
  Columns columns;
  for (const Bits input : inputs) columns.emplace_back(count, input);
  return columns;
}

Rows first_rows(const Columns& columns, std::size_t count) {
  return {{columns.begin(), columns.end()}, count};
}

/// What `ask` gives for a module; or nothing if there is none, or its kernel cannot run.
template <class Ask>
auto asked(Module* module, const Ask& ask) -> std::optional<decltype(ask())> {
  std::optional<decltype(ask())> answer;
  try {
    if (module != nullptr) mishap_in([&] { answer = ask(); });
  } catch (const UnreadableCode&) {
    return std::nullopt;
  }
  return answer;
}

Replay replay(Module* module, std::size_t position, const Kernel& kernel, const Witness& witness,
              std::size_t count = block) {
  const Columns inputs = repeated(witness.inputs, count);
  const auto results =
      asked(module, [&] { return module->run(position, kernel, first_rows(inputs, count)); });
  if (!results) return Replay::not_run;
  const auto is_uniform = [](const Column& column) {
    return std::ranges::count(column, column.front()) == std::ssize(column);
  };
  if (!std::ranges::all_of(*results, is_uniform)) return Replay::varies;
  const Tally tally =
      Judge(kernel, {}, false).judge(first_rows(inputs, 1), first_rows(*results, 1), fastest_engine());
  return tally.counts.mismatched > 0 ? Replay::wrong : Replay::right;
}

/// The registers and memory that nothing has set, and that a case's results depend on.
std::string unset_sources(Module* module, std::size_t position, const Kernel& kernel,
                          const Witness& witness) {
  const std::size_t count = kernel.is_ptx() ? packed_cases : block;
  const Columns inputs = repeated(witness.inputs, count);
  const auto unset = asked(
      module, [&] { return module->unset_results(launch_of(position, kernel, first_rows(inputs, count))); });
  return unset && *unset ? fmt::to_string(fmt::join((*unset)->sources, " and ")) : "";
}

std::vector<std::string> listing_in(Module* module, std::size_t position) {
  return asked(module, [&] { return module->listing(position); }).value_or(std::vector<std::string>());
}

}  // namespace

Stage maker_of_ptx(const Toolchain& toolchain) {
  const ToolKind front = toolchain.stages.front().kind;
  return front == ToolKind::opt || front == ToolKind::llc || front == ToolKind::clang ? Stage::llvm
                                                                                      : Stage::front_end;
}

Diagnosis::Diagnosis(Device& device, const Context& context, const std::shared_ptr<const LoadedUnit>& unit)
    : device_(device),
      context_(context),
      module_(unit, unit->module.get()),
      request_(unit->request),
      unit_(unit->code),
      execution_(device.info().execution(request_.target.arch, !unit_.cubin.empty())) {}

void Diagnosis::load(Variant& variant, const std::string& cubin, std::shared_ptr<Module> on_device) {
  if (execution_ == Execution::sass) {
    variant.evaluated = on_device;
  } else if (context_.evaluator &&
             runs_cubin(device_.info().execution(Cubin(cubin).arch(), !cubin.empty()))) {
    variant.evaluated = context_.evaluator->load("", cubin);
  }
  variant.on_device = std::move(on_device);
}

const Diagnosis::Variant& Diagnosis::own() {
  std::call_once(own_.made, [&] { load(own_, unit_.cubin, module_); });
  return own_;
}

const Diagnosis::Variant& Diagnosis::assembled(Variant& variant, bool optimises) {
  std::call_once(variant.made, [&] {
    const std::optional<Tool> ptxas = ptxas_for(*request_.toolchain, context_.build.cache);
    if (!ptxas) return;
    const Build built =
        build({{optimises ? *ptxas : unoptimising(*ptxas)}}, unit_.ptx,
              {device_.info().arch.value_or(request_.target.arch), request_.target.features}, context_.build);
    if (!built.error) load(variant, built.cubin, device_.load(built.ptx, built.cubin));
  });
  return variant;
}

Module& Diagnosis::modelled() {
  std::call_once(model_opened_, [&] {
    model_ = open_model(context_.catalog);
    modelled_ = model_->load(unit_.ptx, "");
  });
  return *modelled_;
}

Blame Diagnosis::instability(const Kernel& kernel, const Witness& witness) const {
  Blame unknown{Stage::undetermined, "unstable: the same inputs gave different results", true};
  // A bundle's tools are not at hand.
  if (request_.toolchain->stages.front().path.empty() || kernel.is_packed()) return unknown;
  const Kernel located(kernel.program(), {.output = OutputMode::located});
  const Compiled compiled =
      compile(std::array{&located}, {request_.toolchain, request_.target}, context_.build);
  if (compiled.units.empty()) return unknown;
  const Columns inputs = repeated(witness.inputs, spread_rows);
  const auto module = load_for(device_, request_.target.arch, compiled.units[0].ptx, compiled.units[0].cubin);
  Columns results;
  if (mishap_in([&] { results = module->run(0, located, first_rows(inputs, spread_rows)); })) return unknown;
  const Column sms = std::move(results.back());
  results.pop_back();

  std::map<std::vector<Bits>, std::set<Bits>> givers;
  for (std::size_t row = 0; row < spread_rows; ++row) {
    std::vector<Bits> words;
    for (const Column& column : results) words.push_back(column[row]);
    givers[words].insert(sms[row]);
  }
  const Judge judge(kernel, {}, false);
  std::set<Bits> wrong;
  for (const auto& [words, each] : givers) {
    if (judge.judge(first_rows(inputs, 1), rows_of(repeated(words, 1)), fastest_engine()).counts.mismatched >
        0)
      wrong.insert(each.begin(), each.end());
  }
  const std::set<Bits> all(sms.begin(), sms.end());
  if (wrong.empty()) return {unknown.stage, unknown.evidence + ", and no SM gave a wrong one again", true};
  if (wrong == all) return {unknown.stage, unknown.evidence + ", and every SM gave a wrong one", true};
  return {
      Stage::hardware,
      fmt::format("unstable: of {} SMs, only SM {} gave a wrong result", all.size(), fmt::join(wrong, ", ")),
      true};
}

std::optional<Blame> Diagnosis::unsteadiness(const Kernel& kernel, std::size_t position,
                                             const Witness& witness) {
  const std::size_t rows =
      kernel.surroundings().input == InputMode::loads && !kernel.has_parameters() && !kernel.is_ptx()
          ? spread_rows / 8
          : block;
  const Replay again = replay(module_.get(), position, kernel, witness, rows);
  if (again == Replay::wrong) return std::nullopt;
  if (again == Replay::not_run) return Blame{Stage::undetermined, "the kernel could not be run again"};
  Blame unstable = instability(kernel, witness);
  if (again == Replay::right && unstable.stage == Stage::undetermined)
    unstable.evidence = "unstable, or wrong only among its neighbours: the case was right when it ran again";
  // A register that the machine code never sets also differs from one SM to the next.
  if (unstable.stage == Stage::hardware &&
      replay(assembled(unoptimised_, false).on_device.get(), position, kernel, witness,
             rows == block ? block : spread_rows) == Replay::right)
    return Blame{Stage::undetermined,
                 unstable.evidence + "; every SM is right with ptxas -O0, so suspect ptxas first", true};
  return unstable;
}

Blame Diagnosis::beyond_ptx(const Kernel& kernel, std::size_t position, const Witness& witness) {
  const auto replayed = [&](const std::shared_ptr<Module>& module) {
    return replay(module.get(), position, kernel, witness);
  };
  const Variant& through_ptxas = execution_ == Execution::jit ? assembled(optimised_, true) : own();
  if (execution_ == Execution::jit && replayed(through_ptxas.on_device) == Replay::right)
    return {Stage::driver_jit, "the same PTX is right through ptxas"};
  const Replay evaluated = replayed(through_ptxas.evaluated);
  const Replay unoptimised = replayed(assembled(unoptimised_, false).on_device);
  if (is_on_gpu(execution_) && evaluated == Replay::right) {
    // The evaluator knows nothing of when ptxas lets an instruction issue.
    if (unoptimised == Replay::right)
      return {Stage::undetermined,
              "the machine code is right on the evaluator, and the GPU is right with ptxas -O0: it is the "
              "hardware, or how ptxas schedules the instructions"};
    return {Stage::hardware, "the same machine code is right on the evaluator"};
  }
  if (unoptimised == Replay::right) return {Stage::ptxas, "the same PTX is right with ptxas -O0"};
  if (evaluated == Replay::wrong)
    return {Stage::ptxas, fmt::format("the PTX is right, and the machine code is wrong on the evaluator{}",
                                      unoptimised == Replay::wrong ? ", with ptxas -O0 too" : "")};
  return {Stage::undetermined,
          unoptimised == Replay::wrong
              ? "the PTX is right, and the result is wrong with ptxas -O0 too: it is ptxas or the hardware"
              : "the PTX is right, and no ptxas of this release is at hand to try -O0"};
}

Blame Diagnosis::stage_at_fault(const Kernel& kernel, std::size_t position, const Witness& witness) {
  const Replay on_model =
      execution_ == Execution::model ? Replay::wrong : replay(&modelled(), position, kernel, witness);
  // Inline PTX is the suite's own.
  const bool is_own =
      kernel.path() == Path::inline_asm && request_.toolchain->find(ToolKind::external) == nullptr;
  if (on_model == Replay::right || is_own) {
    if (const std::string unset = unset_sources(own().evaluated.get(), position, kernel, witness);
        !unset.empty())
      return {Stage::ptxas, "the result depends on " + unset + ", which the kernel has not set"};
  }
  if (const auto unsteady = is_on_gpu(execution_) ? unsteadiness(kernel, position, witness) : std::nullopt)
    return *unsteady;
  if (on_model == Replay::wrong && is_own && kernel.approximation() != nullptr)
    return {Stage::hardware, "the model, which has the special-function unit's own bits, is as wrong"};
  if (on_model == Replay::wrong) return {maker_of_ptx(*request_.toolchain), "the PTX is wrong on the model"};
  if (on_model != Replay::right && !is_own) return {Stage::undetermined, "the model cannot run the PTX"};
  return beyond_ptx(kernel, position, witness);
}

Blame Diagnosis::blame(const Kernel& kernel, std::size_t position, const Witness& witness) {
  Blame found = stage_at_fault(kernel, position, witness);
  if (found.stage != Stage::ptxas) return found;
  const Variant& unoptimised = assembled(unoptimised_, false);
  found.sass = listing_in(own().evaluated.get(), position);
  if (!found.sass.empty()) found.unoptimised_sass = listing_in(unoptimised.evaluated.get(), position);
  return found;
}

}  // namespace intrincheck
