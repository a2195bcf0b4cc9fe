// The approximate instructions, and the fast intrinsics that are made of them.
#include "reference/ops/approximate.hpp"

#include <bit>
#include <cmath>
#include <map>
#include <numbers>

#include "reference/ops/mufu.hpp"
#include "suites/bounds.hpp"
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

using std::numbers::pi;

/// The bits that sm_90 gives for one lane.
Term observed(const Form& f, Function function, const Terms& x) {
  using enum Function;
  static const std::map<Function, Term (*)(const Term&, bool)> of_f32{
      {rcp, approximate_rcp}, {sqrt, approximate_sqrt}, {rsqrt, approximate_rsqrt}, {sin, approximate_sin},
      {cos, approximate_cos}, {log2, approximate_lg2},  {exp2, approximate_ex2},    {tanh, approximate_tanh}};
  const Format format = f.type().format;
  if (function == divide) return approximate_quotient(x[0], x[1], f.has("ftz"), f.has("full"));
  if (format == f32) return of_f32.at(function)(x[0], f.has("ftz"));
  if (format != f64) return mufu::of_half(function == tanh ? mufu::tanh : mufu::ex2, format, x[0]);
  if (!f.has("ftz")) return refined_rsqrt(x[0]);
  return (function == rcp ? mufu::rcp_upper : mufu::rsqrt_upper)(field(x[0], 32, 32)) << 32;
}

Draft approximate_instruction(const Form& f, Function function, Piecewise bound) {
  const std::vector<Type> operands = times(function == Function::divide ? 2 : 1, f.type());
  Draft op = bounded(operands, {{function}, std::move(bound.at), f.has("ftz"), std::move(bound.summary)});
  op.op().meaning = lanewise(f.type(), operands,
                             [=](const Terms& x) { return unspecified_if(1, observed(f, function, x)); });
  op.op().is_observed = true;
  return op;
}

Piecewise quotient_bound() {
  return {"2 ulp for |b| in [2^-126, 2^126]", [](const Arguments& x) {
            // The reciprocals of these are listed, and so is a product with them.
            if (x[1] == 0 || !std::isfinite(x[1]) || std::isnan(x[0])) return undocumented;
            return std::fabs(x[1]) >= 0x1p-126 && std::fabs(x[1]) <= 0x1p126 ? ulps(2) : outside;
          }};
}

/// Above its domain, the reciprocal that it multiplies by is zero.
Draft fast_quotient(Draft op) {
  op.op().meaning = [open = op.op().meaning](const Terms& x) {
    const Term is_large =
        (magnitude(f32, x[1]) > f32.one() + (126 * f32.min_normal())) & is_finite(f32, x[1]);
    const Outcome product =
        any_nan(f32, select(is_finite(f32, x[0]), (x[0] ^ x[1]) & f32.sign_bit(), f32.canonical_nan()));
    return Outcomes{select(is_large, product, open(x).front())};
  };
  return op;
}

/// The upper word alone counts, and the lower one of the result is zero.
Draft gross(const Form& f) {
  Draft op = approximate_instruction(
      f, f.has("rcp") ? Function::rcp : Function::rsqrt,
      {"none", [](const Arguments& x) {
         // A NaN with no payload in its upper word reads as an infinity.
         const bool is_hidden = std::isnan(x[0]) && ((std::bit_cast<Bits>(x[0]) >> 32U) & low_mask(20)) == 0;
         return is_hidden ? outside : undocumented;
       }});
  op.op().meaning = [open = op.op().meaning](const Terms& x) {
    const Term is_upper_nan = is_nan(f64, x[0] & ~low_mask(32));
    const Term value = open(x).front().value;
    return Outcomes{select(is_upper_nan, Term(f64.canonical_nan() & ~low_mask(32)),
                           Outcome(value, value, ~low_mask(32)))};
  };
  return op;
}

int first_approximating_sm(const Form& f) {
  if (f.type().format == bf16) return 90;
  return f.has("tanh") || f.type().format == f16 ? 75 : 70;
}

