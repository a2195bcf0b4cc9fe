#include "reference/ops/llvm.hpp"

namespace intrincheck {

Outcome contracted(Format format, const Term& a, const Term& b, const Term& c) {
  const Outcome fused = float_fma({format}, a, b, c);
  const Term unfused = float_add({format}, float_multiply({format}, a, b).value, c).value;
  // A product that overflows can make only the unfused result a NaN, whose bits would be anyone's guess.
  const Term is_fused_nan = is_nan(format, fused.value);
  return unspecified_if(is_nan(format, unfused) ^ is_fused_nan,
                        {fused.value, select(is_fused_nan, fused.value, unfused), fused.open});
}

Outcome number_extremum(Format format, bool is_max, const Term& a, const Term& b) {
  const auto signals = [&](const Term& x) { return is_nan(format, x) & ((x & format.quiet_bit()) == 0); };
  const Outcome best = float_extremum({.format = format, .is_max = is_max}, {a, b});
  const Term both_zero = is_zero(format, a) & is_zero(format, b);
  return unspecified_if(signals(a) | signals(b),
                        {best.value, select(both_zero, a ^ b ^ best.value, best.value), best.open});
}

}  // namespace intrincheck
