// Arithmetic and comparison on f16, bf16 and their pairs.
#include <map>

#include "reference/ops/buggy.hpp"
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

constexpr std::string_view half_rounded_rule =
    "the exact result of each lane, rounded once; .ftz flushes subnormals, .sat clamps to [0, 1] and .relu "
    "at 0 (PTX ISA 9.7.4)";

/// One of the four types, with how CUDA spells its functions.
struct Half {
  std::string name;  ///< "bf16x2"
  Type type;
  std::string two;  ///< "2" for a pair

  explicit Half(const std::string& type_name)
      : name(type_name), type(type_named(type_name)), two(type.lanes == 2 ? "2" : "") {}
  bool is_brain() const { return type.format == bf16; }
  /// bf16's fused and rounding builtins do not exist before sm_80; the others are emulated everywhere.
  int first_device_sm() const { return is_brain() ? 80 : 70; }
};

void emulated(Draft& op, const Form& /*form*/) { op.emulated_from(70); }

void declare_instructions(Table& table, const Half& half) {
  const std::string type = "." + half.name;
  const std::string ftz = half.is_brain() ? "" : "{,.ftz}";
  const auto since = [&half](int f16_sm, int bf16_sm) {
    return [=](const Form& f) {
      return float_arithmetic(f, half.type)
          .since(f.pick({{"oob", 90}, {"xorsign", 86}, {"relu", 80}}, half.is_brain() ? bf16_sm : f16_sm));
    };
  };
  table.ptx("{add,sub,mul}{,.rn}" + ftz + (half.is_brain() ? "" : "{,.sat}") + type, half_rounded_rule,
            since(70, 90));
  table.ptx(
      "fma.rn" + ftz + (half.is_brain() ? "{,.relu}" : "{,.sat,.relu}") + type + " fma.rn.oob{,.relu}" + type,
      half_rounded_rule, since(70, 80));
  if (half.is_brain()) {
    table.ptx("fma.{rz,rm,rp}{,.oob}{,.relu}" + type,
              "not in the ISA: ptxas accepts these directions, which can only mean what they do for f32",
              [&](const Form& f) {
                const auto lane = [mode = float_mode(f, bf16), is_pair = half.type.lanes == 2,
                                   oob = f.has("oob")](const Terms& x) {
                  return buggy_directed_bf16_fma(mode, is_pair, oob, x);
                };
                return since(70, 80)(f).buggy_semantics(lanewise(half.type, times(3, half.type), lane));
              });
  }
  table.ptx("{neg,abs}" + ftz + type,
            "the sign is inverted or cleared; a NaN gives any NaN (PTX ISA 9.7.4.5 and 9.7.4.6)",
            since(70, 80));
  table.ptx("{min,max}" + ftz + "{,.NaN}{,.xorsign.abs}" + type,
            "a NaN operand loses, or with .NaN gives the canonical NaN; -0 is below +0 (PTX ISA 9.7.4.7 and "
            "9.7.4.8)",
            since(80, 80));
}

Outcome complex_multiply_add(Format format, const Terms& x) {
  const auto part = [&](std::size_t operand, int lane) { return field(x[operand], 16 * lane, 16); };
  const auto twice = [&](int lane, const Term& factor) {
    const Term first = float_fma({format}, part(0, 0), part(1, lane), part(2, lane)).value;
    return float_fma({format}, factor, part(1, 1 - lane), first);
  };
  return join({twice(0, negated(format, part(0, 1))), twice(1, part(0, 1))}, 16);
}

