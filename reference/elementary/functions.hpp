// The values of the elementary and special functions. Private to reference/.
#pragma once

#include "reference/approximation.hpp"

namespace intrincheck::elementary {

/// A value as the sum of two parts, and how far it may be from the truth.
template <class T>
struct Estimate {
  T high = 0;
  T low = 0;
  T uncertainty = 0;
};

/// With the special values of C's Annex F. Doubles serve formats of up to 32 bits, and long doubles f64.
template <class T>
Estimate<T> estimate(Function function, const Arguments& arguments);

/// For finite arguments with a finite result.
Estimate<long double> precise(Function function, const Arguments& arguments);

/// The fraction of 2^exponent / (2 pi), in 128 bits.
std::array<Bits, 2> turns_in_power_of_two(int exponent);

}  // namespace intrincheck::elementary
