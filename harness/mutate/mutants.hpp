// Faults to plant in the kernels under test.
#pragma once

#include <deque>

#include "harness/kernel/kernel.hpp"
#include "harness/op/catalog.hpp"

namespace intrincheck {

struct Mutant {
  /// The original's name and meaning, with faulty code.
  Op op;
  /// What the faulty code computes.
  Op actual;
  /// "becomes add.rz.f32", "swaps operands a and b"
  std::string fault;
};

/// Up to `per_op` mutants of each op, chosen by the seed; all of them if it is 0. A mutant is the code of a
/// form that differs in one word of its name, or the op's own code with two operands, or an operand's lanes,
/// swapped.
std::deque<Mutant> make_mutants(std::span<const Op* const> ops, const Catalog& catalog, Target arch,
                                std::size_t per_op, Seed seed);

}  // namespace intrincheck