void declare_arithmetic(Table& table, const Half& half) {
  const std::string type = "." + half.name;
  const std::string& two = half.two;
  const int device_sm = half.first_device_sm();
  table.twins("__h{add,sub,mul}" + two + "{,_rn}" + type, "{add,sub,mul}{,.rn}" + type, emulated);
  table.twins("__h{neg,abs}" + two + type + " operator-.unary" + type, "{neg,abs,neg}" + type, emulated);
  table.twins("operator{+,-,*}" + type, "{add,sub,mul}" + type, emulated);
  table.twins("operator{+=,-=,*=}" + type, "{add,sub,mul}" + type,
              [](Draft& op, const Form& f) { op.emulated_from(70).code("@0 = $0; @0 " + f[0] + " $1;"); });
  table.twins("__hfma" + two + "{,_relu}" + type, "fma.rn{,.relu}" + type,
              [=](Draft& op, const Form&) { op.emulated_from(device_sm); });
  table.twins(
      "__h{min,max}" + two + "_nan" + type, "{min,max}.NaN" + type, [&half](Draft& op, const Form& f) {
        op.emulated_from(70);
        if (!half.is_brain()) return;
        op.buggy_semantics(lanewise(half.type, times(2, half.type), [is_max = f[0] == "max"](const Terms& x) {
          return buggy_emulated_extremum(is_max, x[0], x[1]);
        }));
      });
  table.twins("__h{min,max}" + two + type, "{min,max}" + type, [](Draft& op, const Form&) {
    op.op().rule =
        "a NaN operand loses, and two give the canonical NaN; -0 is below +0 (CUDA Math API, half "
        "comparison)";
    op.op().meaning = [meaning = op.op().meaning](const Terms& x) {
      return Outcomes{meaning(x).front().value};
    };
    op.emulated_from(70);
  });

  const auto as_if = [&half](const std::string& instruction) {
    return float_arithmetic(Form(instruction, {}), half.type);
  };
  constexpr std::string_view own_rule =
      "the exact result of each lane, rounded once; _sat clamps to [0, 1] (CUDA Math API, half arithmetic)";
  if (half.is_brain()) {
    table.cuda("__h{add,sub,mul,fma}" + two + "_sat" + type, own_rule,
               [&](const Form& f) { return as_if(f[0] + ".rn.sat").since(f[0] == "fma" ? 80 : 70); });
  } else {
    table.twins("__h{add,sub,mul,fma}" + two + "_sat" + type, "{add,sub,mul,fma.rn}.sat" + type);
  }
  table.cuda("__h" + two + "div" + type + " operator/" + type, own_rule,
             [&](const Form&) { return as_if("div.rn"); });
  table.cuda("operator/=" + type, own_rule,
             [&](const Form&) { return as_if("div.rn").code("@0 = $0; @0 /= $1;"); });
  table.cuda("operator{++,--}.{prefix,postfix}" + type, own_rule, [&](const Form& f) {
    const Format format = half.type.format;
    const Bits step = format.one() | (f[0] == "--" ? format.sign_bit() : 0);
    Draft op =
        each_lane(half.type, {half.type}, [=](const Terms& x) { return float_add({format}, x[0], step); });
    op.op().fused = {lanewise(half.type, times(2, half.type),
                              [=](const Terms& x) { return float_fma({format}, x[0], x[1], step); })};
    return op.code(f.has("prefix") ? "@0 = $0; " + f[0] + "@0;" : "@0 = $0; @0" + f[0] + ";")
        .selects((f[0] == "++" ? "add" : "sub") + type, half.is_brain() ? 90 : 70)
        .contractible();
  });
  table.cuda("operator+.unary" + type, "the operand itself (CUDA Math API, half arithmetic)",
             [&](const Form&) { return whole(half.type, {half.type}, [](const Terms& x) { return x[0]; }); });
  table.cuda(
      "h" + two + "{rint,trunc,floor,ceil}" + type,
      "the nearest whole number in that direction (CUDA Math API, half math)", [&](const Form& f) {
        const auto mode = f.pick<std::string>(
            {{"h" + two + "trunc", "rzi"}, {"h" + two + "floor", "rmi"}, {"h" + two + "ceil", "rpi"}}, "rni");
        const Format format = half.type.format;
        return conversion(conversion_of(Form(mode, {}), format, format), half.type, half.type)
            .selects("cvt." + mode + "." + name_of(format) + "." + name_of(format), half.is_brain() ? 90 : 70)
            // clang packs the lanes with these.
            .helpers(half.type.lanes == 2 ? "cvt.u16.u32 cvt.u32.u16 shl.b32 or.b32" : "");
      });
  if (half.type.lanes == 1) return;
  table.cuda(
      "__hcmadd" + type,
      "a * b + c on complex numbers, as two fused steps a lane (CUDA Math API, half2 arithmetic)",
      [&](const Form&) {
        return whole(half.type, times(3, half.type),
                     [format = half.type.format](const Terms& x) { return complex_multiply_add(format, x); })
            .shape(Shape::fused)
            .since(device_sm);
      });
}

void declare_comparisons(Table& table, const Half& half) {
  const std::string type = "." + half.name;
  const std::string relations = "{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu}";
  const Format format = half.type.format;
  const auto in_every_lane = [&half](std::string_view relation_name) {
    return whole(predicate, times(2, half.type),
                 [type = half.type, relation = relation_named(relation_name)](const Terms& x) {
                   Term holds = 1;
                   for (int lane = 0; lane < type.lanes; ++lane) {
                     holds = holds & float_compare(type.format, relation, lane_of(x[0], type, lane),
                                                   lane_of(x[1], type, lane));
                   }
                   return holds;
                 });
  };
  constexpr std::string_view rule =
      "true if it holds in every lane; only unordered ones hold for a NaN (CUDA Math API, half comparison)";
  table.cuda("operator{==,!=,<,<=,>,>=}" + type, rule, [&](const Form& f) {
    const std::map<std::string_view, std::string_view> names{{"==", "eq"}, {"!=", "neu"}, {"<", "lt"},
                                                             {"<=", "le"}, {">", "gt"},   {">=", "ge"}};
    return in_every_lane(names.at(f[0]));
  });
  table.cuda("__hisnan" + half.two + type,
             "whether each lane is a NaN, for a pair as 1.0 or 0.0 (CUDA Math API, half comparison)",
             [&](const Form&) {
               const bool is_pair = half.type.lanes == 2;
               return each_lane(is_pair ? half.type : predicate, {half.type}, [=](const Terms& x) {
                 return select(is_nan(format, x[0]), is_pair ? format.one() : 1, 0);
               });
             });
  if (half.type.lanes == 2) {
    table.cuda("__hb" + relations + "2" + type, rule, [&](const Form& f) { return in_every_lane(f[0]); });
    table.twins("__h" + relations + "2{,_mask}" + type, "set." + relations + "{" + type + ",.u32}" + type,
                emulated);
    return;
  }
  table.twins("__h" + relations + type, "setp." + relations + type, emulated);
  table.cuda("__hisinf" + type, "1 for +inf, -1 for -inf, else 0 (CUDA Math API, half comparison)",
             [&](const Form&) {
               return each_lane(scalar(s32), {half.type}, [=](const Terms& x) {
                 return select(is_infinite(format, x[0]), 1 - (2 * sign_of(format, x[0])), 0);
               });
             });
}

}  // namespace

void declare_half(Catalog& catalog) {
  for (const char* family : {"f16", "bf16"}) {
    Table table(catalog, family);
    for (const Half& half : {Half(family), Half(std::string(family) + "x2")}) {
      declare_instructions(table, half);
      declare_arithmetic(table, half);
      declare_comparisons(table, half);
    }
  }
}

}  // namespace intrincheck::suites
