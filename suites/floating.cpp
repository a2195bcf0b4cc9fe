// Arithmetic on f32, f64, pairs of f32, and f32 with narrower operands.
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

constexpr std::string_view rounded_rule =
    "the exact result, rounded once; .ftz flushes subnormal operands and results, and .sat clamps to [0, 1] "
    "(PTX ISA 9.7.3)";
constexpr std::string_view extremum_rule =
    "a NaN operand loses, or with .NaN gives the canonical NaN; -0 is below +0 (PTX ISA 9.7.3.11 and "
    "9.7.3.12)";

Draft arithmetic(const Form& f) { return float_arithmetic(f, f.type()); }

Term has_property(std::string_view property, Format format, const Term& a) {
  if (property == "finite" || property == "isfinite") return is_finite(format, a);
  if (property == "infinite" || property == "isinf") return is_infinite(format, a);
  if (property == "notanumber" || property == "isnan") return is_nan(format, a);
  if (property == "number") return !is_nan(format, a);
  if (property == "subnormal") return is_subnormal(format, a);
  if (property == "signbit") return sign_of(format, a);
  return is_finite(format, a) & !is_subnormal(format, a);
}

Draft property_test(const Form& f) {
  return each_lane(predicate, {f.type()}, [property = f[0], format = f.type().format](const Terms& x) {
    return has_property(property, format, x[0]);
  });
}

/// What f32 and f64 have alike.
void declare_common(Table& table, const std::string& type) {
  table.ptx("testp.{finite,infinite,number,notanumber,normal,subnormal}." + type,
            "whether the number has the property; zero counts as normal (PTX ISA 9.7.3.1)", property_test);
  table.ptx("copysign." + type, "b with the sign of a (PTX ISA 9.7.3.2)", [](const Form& f) {
    return each_lane(f.type(), times(2, f.type()), [format = f.type().format](const Terms& x) {
      return with_sign(format, x[1], sign_of(format, x[0]));
    });
  });
  table.cuda("{isfinite,isinf,isnan,signbit}." + type, "whether the number has the property (CUDA Math API)",
             property_test);
  table.twins("operator{+,-,*,/}." + type, "{add,sub,mul,div.rn}." + type);
  table.twins("operator-.unary." + type, "neg." + type);
  table.twins("{min,max}." + type, "{min,max}." + type, with_either_zero);
}

void declare_f32(Table& table) {
  table.ptx(
      "{add,sub,mul}{,.rn,.rz,.rm,.rp}{,.ftz}{,.sat}.f32 {fma,mad}.{rn,rz,rm,rp}{,.ftz}{,.sat}.f32 "
      "{div,rcp,sqrt}.{rn,rz,rm,rp}{,.ftz}.f32",
      rounded_rule, arithmetic);
  table.ptx("{abs,neg}{,.ftz}.f32",
            "the sign is cleared or inverted; a NaN gives any NaN (PTX ISA 9.7.3.9 and 9.7.3.10)",
            arithmetic);
  table.ptx("{min,max}{,.ftz}{,.NaN}{,.xorsign.abs}.f32", extremum_rule,
            [](const Form& f) { return arithmetic(f).since(f.pick({{"xorsign", 86}, {"NaN", 80}}, 70)); });
  table.ptx("{min,max}{,.ftz}{,.NaN}.{f32/3,abs.f32}", extremum_rule,
            [](const Form& f) { return arithmetic(f).since(100).released_in("12.9"); });
  declare_common(table, "f32");

  table.twins("__f{add,sub,mul,div,rcp,sqrt,maf,maf_ieee}_{rn,rz,rd,ru}",
              "{add,sub,mul,div,rcp,sqrt,fma,fma}.{rn,rz,rm,rp}.f32");
  table.twins("abs.f32", "abs.f32");
  table.cuda("__frsqrt_rn", "1 / sqrt(x), rounded once (CUDA Math API, single-precision intrinsics)",
             [](const Form&) {
               return each_lane(scalar(f32), {scalar(f32)},
                                [](const Terms& x) { return float_rsqrt({f32}, x[0]); });
             });
}

void declare_f64(Table& table) {
  table.ptx("{add,sub,mul}{,.rn,.rz,.rm,.rp}.f64 {fma,mad,div,rcp,sqrt}.{rn,rz,rm,rp}.f64", rounded_rule,
            arithmetic);
  table.ptx("rcp.{rn,rz,rm,rp}.ftz.f64",
            "not in the ISA: ptxas accepts .ftz here, and subnormals may or may not be flushed",
            [](const Form& f) {
              const FloatMode mode{f64, f.rounding()};
              return each_lane(f.type(), {f.type()}, [mode](const Terms& x) {
                const Outcome plain = float_divide(mode, f64.one(), x[0]);
                return Outcome(plain.value, float_divide({f64, mode.rounding, true}, f64.one(), x[0]).value,
                               plain.open);
              });
            });
  table.ptx("neg.f64", "the sign is inverted; a NaN gives any NaN (PTX ISA 9.7.3.10)", arithmetic);
  table.ptx("abs.f64", "the sign is cleared; a NaN is passed through unchanged (PTX ISA 9.7.3.9)",
            [](const Form& f) {
              return each_lane(f.type(), {f.type()}, [](const Terms& x) {
                return select(is_nan(f64, x[0]), x[0], magnitude(f64, x[0]));
              });
            });
  table.ptx("{min,max}.f64", extremum_rule, arithmetic);
  declare_common(table, "f64");

  table.twins("__{dadd,dsub,dmul,ddiv,drcp,dsqrt,fma}_{rn,rz,rd,ru}",
              "{add,sub,mul,div,rcp,sqrt,fma}.{rn,rz,rm,rp}.f64");
  table.twins("{dadd,dsub,dmul}.{rn,rz,rd,ru}", "{add,sub,mul}.{rn,rz,rm,rp}.f64",
              [](Draft& op, const Form& f) { op.code(call_with(f, {"", ""}, cuda_rounding(f))); });
  table.cuda("abs.f64", "the sign is cleared; a NaN gives any NaN (CUDA Math API, fabs)",
             [](const Form& f) { return arithmetic(f).selects("abs.f64"); });
}

}  // namespace

void declare_floating(Catalog& catalog) {
  Table singles(catalog, "f32");
  declare_f32(singles);
  Table doubles(catalog, "f64");
  declare_f64(doubles);

  Table pairs(catalog, "f32x2");
  pairs.ptx("{add,sub,mul}{,.rn,.rz,.rm,.rp}{,.ftz}.f32x2 fma.{rn,rz,rm,rp}{,.ftz}.f32x2", rounded_rule,
            [](const Form& f) { return arithmetic(f).since(100); });
  pairs.twins("__f{add,mul,fma}2_{rn,rz,rd,ru}", "{add,mul,fma}.{rn,rz,rm,rp}.f32x2");

  Table(catalog, "mixed")
      .ptx("{add,sub}{,.rn,.rz,.rm,.rp}{,.sat}.f32.{f16,bf16} fma.{rn,rz,rm,rp}{,.sat}.f32.{f16,bf16}",
           "the narrow operands are widened, and the exact result is rounded once (PTX ISA 9.7.5)",
           [](const Form& f) { return float_arithmetic(f, f.type(0), f.type(1).format).since(100); });
}

}  // namespace intrincheck::suites
