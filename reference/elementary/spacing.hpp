// Places in a floating-point format, as host numbers. Private to reference/.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "reference/format.hpp"

namespace intrincheck {

/// The exponent must be that of a normal double.
constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<Bits>(exponent + f64.bias()) << 52U);
}

/// The distance between numbers of the size of `y`.
template <class T>
T spacing_at(Format format, T y) {
  const int exponent =
      static_cast<int>((std::bit_cast<Bits>(static_cast<double>(y)) >> 52U) & 0x7ffU) - f64.bias();
  return T(power_of_two(std::clamp(exponent, format.min_exponent(), format.bias()))) *
         power_of_two(-format.fraction_bits);
}

inline bool is_zero_or_not_finite(double x) { return x == 0 || !std::isfinite(x); }

}  // namespace intrincheck
