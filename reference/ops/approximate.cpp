#include "reference/ops/approximate.hpp"

#include "reference/ops/float_bits.hpp"
#include "reference/ops/floating.hpp"
#include "reference/ops/mufu.hpp"

namespace intrincheck {
namespace {

constexpr Bits power_of_two(int exponent, Format format = f32) {
  return static_cast<Bits>(format.bias() + exponent) << format.fraction_bits;
}

Term times(const Term& a, const Term& b, bool ftz = false) {
  return float_multiply({.format = f32, .ftz = ftz}, a, b).value;
}

Term needs_scaling(const Term& a, bool ftz) { return Term(!ftz) & (magnitude(f32, a) < f32.min_normal()); }

Term is_huge(const Term& a) { return (magnitude(f32, a) > power_of_two(126)) & !is_nan(f32, a); }

Term root(Term (*function)(const Term&), const Term& a, bool ftz, int scale_back) {
  const Term is_scaled = needs_scaling(a, ftz);
  const Term result = function(select(is_scaled, times(a, power_of_two(24)), a));
  return select(is_scaled, times(result, power_of_two(scale_back)), result);
}

Term in_turns(const Term& radians) {
  constexpr Bits over_two_pi = 0x3e22f983;
  return float_multiply({f32, Rounding::toward_zero}, radians, over_two_pi).value;
}

}  // namespace

Term approximate_rcp(const Term& a, bool ftz) {
  if (ftz) return mufu::rcp(a);
  const Term scale =
      select(is_huge(a), power_of_two(-2), select(needs_scaling(a, false), power_of_two(24), f32.one()));
  return times(scale, mufu::rcp(times(a, scale)));
}

Term approximate_sqrt(const Term& a, bool ftz) { return root(mufu::sqrt, a, ftz, -12); }
Term approximate_rsqrt(const Term& a, bool ftz) { return root(mufu::rsqrt, a, ftz, 12); }
Term approximate_sin(const Term& a, bool /*ftz*/) { return mufu::sin(in_turns(a)); }
Term approximate_cos(const Term& a, bool /*ftz*/) { return mufu::cos(in_turns(a)); }
Term approximate_tanh(const Term& a, bool /*ftz*/) { return mufu::tanh(a); }

Term approximate_lg2(const Term& a, bool ftz) {
  constexpr Bits minus_24 = 0xc1c00000;
  const Term is_scaled = needs_scaling(a, ftz);
  const Term result = mufu::lg2(select(is_scaled, times(a, power_of_two(24)), a));
  return select(is_scaled, float_add({f32}, result, minus_24).value, result);
}

Term approximate_ex2(const Term& a, bool ftz) {
  constexpr Bits minus_126 = 0xc2fc0000;
  const Term is_halved = Term(!ftz) & float_compare(f32, Relation::less, a, minus_126);
  const Term result = mufu::ex2(select(is_halved, times(a, power_of_two(-1)), a));
  return select(is_halved, times(result, result), result);
}

Term approximate_quotient(const Term& a, const Term& b, bool ftz, bool full_range) {
  const Term scale = select(Term(full_range) & is_huge(b), power_of_two(-2),
                            select(needs_scaling(b, ftz), power_of_two(24), f32.one()));
  return times(mufu::rcp(times(b, scale, ftz)), times(a, scale, ftz), ftz);
}

Term refined_rsqrt(const Term& a) {
  const auto product = [](const Term& x, const Term& y) { return float_multiply({f64}, x, y).value; };
  const auto fused = [](const Term& x, const Term& y, const Term& z) {
    return float_fma({f64}, x, y, z).value;
  };
  constexpr Bits three_eighths = 0x3fd8000000000000;
  const Term is_scaled = is_subnormal(f64, a);
  const Term x = select(is_scaled, product(a, power_of_two(54, f64)), a);
  const Term first = mufu::rsqrt_upper(field(x, 32, 32)) << 32;
  const Term error = fused(x, negated(f64, product(first, first)), f64.one());
  const Term refined =
      fused(fused(error, three_eighths, power_of_two(-1, f64)), product(first, error), first);
  const Term of_positive =
      select(is_finite(f64, a), select(is_scaled, product(refined, power_of_two(27, f64)), refined), 0);
  const Term invalid = f64.sign_bit() | f64.overflow() | f64.quiet_bit();
  return select(is_nan(f64, a), a | f64.quiet_bit(),
                select(is_zero(f64, a), a | f64.overflow(), select(sign_of(f64, a), invalid, of_positive)));
}

}  // namespace intrincheck
