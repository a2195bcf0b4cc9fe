// Conversions among the integer types, f16, bf16, f32 and f64.
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

/// PTX has no 8-bit arithmetic registers, so a byte travels in 16 bits.
Type in_ptx_register(Type type) { return type.width == 8 ? type.in_register(16) : type; }

int first_sm(const Form& f) {
  if (!f.has("bf16")) return 70;
  return f.type(1).format == f32 || (f.type(0).format == f32 && !f.has("ftz")) ? 80 : 90;
}

Draft plain_conversion(const Form& f) {
  return conversion(conversion_of(f, f.type(0).format, f.type(1).format), in_ptx_register(f.type(0)),
                    in_ptx_register(f.type(1)))
      .since(first_sm(f));
}

/// .sat exists only where the destination lacks some value of the source.
std::string saturating_forms() {
  std::string names;
  for (const Form& f : expand("cvt.sat.{u8,u16,u32,u64,s8,s16,s32,s64}.{u8,u16,u32,u64,s8,s16,s32,s64}")) {
    const Format to = f.type(0).format;
    const Format from = f.type(1).format;
    const bool holds_all =
        to.kind == from.kind ? to.width >= from.width : to.is_signed() && to.width > from.width;
    if (!holds_all) names += f.name() + " ";
  }
  return names;
}

void declare_cvt(Table& table) {
  const std::string wide = "u16,u32,u64,s16,s32,s64";
  const std::string integers = "{u8,s8," + wide + "}";
  table.ptx("cvt." + integers + "." + integers + " " + saturating_forms(),
            "the source extended by its own type, then cut or with .sat clamped (PTX ISA 9.7.9.21)",
            plain_conversion);
  table.ptx(
      "cvt.{rni,rzi,rmi,rpi}{,.sat}." + integers + ".{f16,f32,f64} cvt.{rni,rzi,rmi,rpi}.ftz{,.sat}." +
          integers + ".f32 cvt.{rni,rzi,rmi,rpi}.{" + wide + "}.bf16",
      "rounded and clamped; a NaN gives 0, or only the top bit if either type has 64 bits (PTX ISA 9.7.9.21)",
      plain_conversion);
  // cuda_bf16.h uses these, with a register of 8 bits.
  table.ptx("cvt.rzi.{u8,s8}.bf16", "rounded and clamped; a NaN gives 0 (PTX ISA 9.7.9.21)",
            [](const Form& f) {
              const std::string widen = f.has("s8") ? "cvt.s16.s8" : "cvt.u16.u8";
              return plain_conversion(f)
                  .code(".reg .b8 narrow; " + f.name() + " narrow, $0; " + widen + " @0, narrow;")
                  .helpers("cvt.*")
                  .chained(Chaining::never);
            });
  table.ptx("cvt.{rn,rz,rm,rp}{,.sat}.{f16,f32,f64}." + integers + " cvt.{rn,rz,rm,rp}.ftz{,.sat}.f32." +
                integers + " cvt.{rn,rz,rm,rp}.bf16.{" + wide + "}",
            "rounded once, and with .sat clamped to [0, 1] (PTX ISA 9.7.9.21)", plain_conversion);
  table.ptx(
      "cvt{,.rni,.rzi,.rmi,.rpi}{,.sat}.{f16.f16,f32.f32,f64.f64} "
      "cvt{,.rni,.rzi,.rmi,.rpi}{.ftz.f32.f32,.ftz.sat.f32.f32,.bf16.bf16} "
      "cvt{,.ftz}{,.sat}.{f32.f16,f64.f32} cvt{,.sat}.f64.f16 "
      "cvt{,.rn,.rz,.rm,.rp}.{f16.bf16,bf16.f16,f64.bf16,f32.bf16,ftz.f32.bf16} "
      "cvt.{rn,rz,rm,rp}{,.ftz}{,.sat}.{f16.f32,f32.f64} "
      "cvt.{rn,rz,rm,rp}.{f16.f64,sat.f16.f64,bf16.f64,bf16.f32,ftz.bf16.f32}",
      "rounded once; .ftz flushes a subnormal f32 operand or result, and .sat clamps to [0, 1] (PTX ISA "
      "9.7.9.21)",
      plain_conversion);
}

void undefined_out_of_range(Draft& op, const Form& f) {
  Op& twin = op.op();
  twin.rule =
      "rounded; undefined for a NaN or a result out of range (CUDA Math API, type casting intrinsics)";
  const Rounding rounding = f.has("cast") ? Rounding::toward_zero : f.rounding();
  const Conversion mode{twin.operands.front().format, twin.results.front().format, rounding};
  op.undefined_if([mode](const Terms& x) { return !is_representable(mode, x[0]); });
}

