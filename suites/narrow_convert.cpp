// Conversions to and from tf32, packed halves, fp8, fp6, fp4 and ue8m0.
#include "reference/ops/buggy.hpp"
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

constexpr Targets blackwell{.first = sm(100), .features = Features::family};
constexpr Targets stochastic_targets{sm(100), sm(109), Features::specific};
constexpr std::string_view narrow_rule =
    "rounded once; .satfinite stops at the largest number, .relu at 0, and the first operand goes highest "
    "(PTX ISA 9.7.9.21)";

Targets targets_of(const Form& f) {
  if (f.has("rs")) return stochastic_targets;
  const Format narrow = f.type(0).format.width < f.type(1).format.width ? f.type(0).format : f.type(1).format;
  if (narrow == e4m3 || narrow == e5m2) return {.first = sm(89)};
  if (narrow.width < 16) return blackwell;
  if (narrow == tf32 && !f.has("rna")) return {.first = sm(f.has("satfinite") ? 100 : 90)};
  return {.first = sm(f.type(0) == scalar(f16) && !f.has("relu") ? 70 : 80)};
}

/// ue8m0 is the only untyped format here.

Draft lanes_converted(const Conversion& mode, Type result, Type source) {
  return each_lane(result, {source}, [mode](const Terms& x) { return convert_lane(mode, x[0]); })
      .shape(Shape::conversion);
}

/// One scalar operand for each lane of the result, the highest lane first; then, for .rs, the random bits.
Draft gathered(const Conversion& mode, Type result, bool stochastic = false) {
  std::vector<Type> operands = times(result.lanes, scalar(mode.from));
  if (stochastic)
    operands.push_back(packed(unsigned_format(result.format == f16 ? 13 : 16), 2).in_register(32));
  return whole(result, operands,
               [=](const Terms& x) {
                 Outcomes lanes;
                 for (int lane = 0; lane < result.lanes; ++lane) {
                   const Term& a = x[static_cast<std::size_t>(result.lanes - 1 - lane)];
                   if (!stochastic) {
                     lanes.push_back(convert_lane(mode, a));
                   } else {
                     lanes.push_back(result.lanes == 2
                                         ? convert_stochastic(mode, a, field(x.back(), 16 * lane, 16))
                                         : convert_stochastic(mode, a));
                   }
                 }
                 return join(lanes, result.stride());
               })
      .shape(Shape::conversion);
}

Draft narrow_conversion(const Form& f) {
  const Conversion mode = conversion_of(f, f.type(0).format, f.type(1).format);
  Draft op = f.type(0).lanes == f.type(1).lanes ? lanes_converted(mode, f.type(0), f.type(1))
                                                : gathered(mode, f.type(0), f.has("rs"));
  if (f.type(0).lanes == 4) op.code(f.name() + " @0, {$0, $1, $2, $3}, $4;");
  if (f.type(0).format == e2m1 && f.type(1).format == f16) op.released_in("13.0");
  if (f.type(0) == scalar(f16)) op.op().decodable_from = sm(80);
  return op.only_on(targets_of(f));
}

/// A tf32 is an f32 whose low 13 bits are zero.
Draft to_tf32(const Form& f) {
  constexpr int padding = f32.fraction_bits - tf32.fraction_bits;
  const Conversion mode = conversion_of(f, tf32, f32);
  Draft op = whole(scalar(f32), {scalar(f32)}, [mode](const Terms& x) {
    const Outcome narrow = convert(mode, x[0]);
    return Outcome(narrow.value << padding, narrow.other << padding,
                   (narrow.open << padding) | select(narrow.open, low_mask(padding), 0));
  });
  op.op().target = tf32;
  if (f.has("rna"))
    op.buggy_semantics([mode](const Terms& x) { return Outcomes{buggy_tf32_away(x[0], mode.keeps_finite)}; });
  return op.shape(Shape::conversion).only_on(targets_of(f));
}

void declare_narrow_cvt(Table& table) {
  table.ptx("cvt.{rn,rz}{,.relu}{,.satfinite}.tf32.f32 cvt.rna{,.satfinite}.tf32.f32", narrow_rule, to_tf32);
  table.ptx(
      "cvt.{rn,rz}.{relu,satfinite,relu.satfinite}.{f16,bf16}.f32 "
      "cvt.{rn,rz,rs}{,.relu}{,.satfinite}.{f16x2,bf16x2}.f32 "
      "cvt.rn{,.relu}.satfinite.{e4m3x2,e5m2x2,e2m1x2,e2m3x2,e3m2x2}.f32 "
      "cvt.rn{,.relu}.satfinite.{e4m3x2,e5m2x2,e2m1x2}.f16x2 "
      "cvt.rs{,.relu}.satfinite.{e4m3x4,e5m2x4,e2m1x4,e2m3x4,e3m2x4}.f32 "
      "cvt.rn{,.relu}.f16x2.{e4m3x2,e5m2x2,e2m1x2,e2m3x2,e3m2x2} "
      "cvt.{rz,rp}{,.satfinite}.ue8m0x2.{f32,bf16x2} cvt.rn.bf16x2.ue8m0x2",
      narrow_rule, narrow_conversion);
}

struct Source {
  std::string_view scalar_name;
  std::string_view pair_name;
  Format format;
  std::string_view scalar_cast;
  std::string_view pair_cast;
};

constexpr std::array<Source, 4> sources{
    {{"float", "float2", f32, "", ""},
     {"double", "double2", f64, "", ""},
     {"halfraw", "halfraw2", f16, "__half_raw", "__half2_raw"},
     {"bfloat16raw", "bfloat16raw2", bf16, "__nv_bfloat16_raw", "__nv_bfloat162_raw"}}};

