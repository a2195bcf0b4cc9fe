#include "harness/flow/diagnosis.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/device/model/model.hpp"
#include "harness/support/error.hpp"
#include "harness/toolchain/options.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t block = 256;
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

Replay replay(Module* module, std::size_t position, const Program& program, const Witness& witness,
              std::size_t count = block) {
  if (module == nullptr) return Replay::not_run;
  try {
    const Columns inputs = repeated(witness.inputs, count);
    const Columns results = module->run(position, program, first_rows(inputs, count));
    const auto is_uniform = [](const Column& column) {
      return std::ranges::count(column, column.front()) == std::ssize(column);
    };
    const Counts counts = Judge(program, {}, false)
                              .judge(first_rows(inputs, 1), first_rows(results, 1), fastest_engine())
                              .counts;
    if (!std::ranges::all_of(results, is_uniform)) return Replay::varies;
    return counts.mismatched > 0 ? Replay::wrong : Replay::right;
  } catch (const KernelFault&) {
    return Replay::not_run;
  } catch (const CannotRun&) {
    return Replay::not_run;
  }
}

/// The cases that are one step simpler, the boldest first.
std::vector<std::vector<Bits>> simpler_cases(const std::vector<Bits>& inputs) {
  std::vector<std::vector<Bits>> cases;
  const auto offer = [&](std::size_t k, Bits value) {
    if (std::pair(std::popcount(value), value) < std::pair(std::popcount(inputs[k]), inputs[k]))
      cases.emplace_back(inputs)[k] = value;
  };
  for (const Bits value : {0, 1}) {
    for (std::size_t k = 0; k < inputs.size(); ++k) offer(k, value);
  }
  for (const int length : {16, 4, 1}) {
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      for (int position = 0; position < 64; position += length)
        offer(k, inputs[k] & ~(low_mask(length) << position));
    }
  }
  return cases;
}

}  // namespace

Stage maker_of_ptx(const Toolchain& toolchain) {
  const ToolKind front = toolchain.stages.front().kind;
  return front == ToolKind::opt || front == ToolKind::llc || front == ToolKind::clang ? Stage::llvm
                                                                                      : Stage::front_end;
}

Diagnosis::Diagnosis(Device& device, const Context& context, CompileRequest request, std::string ptx,
                     std::shared_ptr<Module> module, bool is_native)
    : device_(device),
      context_(context),
      request_(request),
      ptx_(std::move(ptx)),
      module_(std::move(module)),
      is_native_(is_native) {}

Witness Diagnosis::simplified(const Program& program, std::size_t position, const Judge& judge,
                              Witness witness) const {
  for (auto cases = simpler_cases(witness.inputs); !cases.empty(); cases = simpler_cases(witness.inputs)) {
    const std::size_t count = (cases.size() + block - 1) / block * block;
    Columns inputs = repeated(cases.back(), count);
    for (std::size_t row = 0; row < cases.size(); ++row) {
      for (std::size_t k = 0; k < inputs.size(); ++k) inputs[k][row] = cases[row][k];
    }
    const Tally tally = judge.judge(
        rows_of(inputs), rows_of(module_->run(position, program, rows_of(inputs))), fastest_engine());
    if (tally.wrong.empty()) break;
    witness = tally.wrong.front();
  }
  return witness;
}

Module* Diagnosis::assembled(Variant& variant, const std::vector<std::string>& flags) {
  std::call_once(variant.made, [&] {
    std::optional<Tool> ptxas = ptxas_for(*request_.toolchain, context_.build.cache);
    if (!ptxas) return;
    std::erase_if(ptxas->flags,
                  [&](const std::string& flag) { return !flags.empty() && flag.starts_with("-O"); });
    ptxas->flags.insert(ptxas->flags.end(), flags.begin(), flags.end());
    const Build built =
        build({{*ptxas}}, ptx_, {device_.info().arch.value(), request_.target.specific}, context_.build);
    if (!built.failed) variant.module = device_.load(built.ptx, built.cubin);
  });
  return variant.module.get();
}

