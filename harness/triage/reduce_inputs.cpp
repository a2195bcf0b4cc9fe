#include "harness/triage/reduce_inputs.hpp"

#include <bit>

namespace intrincheck {
namespace {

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

Witness simplest_case(Witness witness, const LoadedKernel& loaded, const Kernel& kernel,
                      const IssueList& issues) {
  for (auto cases = simpler_cases(witness.inputs); !cases.empty(); cases = simpler_cases(witness.inputs)) {
    cases.resize((cases.size() + threads_per_block - 1) / threads_per_block * threads_per_block,
                 cases.back());
    Columns inputs(witness.inputs.size());
    for (const std::vector<Bits>& row : cases) {
      for (std::size_t k = 0; k < inputs.size(); ++k) inputs[k].push_back(row[k]);
    }
    const Observation seen =
        observe(*loaded.unit->module, loaded.position, kernel, {rows_of(inputs), issues});
    if (!std::holds_alternative<Wrong>(seen)) break;
    witness = std::get<Wrong>(seen).tallies.front().wrong.front();
  }
  return witness;
}

}  // namespace intrincheck