Type storage(Format format, int lanes) {
  const Type type = packed(format, lanes);
  return type.width < 8 ? type.in_register(8) : type;
}

std::string interpretation(Format format) {
  const std::string name = name_of(format);
  return std::string("__NV_E") + name[1] + "M" + name[3];
}

std::string_view header_for(Format format) {
  if (format.width == 8) return "cuda_fp8.h";
  return format.width == 6 ? "cuda_fp6.h" : "cuda_fp4.h";
}

/// fp6, fp4 and e8m0 came with sm_100.
std::string_view first_release_for(Format format) { return format == e4m3 || format == e5m2 ? "" : "12.8"; }

/// A builtin that converts one or two values of `source`, and takes `settings` after them.
Draft narrowing_builtin(const Form& f, const Source& source, Format to, const std::string& settings) {
  const int lanes = f.opcode().ends_with("x2") ? 2 : 1;
  Conversion mode = conversion_of(f, to, source.format);
  mode.keeps_finite = !f.has("nosat");
  const auto from = [&](Format format) {
    Conversion each = mode;
    each.from = format;
    return source.format == f64 ? gathered(each, storage(to, lanes))
                                : lanes_converted(each, storage(to, lanes), packed(format, lanes));
  };
  Draft op = from(source.format);
  if (source.format == f64 && to.kind == Kind::untyped && mode.rounding == Rounding::toward_zero) {
    // The header narrows to f32 first.
    op.buggy_semantics([from_float = from(f32).op().meaning](Terms x) {
      for (Term& a : x) a = convert({f64, f32, Rounding::toward_zero}, a).value;
      return from_float(x);
    });
  }
  op.op().first_release = first_release_for(to);
  const bool takes_double2 = lanes == 2 && source.format == f64;
  return op.header(header_for(to))
      .code(takes_double2 ? "@0 = " + std::string(f.opcode()) + "(make_double2($1, $0), " + settings + ");"
                          : call_with(f, {lanes == 2 ? source.pair_cast : source.scalar_cast}, settings));
}

void declare_narrowing_builtins(Table& table, const Source& source) {
  const auto names = [&](const std::string& kind, const std::string& variants, std::string_view pair_name) {
    return "__nv_cvt_" + std::string(source.scalar_name) + "_to_" + kind + variants + " __nv_cvt_" +
           std::string(pair_name) + "_to_" + kind + "x2" + variants;
  };
  const auto saturation = [](const Form& f) -> std::string {
    return f.has("nosat") ? "__NV_NOSAT" : "__NV_SATFINITE";
  };
  table.cuda(names("fp8", ".{e4m3,e5m2}.{nosat,satfinite}", source.pair_name),
             "rounded to nearest even; an overflow gives the largest number, or without saturation infinity "
             "or NaN (cuda_fp8.h)",
             [&](const Form& f) {
               const Format to = f.type().format;
               Draft op = narrowing_builtin(f, source, to, saturation(f) + ", " + interpretation(to));
               if (f.has("satfinite") && (source.format == f32 || source.format == f16))
                 op.selects("cvt.rn.satfinite." + name_of(to) + "x2.*", 89);
               return op;
             });
  table.cuda(names("fp6", ".{e2m3,e3m2}.{rn,rz}", source.pair_name) + " " +
                 names("fp4", ".e2m1.{rn,rz}", source.pair_name),
             "rounded and saturated; a NaN gives the largest positive number (cuda_fp6.h and cuda_fp4.h)",
             [&](const Form& f) {
               const Format to = f.type().format;
               return narrowing_builtin(f, source, to,
                                        interpretation(to) + ", " + std::string(cuda_rounding(f)));
             });
  if (source.format == f16) return;
  table.cuda(
      names("e8m0", ".{nosat,satfinite}.{rz,ru}", source.format == bf16 ? "bfloat162raw" : source.pair_name),
      "the power of two next to the magnitude, at least 2^-127; an overflow saturates or gives NaN "
      "(cuda_fp8.h)",
      [&](const Form& f) {
        return narrowing_builtin(f, source, type_named("ue8m0").format,
                                 saturation(f) + ", " + std::string(cuda_rounding(f)));
      });
}

void declare_widening_builtins(Table& table) {
  const auto widening = [](const Form& f) {
    const int lanes = f.opcode().ends_with("2") || f.opcode().ends_with("162raw") ? 2 : 1;
    const bool is_scale = f.name().contains("e8m0");
    const Format from = is_scale ? type_named("ue8m0").format : f.type().format;
    const Format to = is_scale ? bf16 : f16;
    Draft op = lanes_converted({from, to}, packed(to, lanes), storage(from, lanes));
    op.op().first_release = first_release_for(from);
    return op.header(header_for(from)).code(call_with(f, {""}, is_scale ? "" : interpretation(from)));
  };
  table.cuda(
      "__nv_cvt_fp8{_to_halfraw,x2_to_halfraw2}.{e4m3,e5m2} "
      "__nv_cvt_fp6{_to_halfraw,x2_to_halfraw2}.{e2m3,e3m2} "
      "__nv_cvt_fp4{_to_halfraw,x2_to_halfraw2}.e2m1 __nv_cvt_e8m0{_to_bf16raw,x2_to_bf162raw}",
      "the same value in the wider format (cuda_fp8.h, cuda_fp6.h and cuda_fp4.h)", widening);
}

}  // namespace

void declare_narrow_convert(Catalog& catalog) {
  Table table(catalog, "cvt_narrow");
  declare_narrow_cvt(table);
  for (const Source& source : sources) declare_narrowing_builtins(table, source);
  declare_widening_builtins(table);
}

}  // namespace intrincheck::suites
