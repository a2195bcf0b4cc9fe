// CUDA's conversions to and from f16 and bf16, and its moves between their lanes.
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

struct Spelling {
  Format format;
  std::string ptx;   ///< "bf16"
  std::string cuda;  ///< "bfloat16"
};

void emulated_conversion(Draft& op, const Form& /*form*/) {
  op.emulated_from(70);
  // The header waits for sm_90 with these, which the ISA has from sm_80.
  if (op.op().name == "cvt.f32.bf16" || op.op().name == "cvt.rm.bf16.f32" ||
      op.op().name == "cvt.rp.bf16.f32")
    op.native_from(90);
}

void declare_scalars(Table& table, const Spelling& half) {
  const std::string integers = "{short,ushort,int,uint,ll,ull}";
  const std::string ptx_integers = "{s16,u16,s32,u32,s64,u64}";
  for (const Form& mode : expand("{rn/rn,rz/rz,rd/rm,ru/rp}")) {
    const std::string suffix = "_" + mode[0].substr(0, 2);
    const std::string cvt = "cvt." + mode[0].substr(3);
    table.twins("__" + half.cuda + "2" + integers + suffix, cvt + "i." + ptx_integers + "." + half.ptx,
                emulated_conversion);
    table.twins("__" + integers + "2" + half.cuda + suffix, cvt + "." + half.ptx + "." + ptx_integers,
                emulated_conversion);
    table.twins("__float2" + half.cuda + suffix, cvt + "." + half.ptx + ".f32", emulated_conversion);
  }
  table.twins("__{float,double}2" + half.cuda + " __" + half.cuda + "2float",
              "cvt.rn." + half.ptx + ".{f32,f64} cvt.f32." + half.ptx, emulated_conversion);

  const auto assigned = [](Draft& op, const Form& f) {
    emulated_conversion(op, f);
    op.code("@0 = $0;");
  };
  table.twins("cast." + half.ptx + ".{s16,u16,s32,u32,s64,u64,f32,f64}",
              "cvt.rn." + half.ptx + ".{s16,u16,s32,u32,s64,u64,f32,f64}", assigned);
  table.twins("cast.{s16,u16,s32,u32,s64,u64,f32}." + half.ptx,
              "cvt.rzi." + ptx_integers + "." + half.ptx + " cvt.f32." + half.ptx, assigned);

  const auto converts = [](Format to, Format from, Rounding rounding) {
    return conversion({from, to, rounding}, scalar(to), scalar(from));
  };
  constexpr std::string_view byte_rule =
      "rounded toward zero and clamped; a NaN gives 0 (CUDA Math API, half conversion)";
  table.cuda("__" + half.cuda + "2{char,uchar}_rz", byte_rule, [&](const Form& f) {
    return converts(f[0] == "char" ? signed_format(8) : unsigned_format(8), half.format,
                    Rounding::toward_zero);
  });
  table.cuda("cast.{s8,u8}." + half.ptx, byte_rule, [&](const Form& f) {
    return converts(f.type().format, half.format, Rounding::toward_zero).code("@0 = $0;");
  });
  table.cuda("cast.pred." + half.ptx, "false only for a zero (CUDA Math API, half conversion)",
             [&](const Form&) {
               return each_lane(predicate, {scalar(half.format)},
                                [format = half.format](const Terms& x) { return !is_zero(format, x[0]); })
                   .code("@0 = $0;");
             });
  const Format other = half.format == f16 ? bf16 : f16;
  table.cuda("cast." + half.ptx + "." + name_of(other),
             "rounded to nearest even (CUDA Math API, half conversion)", [&](const Form&) {
               return converts(half.format, other, Rounding::nearest_even).code("@0 = decltype(@0)($0);");
             });
}

