// A multiply and an add that have no explicit rounding may be fused, and are then rounded once.
#pragma once

#include "harness/judge/choices.hpp"

namespace intrincheck {

/// The factors of a value, in the cases in which it is a product that may be fused, up to its sign.
struct Product {
  Allowed first;
  Allowed second;
  /// As the multiply rounded it.
  Term value;
  Term holds;
};

/// A value of a program.
struct Known : Allowed {
  std::optional<Product> product;
};

Known select(const Term& condition, const Known& if_true, const Known& if_false);

/// What a call may give, with any operand of it that may be left unrounded.
std::vector<Known> allowed_results(const Op& op, std::span<const Known> operands);

}  // namespace intrincheck