Blame Diagnosis::instability(const Program& program, const Witness& witness) const {
  Blame unknown{Stage::undetermined,
                fmt::format("{}: the same inputs gave different results", unstable_evidence)};
  // A bundle's tools are not at hand.
  if (request_.toolchain->stages.front().path.empty()) return unknown;
  const Program located(program.root(), {.drain = Drain::located});
  const Compiled compiled =
      compile(std::array{&located}, {request_.toolchain, request_.target}, context_.build);
  if (compiled.units.empty()) return unknown;
  const Columns inputs = repeated(witness.inputs, spread_rows);
  Columns results = device_.load(compiled.units[0].ptx, is_native_ ? compiled.units[0].cubin : "")
                        ->run(0, located, first_rows(inputs, spread_rows));
  const Column sms = std::move(results.back());
  results.pop_back();

  std::map<std::vector<Bits>, std::set<Bits>> givers;
  for (std::size_t row = 0; row < spread_rows; ++row) {
    std::vector<Bits> words;
    for (const Column& column : results) words.push_back(column[row]);
    givers[words].insert(sms[row]);
  }
  const Judge judge(program, {}, false);
  std::set<Bits> wrong;
  for (const auto& [words, each] : givers) {
    if (judge.judge(first_rows(inputs, 1), rows_of(repeated(words, 1)), fastest_engine()).counts.mismatched >
        0)
      wrong.insert(each.begin(), each.end());
  }
  const std::set<Bits> all(sms.begin(), sms.end());
  if (wrong.empty()) return {unknown.stage, unknown.evidence + ", and no SM gave a wrong one again"};
  if (wrong == all) return {unknown.stage, unknown.evidence + ", and every SM gave a wrong one"};
  return {Stage::hardware, fmt::format("{}: of {} SMs, only SM {} gave a wrong result", unstable_evidence,
                                       all.size(), fmt::join(wrong, ", "))};
}

Blame Diagnosis::blame(const Program& program, std::size_t position, const Witness& witness) {
  const Tool& front = request_.toolchain->stages.front();
  Blame on_ptx{maker_of_ptx(*request_.toolchain), "the PTX is wrong on the model"};
  if (!device_.info().is_hardware()) return on_ptx;

  const std::size_t rows = program.surroundings().feed == Feed::loads ? spread_rows / 8 : block;
  const Replay again = replay(module_.get(), position, program, witness, rows);
  if (again == Replay::not_run) return {Stage::undetermined, "the kernel could not be run again"};
  if (again != Replay::wrong) {
    Blame unstable = instability(program, witness);
    if (again == Replay::right && unstable.stage == Stage::undetermined)
      unstable.evidence = fmt::format(
          "{}, or wrong only among its neighbours: the case was right when it ran again", unstable_evidence);
    // A register that the machine code never sets also differs from one SM to the next.
    if (unstable.stage == Stage::hardware &&
        replay(assembled(unoptimised_, {"-O0"}), position, program, witness,
               rows == block ? block : spread_rows) == Replay::right)
      return {Stage::undetermined,
              unstable.evidence + "; every SM is right with ptxas -O0, so suspect ptxas first"};
    return unstable;
  }

  std::call_once(modelled_.made, [&] {
    model_ = open_model(context_.catalog);
    modelled_.module = model_->load(ptx_, "");
  });
  const Replay modelled = replay(modelled_.module.get(), position, program, witness);
  if (modelled == Replay::wrong) return on_ptx;
  // Inline PTX is the suite's own.
  const bool is_own = program.path() == Path::inline_asm && front.kind != ToolKind::external;
  if (modelled != Replay::right && !is_own) return {Stage::undetermined, "the model cannot run the PTX"};

  if (!is_native_ && replay(assembled(optimised_, {}), position, program, witness) == Replay::right)
    return {Stage::driver_jit, "the same PTX is right through ptxas"};
  const Replay unoptimised = replay(assembled(unoptimised_, {"-O0"}), position, program, witness);
  if (unoptimised == Replay::right) return {Stage::ptxas, "the same PTX is right with ptxas -O0"};
  return {Stage::undetermined,
          unoptimised == Replay::wrong
              ? "the PTX is right, and the result is wrong with ptxas -O0 too: it is ptxas or the hardware"
              : "the PTX is right, and no ptxas of this release is at hand to try -O0"};
}

}  // namespace intrincheck
