// The kernels that are one step smaller than a given one.
#pragma once

#include "harness/fuzz/op_sampler.hpp"
#include "harness/kernel/kernel.hpp"

namespace intrincheck {

struct Candidate {
  Kernel kernel;
  /// Inputs that are likely to go wrong, or nothing.
  std::vector<Bits> hint;
  /// In a packed kernel: the program whose wrong result is of interest, which must stay.
  std::optional<std::size_t> focus;
};

/// What reduction makes smaller, the weightiest first: instructions and results, unusual surroundings,
/// operands that are constant or shared, and the length of the ops' names.
using KernelSize = std::array<std::size_t, 4>;
KernelSize size_of(const Kernel& kernel);
std::size_t call_count(const Kernel& kernel);

/// Each returns the smallest first, with the inputs that keep the values of the hint's case.
///
/// The large steps, which are enough for most defects: a packed kernel without some of its programs; or each
/// call alone, and each with one call below it.
std::vector<Candidate> pieces_of(const Candidate& candidate);
/// Every step within a program.
std::vector<Candidate> smaller_than(const Candidate& candidate, const OpSampler& sampler);

}  // namespace intrincheck
