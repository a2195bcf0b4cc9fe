#include "harness/execute/observation.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace intrincheck {
namespace {

Rows columns_of(const Rows& rows, std::size_t first, std::size_t count) {
  const auto own = std::span(rows.columns).subspan(first, count);
  return {{own.begin(), own.end()}, rows.count, rows.first};
}

std::vector<Tally> tallies_of(const Kernel& kernel, const TestCases& cases, const Columns& results) {
  const Rows actual = rows_of(results);
  if (!cases.by_program) {
    const Judge judge(kernel, cases.issues, cases.notes_drift);
    return {cases.verified != nullptr ? cases.verified->judge(judge, cases.inputs, actual)
                                      : judge.judge(cases.inputs, actual, fastest_engine())};
  }
  std::vector<Tally> tallies;
  for (std::size_t p = 0, input = 0, result = 0; p < kernel.program_count(); ++p) {
    const Kernel part = kernel.part(p);
    const Rows own_inputs = columns_of(cases.inputs, input, part.input_words());
    const Rows own_results = columns_of(actual, result, words_in(part.results()));
    tallies.push_back(Judge(part, {}, false).judge(own_inputs, own_results, fastest_engine()));
    input += own_inputs.columns.size();
    result += own_results.columns.size();
  }
  return tallies;
}

}  // namespace

const Judged* judged_in(const Observation& observation) {
  const Judged* const right = std::get_if<Right>(&observation);
  return right != nullptr ? right : std::get_if<Wrong>(&observation);
}

Stage stage_of(ToolKind tool) {
  if (tool == ToolKind::ptxas) return Stage::ptxas;
  if (tool == ToolKind::driver_jit) return Stage::driver_jit;
  return tool == ToolKind::nvrtc || tool == ToolKind::nvcc ? Stage::front_end : Stage::llvm;
}

std::optional<Problem> problem_in(const Observation& observation) {
  if (std::holds_alternative<Wrong>(observation)) return Problem{};
  if (const auto* const fault = std::get_if<Fault>(&observation))
    return Problem{fault->symptom,
                   fault->symptom == Symptom::endless_loop ? Stage::ptxas : Stage::undetermined,
                   fault->message};
  const auto* const error = std::get_if<BuildError>(&observation);
  if (error == nullptr) return std::nullopt;
  const bool is_rejection = error->kind == BuildError::Kind::rejected;
  const Symptom symptom = is_rejection ? Symptom::rejected
                                       : (error->kind == BuildError::Kind::crashed ? Symptom::compiler_crash
                                                                                   : Symptom::compiler_hang);
  // What the driver rejects may well be invalid.
  return Problem{
      symptom,
      is_rejection && error->tool == ToolKind::driver_jit ? Stage::undetermined : stage_of(error->tool),
      fmt::format("{}: {}", name_of(error->tool), error->message), error->signal};
}

std::optional<Observation> mishap_in(const std::function<void()>& action) {
  try {
    action();
    return std::nullopt;
  } catch (const KernelFault& fault) {
    return Fault{fault.is_hang() ? Symptom::kernel_hang : Symptom::fault, fault.what()};
  } catch (const LoadFailure& failure) {
    return failure.error();
  } catch (const CannotRun& reason) {
    return NotRun{reason.what()};
  }
}

Observation observe(Module& module, std::size_t position, const Kernel& kernel, const TestCases& cases) {
  Judged judged;
  if (auto mishap = mishap_in([&] { judged.results = module.run(position, kernel, cases.inputs); }))
    return std::move(*mishap);
  judged.tallies = tallies_of(kernel, cases, judged.results);
  judged.unconfirmed_forms = module.unconfirmed_forms(position);
  if (std::ranges::all_of(judged.tallies, [](const Tally& tally) { return tally.wrong.empty(); }))
    return Right{std::move(judged)};
  return Wrong{std::move(judged)};
}

}  // namespace intrincheck
