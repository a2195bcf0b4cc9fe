#include "reference/ops/llvm.hpp"

namespace intrincheck {

Outcome contracted(const FloatMode& mode, const Term& a, const Term& b, const Term& c) {
  const Outcome product = float_multiply(mode, a, b);
  const Outcome unfused = float_add(mode, product.value, c);
  const Type type = scalar(mode.format);
  const Outcome both = either(type, float_fma(mode, a, b, c), unfused);
  return product.other.same_as(product.value) ? both : either(type, both, float_add(mode, product.other, c));
}

Outcome number_extremum(Format format, bool is_max, const Term& a, const Term& b) {
  const Outcome best = float_extremum({.format = format, .is_max = is_max}, {a, b});
  const Term both_zero = is_zero(format, a) & is_zero(format, b);
  const Term nan = format.canonical_nan();
  return select(is_signalling(format, a) | is_signalling(format, b),
                {nan, best.value, any_nan(format, nan).open},
                {best.value, select(both_zero, a ^ b ^ best.value, best.value), best.open});
}

}  // namespace intrincheck