void declare_conversion_builtins(Table& table) {
  table.twins("__{float,double}2int_{rn,rz,rd,ru}",
              "cvt.{rni,rzi,rmi,rpi}.s32.f32 cvt.{rni,rzi,rmi,rpi}.s32.f64", undefined_out_of_range);
  table.twins("__{float,double}2uint_{rn,rz,rd,ru}",
              "cvt.{rni,rzi,rmi,rpi}.u32.f32 cvt.{rni,rzi,rmi,rpi}.u32.f64", undefined_out_of_range);
  table.twins("__{float,double}2ll_{rn,rz,rd,ru}",
              "cvt.{rni,rzi,rmi,rpi}.s64.f32 cvt.{rni,rzi,rmi,rpi}.s64.f64", undefined_out_of_range);
  table.twins("__{float,double}2ull_{rn,rz,rd,ru}",
              "cvt.{rni,rzi,rmi,rpi}.u64.f32 cvt.{rni,rzi,rmi,rpi}.u64.f64", undefined_out_of_range);
  for (const Form& mode : expand("{rn/rn,rz/rz,rd/rm,ru/rp}")) {
    const std::string cuda = mode[0].substr(0, 2);
    const std::string ptx = "cvt." + mode[0].substr(3);
    table.twins("__{int,uint,ll,ull,double}2float_" + cuda, ptx + ".f32.{s32,u32,s64,u64,f64}");
    table.twins("__{ll,ull}2double_" + cuda, ptx + ".f64.{s64,u64}");

    const auto with_mode = [](Draft& op, const Form& f) { op.code(call_with(f, {""}, cuda_rounding(f))); };
    table.twins("{ll,ull}2double." + cuda, ptx + ".f64.{s64,u64}", with_mode);
    table.twins("{int,uint,float}2double." + cuda, "cvt.rn.f64.{s32,u32} cvt.f64.f32", with_mode);
    table.twins("double2{int,uint,ll,ull}." + cuda, ptx + "i.{s32,u32,s64,u64}.f64",
                [&](Draft& op, const Form& f) {
                  undefined_out_of_range(op, f);
                  with_mode(op, f);
                });
  }
  table.twins("__{int,uint}2double_rn", "cvt.rn.f64.{s32,u32}");

  const auto assigned = [](Draft& op, const Form&) { op.code("@0 = $0;"); };
  table.twins("cast.{f32,f64}.{s32,u32,s64,u64} cast.{f32.f64,f64.f32}",
              "cvt.rn.{f32,f64}.{s32,u32,s64,u64} cvt.{rn.f32.f64,f64.f32}", assigned);
  table.twins("cast.{s32,u32,s64,u64}.{f32,f64}", "cvt.rzi.{s32,u32,s64,u64}.{f32,f64}",
              [&](Draft& op, const Form& f) {
                undefined_out_of_range(op, f);
                assigned(op, f);
              });
  table.cuda("cast.{s32,s64}.{s8,u8,s16,u16} cast.s64.{s32,u32} cast.{u8,u16}.u32 cast.u32.u64",
             "extended by the source's type, or cut (C++ [conv.integral])", [](const Form& f) {
               return conversion({f.type(1).format, f.type(0).format}, f.type(0), f.type(1)).code("@0 = $0;");
             });
}

void declare_reinterpretations(Table& table) {
  constexpr std::string_view rule = "the bits are moved unchanged (CUDA Math API, type casting intrinsics)";
  const auto moves = [](std::string_view to, std::string_view from, int skipped = 0) {
    return [=](const Form&) {
      const Type result = type_named(to);
      return whole(result, {type_named(from)},
                   [=](const Terms& x) { return field(x[0], skipped, result.width); });
    };
  };
  table.cuda("__float_as_int", rule, moves("s32", "f32"));
  table.cuda("__float_as_uint", rule, moves("u32", "f32"));
  table.cuda("__int_as_float", rule, moves("f32", "s32"));
  table.cuda("__uint_as_float", rule, moves("f32", "u32"));
  table.cuda("__double_as_longlong", rule, moves("s64", "f64"));
  table.cuda("__longlong_as_double", rule, moves("f64", "s64"));
  table.cuda("__double2loint", rule, moves("s32", "f64"));
  table.cuda("__double2hiint", rule, moves("s32", "f64", 32));
  table.cuda("__hiloint2double", rule, [](const Form&) {
    return whole(scalar(f64), times(2, scalar(s32)), [](const Terms& x) { return (x[0] << 32) | x[1]; });
  });
}

}  // namespace

void declare_convert(Catalog& catalog) {
  Table table(catalog, "cvt");
  declare_cvt(table);
  declare_conversion_builtins(table);
  declare_reinterpretations(table);

  Table(catalog, "cvt_pack")
      .ptx("cvt.pack.sat.{u16,s16}.s32 cvt.pack.sat.{u2,s2,u4,s4,u8,s8}.s32.b32",
           "b and then a, each clamped, fill the low bits, and c the rest (PTX ISA 9.7.9.22)",
           [](const Form& f) {
             const Format part = f.type().format;
             std::vector<Type> operands = times(2, scalar(s32));
             if (f.has("b32")) operands.push_back(word);
             return each_lane(word, operands,
                              [part](const Terms& x) {
                                const Term pair =
                                    join({clamp(x[1], part), clamp(x[0], part)}, part.width).value;
                                return x.size() == 2 ? pair : pair | (x[2] << (2 * part.width));
                              })
                 .since(part.width < 8 ? 75 : 72);
           });
}

}  // namespace intrincheck::suites
