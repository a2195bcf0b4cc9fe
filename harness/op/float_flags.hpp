// What a compiler's flags say about floating-point arithmetic.
#pragma once

#include <cstdint>

namespace intrincheck {

/// How an f32 quotient is computed.
enum class Division : std::uint8_t {
  precise,
  full_range,  ///< Within 2 ulp.
  fast,        ///< As __fdividef.
};

struct FloatFlags {
  /// f32 subnormals are flushed to zero.
  bool ftz = false;
  /// A multiply and an add may be fused.
  bool fmad = true;
  Division division = Division::precise;
  bool precise_sqrt = true;
  /// sinf becomes __sinf, and so on.
  bool fast_functions = false;

  // What -ffast-math and its parts add in clang and llc.
  bool assumes_no_nans = false;
  bool assumes_no_infinities = false;
  bool ignores_zero_signs = false;
  /// Sums and products may be reassociated, and quotients and functions approximated with no stated bound.
  bool rewrites_freely = false;

  friend bool operator==(const FloatFlags&, const FloatFlags&) = default;
};

}  // namespace intrincheck
