// A random stream that is a pure function of a seed and an index, the same on every platform.
#pragma once

#include "generators/spec.hpp"
#include "reference/step.hpp"

namespace intrincheck {

/// SplitMix64, started from a mix of the seed and the index.
class Random {
 public:
  Random(Seed seed, std::uint64_t index) : state_(mix(mix(static_cast<std::uint64_t>(seed)) + index)) {}

  Bits bits() { return mix(state_ += 0x9e3779b97f4a7c15); }
  Bits bits(int width) { return bits() & low_mask(width); }
  std::size_t below(std::size_t count) { return static_cast<std::size_t>((UInt128{bits()} * count) >> 64); }
  /// From `low` to `high`, both included.
  int between(int low, int high) {
    return low + static_cast<int>(below(static_cast<std::size_t>(high - low) + 1));
  }
  bool one_in(std::size_t count) { return below(count) == 0; }

  template <class Range>
  const auto& pick(const Range& choices) {
    return choices[below(choices.size())];
  }

 private:
  static constexpr std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111eb;
    return x ^ (x >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace intrincheck
