#pragma once

#include <map>

#include "harness/judge/prediction.hpp"

namespace intrincheck {

/// Calls `each` with the positions of the sweeps that share their inputs, one set of inputs at a time, so
/// that only one is ever in memory.
template <class Each>
void for_each_group(std::span<const Kernel* const> kernels,
                    const std::vector<std::optional<Prediction>>& predictions, Each each) {
  std::map<InputSpec, std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < kernels.size(); ++i)
    groups[predictions[i]->layout().exhaustive ? InputSpec{} : kernels[i]->spec()].push_back(i);
  Columns storage;
  for (const auto& [spec, members] : groups) {
    StructuredInputs inputs(spec, storage);
    std::vector<const Prediction*> shared;
    for (const std::size_t member : members) shared.push_back(&*predictions[member]);
    each(members, shared, inputs);
  }
}

}  // namespace intrincheck
