// LLVM's casts and select, between every pair of types.
#include "suites/ir/spelling.hpp"

namespace intrincheck::suites::ir {
namespace {

/// "sitofp.bf16.i8": the result's type comes first, as in LLVM's intrinsics.
std::string types_of(Type to, Type from) { return "." + ir_suffix(to) + "." + ir_suffix(from); }

Draft cast(const Form& f, Type to, Type from, const LaneMeaning& meaning) {
  return lanes(to, {from}, meaning)
      .shape(Shape::conversion)
      .code("@0 = " + std::string(f.opcode()) + " " + ir_type(from) + " $0 to " + ir_type(to));
}

void declare_between_integers(Table& table, Type to, Type from) {
  if (to.format == from.format) return;
  table.ir((to.format.width < from.format.width ? "trunc" : "{sext,zext}") + types_of(to, from),
           "cut, or extended as the name says (LangRef, conversion operations)", [&](const Form& f) {
             return cast(f, to, from, [=, is_signed = f.has("sext")](const Terms& x) {
               return is_signed ? as_signed(x[0], from.format) : x[0];
             });
           });
}

void declare_between_floats(Table& table, Type to, Type from) {
  if (to.format.width == from.format.width) return;
  table.ir((to.format.width < from.format.width ? "fptrunc" : "fpext") + types_of(to, from),
           "rounded once to nearest even (LangRef, fptrunc and fpext)", [&](const Form& f) {
             Draft op =
                 cast(f, to, from, [=](const Terms& x) { return convert({from.format, to.format}, x[0]); });
             // Some releases only move the bits, as if they were an integer's.
             if (from.format == bf16 || from == packed(f16, 8))
               op.buggy_semantics(lanewise(to, {from}, [](const Terms& x) { return x[0]; }));
             if (from == packed(f32, 2) || to == scalar(bf16))
               op.buggy_semantics([](const Terms& x) { return Outcomes{x[0]}; });
             return op;
           });
}

/// The whole part of a finite number, of any size.
Term whole_part(Format format, const Term& a) {
  const Term binade = max(magnitude(format, a) >> format.fraction_bits, 1) - 1;
  const Term significand =
      field(magnitude(format, a) - (binade << format.fraction_bits), 0, format.precision());
  // Beyond this no integer type holds it, and an infinity gets there too.
  constexpr int beyond_all = 129;
  const Term exponent =
      select(is_finite(format, a), binade + (format.min_exponent() - format.fraction_bits), beyond_all);
  const Term size = (significand << min(max(exponent, 0), beyond_all)) >> max(-exponent, 0);
  return select(sign_of(format, a), -size, size);
}

void declare_between_kinds(Table& table, Type real, Type number) {
  const auto read = [&](const Form& f) {
    return f[0] == "s" ? signed_format(number.format.width) : unsigned_format(number.format.width);
  };
  const Format format = real.format;
  table.ir("{s,u}itofp" + types_of(real, number), "rounded once to nearest even (LangRef, sitofp and uitofp)",
           [&](const Form& f) {
             Draft op = cast(f, real, number, [=, from = read(f)](const Terms& x) {
               return convert({from, format}, wrap(x[0], from));
             });
             if (number.format == pred)
               op.buggy_semantics(
                   lanewise(real, {number}, [=](const Terms& x) { return select(x[0], format.one(), 0); }));
             if (format == bf16 && number.format.width > 24) {
               op.buggy_semantics(lanewise(real, {number}, [from = read(f)](const Terms& x) {
                 return convert({f32, bf16}, convert({from, f32}, wrap(x[0], from)).value);
               }));
             }
             return op;
           });
  table.ir("fpto{s,u}i" + types_of(number, real),
           "rounded toward zero; poison if that does not fit (LangRef, fptosi and fptoui)",
           [&](const Form& f) {
             Draft op = cast(f, number, real, [=, to = read(f)](const Terms& x) {
               const Term value = whole_part(format, x[0]);
               return unspecified_if(value != clamp(value, to), value);
             });
             if (number.format == pred)
               op.buggy_semantics(lanewise(number, {real}, [](const Terms& x) { return x[0] == 0; }));
             return op;
           });
  table.ir("fpto{s,u}i.sat" + types_of(number, real),
           "rounded toward zero and clamped; a NaN gives 0 (LangRef, saturating conversions)",
           [&](const Form& f) {
             const auto meaning = [=, to = read(f)](const Terms& x) {
               return select(is_nan(format, x[0]), 0, clamp(whole_part(format, x[0]), to));
             };
             Draft op = lanes(number, {real}, meaning).shape(Shape::conversion);
             // The same test for zero, after the operand is clamped. Whether -0 survives that depends on the
             // release.
             const auto buggy_semantics = [=, is_signed = f[0] == "s"](const Terms& x) {
               const Term is_negative = sign_of(format, x[0]);
               const Term clamps_to_zero = is_signed ? (!is_negative) & !is_nan(format, x[0])
                                                     : is_negative | is_nan(format, x[0]) | (x[0] == 0);
               return either(clamps_to_zero,
                             select(is_zero(format, x[0]) & is_negative, !clamps_to_zero, clamps_to_zero));
             };
             if (number.format == pred) op.buggy_semantics(lanewise(number, {real}, buggy_semantics));
             return call(op, "llvm." + f.name());
           });
}

void declare_select(Table& table, Type type) {
  table.ir("select." + ir_suffix(type), "b where a is true, else c (LangRef, select)", [&](const Form&) {
    const Type condition = like(type, pred);
    return lanes(type, {condition, type, type}, [](const Terms& x) { return select(x[0], x[1], x[2]); })
        .code("@0 = select " + ir_type(condition) + " $0, " + ir_type(type) + " $1, " + ir_type(type) +
              " $2");
  });
}

}  // namespace

void declare_casts(Catalog& catalog) {
  Table table(catalog, "ir_cast");
  for (const int count : lane_counts) {
    for (const int width : integer_widths) {
      const Type number = ir_vector(integer(width), count);
      for (const int other : integer_widths)
        declare_between_integers(table, number, like(number, integer(other)));
      for (const Format format : float_formats) declare_between_kinds(table, like(number, format), number);
      declare_select(table, number);
    }
    for (const Format format : float_formats) {
      for (const Format other : float_formats)
        declare_between_floats(table, ir_vector(format, count), ir_vector(other, count));
      declare_select(table, ir_vector(format, count));
    }
  }
}

}  // namespace intrincheck::suites::ir