void declare_approximate_instructions(Table& table) {
  const auto declare = [&](std::string_view patterns, std::string_view rule, Function function,
                           const Piecewise& bound) {
    table.ptx(patterns, rule, [&](const Form& f) {
      return approximate_instruction(f, function, bound).since(first_approximating_sm(f));
    });
  };
  using enum Function;
  table.ptx(
      "div.approx{,.ftz}.f32", "a * (1 / b), within its bound; zero for a larger finite b (PTX ISA 9.7.3.8)",
      [](const Form& f) { return fast_quotient(approximate_instruction(f, divide, quotient_bound())); });
  declare("div.full{,.ftz}.f32", "a / b, within its bound (PTX ISA 9.7.3.8)", divide, everywhere(ulps(2)));
  declare("rcp.approx{,.ftz}.f32", "1 / a, within its bound (PTX ISA 9.7.3.13)", rcp, everywhere(ulps(1)));
  declare("sqrt.approx{,.ftz}.f32", "the square root, within its bound (PTX ISA 9.7.3.15)", sqrt,
          everywhere(relative(0x1p-23)));
  declare("rsqrt.approx{,.ftz}.f32", "1 / sqrt(a), within its bound (PTX ISA 9.7.3.16)", rsqrt,
          everywhere(relative(std::exp2(-22.9))));
  declare("rsqrt.approx.f64", "1 / sqrt(a), with no documented bound (PTX ISA 9.7.3.16)", rsqrt,
          everywhere(undocumented));
  table.ptx("{rcp,rsqrt}.approx.ftz.f64",
            "of the upper word alone, with no documented bound (PTX ISA 9.7.3.14 and 9.7.3.17)", gross);
  const Piecewise turning{
      "2^-20.5 absolute for |a| <= 2 pi, 2^-14.7 up to 100 pi",
      [near = absolute(std::exp2(-20.5)), far = absolute(std::exp2(-14.7))](const Arguments& x) {
        const double size = std::fabs(x[0]);
        return size <= 2 * pi || !std::isfinite(size) ? near : (size <= 100 * pi ? far : outside);
      }};
  declare("sin.approx{,.ftz}.f32", "the sine, within its bound (PTX ISA 9.7.3.18)", sin, turning);
  declare("cos.approx{,.ftz}.f32", "the cosine, within its bound (PTX ISA 9.7.3.19)", cos, turning);
  declare("lg2.approx{,.ftz}.f32", "log2(a), within its bound (PTX ISA 9.7.3.20)", log2,
          {"2^-22 absolute for a in (0.5, 2), else relative", [](const Arguments& x) {
             return x[0] > 0.5 && x[0] < 2 ? absolute(0x1p-22) : relative(0x1p-22);
           }});
  declare("ex2.approx{,.ftz}.f32", "2^a, within its bound (PTX ISA 9.7.3.21)", exp2, everywhere(ulps(2)));
  declare("tanh.approx.f32", "tanh(a), within its bound (PTX ISA 9.7.3.22)", tanh,
          everywhere(relative(0x1p-11)));
  constexpr std::string_view half_tanh = "tanh(a), within its bound (PTX ISA 9.7.4.9)";
  declare("tanh.approx.f16{,x2}", half_tanh, tanh, everywhere(absolute(std::exp2(-10.987))));
  declare("tanh.approx.bf16{,x2}", half_tanh, tanh, everywhere(absolute(0x1p-8)));
  constexpr std::string_view half_power = "2^a, within its bound (PTX ISA 9.7.4.10)";
  declare("ex2.approx.f16{,x2}", half_power, exp2, everywhere(relative(std::exp2(-9.9))));
  declare("ex2.approx.ftz.bf16{,x2}", half_power, exp2, everywhere(relative(0x1p-7)));
}

void declare_intrinsics(Table& table) {
  constexpr std::string_view rule = "within its bound (CUDA Programming Guide 5.5.9.2)";
  const auto declare = [&](std::string_view name, std::vector<Function> functions, const Piecewise& bound) {
    table.cuda(name, rule, [&](const Form& f) { return library_function(f, scalar(f32), functions, bound); });
  };
  const auto growing = [](double slope, const char* text) {
    return Piecewise{std::string("2 + floor(|") + text + " a|) ulp", [slope](const Arguments& x) {
                       return ulps(std::isfinite(x[0]) ? 2 + std::floor(std::fabs(slope * x[0])) : 2);
                     }};
  };
  const auto logarithm = [](Bound near, Bound far) {
    return Piecewise{text_of(near) + " for a in [0.5, 2], else " + text_of(far),
                     [=](const Arguments& x) { return x[0] >= 0.5 && x[0] <= 2 ? near : far; }};
  };
  const Piecewise turning{"2^-21.41 absolute for |a| <= pi",
                          [near = absolute(std::exp2(-21.41))](const Arguments& x) {
                            return std::fabs(x[0]) <= pi ? near : outside;
                          }};
  using enum Function;
  table.cuda("__fdividef", rule, [](const Form& f) {
    return fast_quotient(library_function(f, scalar(f32), {divide}, quotient_bound()));
  });
  declare("__expf", {exp}, growing(1.173, "1.173"));
  declare("__exp10f", {exp10}, growing(2.97, "2.97"));
  declare("__logf", {log}, logarithm(absolute(std::exp2(-21.41)), ulps(3)));
  declare("__log2f", {log2}, logarithm(absolute(0x1p-22), ulps(2)));
  declare("__log10f", {log10}, logarithm(absolute(0x1p-24), ulps(3)));
  declare("__sinf", {sin}, turning);
  declare("__cosf", {cos}, turning);
  declare("__sincosf", {sin, cos}, turning);
  table.cuda("__tanhf", rule, [](const Form& f) {
    return library_function(f, scalar(f32), {tanh}, everywhere(relative(0x1p-11))).released_in("12.8");
  });
  declare("__tanf", {tan}, {"none; measured for |a| in [2^-10, 1.5]", [](const Arguments& x) {
                              return std::fabs(x[0]) >= 0x1p-10 && std::fabs(x[0]) <= 1.5 ? undocumented
                                                                                          : outside;
                            }});
  declare("__powf", {pow}, {"none; measured for finite a > 0", [](const Arguments& x) {
                              return x[0] > 0 && std::isfinite(x[0]) && std::isfinite(x[1]) && x[1] != 0
                                         ? undocumented
                                         : outside;
                            }});
  table.twins("__saturatef", "cvt.sat.f32.f32");
}

}  // namespace

void declare_approximate(Catalog& catalog) {
  Table instructions(catalog, "approx");
  declare_approximate_instructions(instructions);
  Table intrinsics(catalog, "fast_math");
  declare_intrinsics(intrinsics);
}

}  // namespace intrincheck::suites