void declare_pairs(Table& table, const Spelling& half) {
  const Type pair = packed(half.format, 2);
  const Type floats = packed(f32, 2);
  const std::string pairs = half.cuda + "2";
  const Conversion narrows{f32, half.format};
  const Conversion widens{half.format, f32};
  constexpr std::string_view rule =
      "each lane is converted, to nearest even; the first operand goes lowest (CUDA Math API, half "
      "conversion)";
  table.cuda("__float22" + pairs + "_rn", rule, [&](const Form&) {
    return conversion(narrows, pair, floats).selects("cvt.rn." + half.ptx + "x2.f32", 80);
  });
  table.cuda("__float2" + pairs + "_rn", rule,
             [&](const Form&) { return conversion(narrows, pair, scalar(f32)); });
  table.cuda("__" + pairs + "2float2", rule, [&](const Form&) {
    return conversion(widens, floats, pair).selects("cvt.f32." + half.ptx, half.format == f16 ? 70 : 90);
  });
  table.cuda("__floats2" + pairs + "_rn", rule, [&](const Form&) {
    return whole(pair, times(2, scalar(f32)),
                 [=](const Terms& x) { return join({convert(narrows, x[0]), convert(narrows, x[1])}, 16); })
        .shape(Shape::conversion)
        .selects("cvt.rn." + half.ptx + "x2.f32", 80);
  });
  table.cuda("__{low,high}2float." + half.ptx + "x2", rule, [&](const Form& f) {
    return whole(scalar(f32), {pair}, [=, lane = f[0] == "low" ? 0 : 1](const Terms& x) {
      return convert(widens, lane_of(x[0], pair, lane));
    });
  });
}

void declare_moves(Table& table, const Spelling& half) {
  struct Place {
    std::size_t operand;
    int lane;
  };
  const Type single = scalar(half.format);
  const Type pair = packed(half.format, 2);
  const auto declare = [&](const std::string& name, Type result, const std::vector<Type>& operands,
                           const std::vector<Place>& places) {
    table.cuda(name, "the bits are moved unchanged (CUDA Math API, half data movement)", [&](const Form&) {
      return whole(result, operands, [places](const Terms& x) {
        Outcomes lanes;
        for (const Place place : places) lanes.emplace_back(field(x[place.operand], 16 * place.lane, 16));
        return join(lanes, 16);
      });
    });
  };
  const std::string& name = half.cuda;
  declare("__" + name + "_as_short", type_named("s16"), {single}, {{0, 0}});
  declare("__" + name + "_as_ushort", type_named("u16"), {single}, {{0, 0}});
  declare("__short_as_" + name, single, {type_named("s16")}, {{0, 0}});
  declare("__ushort_as_" + name, single, {type_named("u16")}, {{0, 0}});
  declare("__low2" + name, single, {pair}, {{0, 0}});
  declare("__high2" + name, single, {pair}, {{0, 1}});
  declare("__" + name + "2" + name + "2", pair, {single}, {{0, 0}, {0, 0}});
  declare("__halves2" + name + "2 make_" + name + "2", pair, {single, single}, {{0, 0}, {1, 0}});
  declare("__low2" + name + "2", pair, {pair}, {{0, 0}, {0, 0}});
  declare("__high2" + name + "2", pair, {pair}, {{0, 1}, {0, 1}});
  declare("__lows2" + name + "2", pair, {pair, pair}, {{0, 0}, {1, 0}});
  declare("__highs2" + name + "2", pair, {pair, pair}, {{0, 1}, {1, 1}});
  declare("__lowhigh2highlow." + half.ptx + "x2", pair, {pair}, {{0, 1}, {0, 0}});
}

}  // namespace

void declare_half_convert(Catalog& catalog) {
  for (const Spelling& half : {Spelling{f16, "f16", "half"}, Spelling{bf16, "bf16", "bfloat16"}}) {
    Table table(catalog, half.format == f16 ? "half_cvt" : "bf16_cvt");
    declare_scalars(table, half);
    declare_pairs(table, half);
    declare_moves(table, half);
  }
}

}  // namespace intrincheck::suites
