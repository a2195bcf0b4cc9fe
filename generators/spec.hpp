// What the generators know about a program.
#pragma once

#include <tuple>
#include <vector>

#include "reference/format.hpp"

namespace intrincheck {

/// How the operands combine, which says where the hard cases are.
enum class Shape : std::uint8_t {
  plain,
  sum,
  product,
  fused,
  quotient,
  root,
  conversion,
  function,  ///< An elementary or special function.
  dot,       ///< Two vectors, and an addend.
};

/// Programs with equal specs get the same inputs.
struct InputSpec {
  std::vector<Type> operands;
  Shape shape = Shape::plain;
  /// The format that a conversion rounds to.
  Format target{};

  friend bool operator==(const InputSpec&, const InputSpec&) = default;
  friend bool operator<(const InputSpec& a, const InputSpec& b) {
    return std::tie(a.operands, a.shape, a.target) < std::tie(b.operands, b.shape, b.target);
  }
};

enum class Seed : std::uint64_t {};

}  // namespace intrincheck
