// Building floating-point inputs from parts. Nothing here needs to round correctly.
#pragma once

#include <algorithm>
#include <bit>

#include "reference/step.hpp"

namespace intrincheck {

/// A magnitude whose leading bit is worth 2^exponent.
struct Parts {
  UInt128 significand;
  int exponent;
};

constexpr int length_of(UInt128 value) {
  const auto high = static_cast<Bits>(value >> 64U);
  return high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(static_cast<Bits>(value));
}

constexpr int max_exponent(Format format) {
  return static_cast<int>(format.max_finite() >> format.fraction_bits) - format.bias();
}

/// Reads a subnormal as if it were normal, which is near enough to aim another operand.
constexpr Parts parts_of(Format format, Bits bits) {
  return {(bits & format.fraction_mask()) | format.min_normal(),
          static_cast<int>((bits & format.magnitude_mask()) >> format.fraction_bits) - format.bias()};
}

/// The nearest finite magnitude toward zero.
constexpr Bits compose(Format format, Parts parts) {
  if (parts.significand == 0) return 0;
  if (parts.exponent > max_exponent(format)) return format.max_finite();
  const int below_normal = std::max(format.min_exponent() - parts.exponent, 0);
  const int excess = length_of(parts.significand) - format.precision() + below_normal;
  if (excess >= 128) return 0;
  const auto kept =
      static_cast<Bits>(excess >= 0 ? parts.significand >> excess : parts.significand << -excess);
  return (static_cast<Bits>(parts.exponent + below_normal - format.min_exponent()) << format.fraction_bits) +
         kept;
}

}  // namespace intrincheck
