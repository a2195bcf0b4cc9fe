// LLVM's floating-point instructions and intrinsics, over every format and vector length.
#include "harness/support/text.hpp"
#include "reference/ops/buggy.hpp"
#include "reference/ops/library.hpp"
#include "reference/ops/llvm.hpp"
#include "suites/ir/spelling.hpp"

namespace intrincheck::suites::ir {
namespace {

/// No architecture must have the instruction, but the report says whether it was used.
constexpr int never_required = 999;

Draft rounded(const std::string& ptx_opcode, Type type) {
  return float_arithmetic(Form(ptx_opcode + ".rn", {}), type);
}

/// Under "denormal-fp-math-f32"="preserve-sign", an f32 operand must be flushed and a result may be. bf16 is
/// computed in f32 where it is emulated, so its subnormals are left unjudged; the other formats are
/// untouched.
Draft flushing(Draft op, Type type, const std::string& name) {
  Op& declared = op.op();
  // Rounding toward zero tells whether the exact result is below the smallest normal number.
  const Meaning truncated = declared.shape == Shape::plain
                                ? declared.meaning
                                : float_arithmetic(Form(name + ".rz", {}), type).op().meaning;
  declared.attributes = R"("denormal-fp-math-f32"="preserve-sign,preserve-sign")";
  declared.selection = {};
  // The attribute would apply to its neighbours too.
  declared.chaining = Chaining::never;
  if (type.format == f16) {
    // LLVM puts .ftz on f16 instructions too.
    declared.buggy_semantics = [meaning = declared.meaning](Terms x) {
      for (Term& operand : x) operand = flushed(f16, operand);
      const Outcome plain = meaning(x).front();
      const Term at_limit = magnitude(f16, plain.value) == f16.min_normal();
      return Outcomes{Outcome(flushed(f16, plain.value),
                              select(at_limit, plain.value & f16.sign_bit(), flushed(f16, plain.other)),
                              plain.open)};
    };
  }
  declared.meaning = [meaning = declared.meaning, truncated, format = type.format](Terms x) {
    Term touches_subnormal = 0;
    for (Term& operand : x) {
      touches_subnormal = touches_subnormal | is_subnormal(format, operand);
      if (format == f32) operand = flushed(format, operand);
    }
    const Outcome plain = meaning(x).front();
    // A result that rounds up to the smallest normal number may count as subnormal too.
    const Term is_tiny =
        (magnitude(format, truncated(x).front().value) < format.min_normal()) & !is_zero(format, plain.value);
    if (format == f32)
      return Outcomes{
          Outcome(plain.value, select(is_tiny, plain.value & format.sign_bit(), plain.other), plain.open)};
    return Outcomes{format == bf16 ? unspecified_if(touches_subnormal | is_tiny, plain) : plain};
  };
  return op;
}

class FloatTable {
 public:
  FloatTable(Table& table, Type type)
      : table_(table), type_(type), format_(type.format), suffix_("." + ir_suffix(type)) {}

  void declare_arithmetic() {
    constexpr std::string_view rule =
        "the exact result, rounded once to nearest even (LangRef, floating-point semantics)";
    with_ftz("f{add,sub,mul,div}", rule, [&](const Form& f) {
      Draft op = instruction(rounded(f[0], type_), "f" + f[0]);
      // llc -fp-contract=fast fuses them even without the flag.
      return Draft(
          op.selects(f[0] + "*." + name_of(format_) + "*", never_required).contractible(f[0] != "div"));
    });
    with_ftz("{fma,sqrt}", rule, [&](const Form& f) {
      Draft op = rounded(f[0], type_);
      if (f[0] == "fma" && format_ == bf16) {
        op.buggy_semantics(lanewise(type_, times(3, type_), [](const Terms& x) {
          return convert({f32, bf16}, float_fma({f32}, x[0] << 16, x[1] << 16, x[2] << 16).value);
        }));
      }
      return intrinsic(f, std::move(op));
    });
    table_.ir("frem" + suffix_, "the exact remainder, with the sign of a (LangRef, frem)", [&](const Form&) {
      const auto buggy_semantics = [format = format_](const Terms& x) {
        return buggy_remainder(format, x[0], x[1]);
      };
      return instruction(
          lanes(type_, {type_, type_},
                [format = format_](const Terms& x) { return float_remainder(format, x[0], x[1]); })
              .buggy_semantics(lanewise(type_, {type_, type_}, buggy_semantics)),
          "frem");
    });
    table_.ir("{floor,ceil,trunc,rint,nearbyint,roundeven,round}" + suffix_,
              "a whole number, rounded as the name says (LangRef, llvm.floor to llvm.roundeven)",
              [&](const Form& f) {
                using enum Rounding;
                const Rounding rounding =
                    f.pick({{"floor", down}, {"ceil", up}, {"trunc", toward_zero}, {"round", nearest_away}},
                           nearest_even);
                return intrinsic(f, conversion({format_, format_, rounding, true}, type_, type_));
              });
  }

  void declare_contraction() {
    constexpr std::string_view rule =
        "either fused, or rounded after the multiply as well (LangRef, fast-math flags and llvm.fmuladd)";
    const std::string type = ir_type(type_);
    table_.ir("fmuladd" + suffix_, rule, [&](const Form& f) { return intrinsic(f, contraction(type_)); });
    table_.ir("contract" + suffix_, rule, [&](const Form&) {
      return contraction(type_).code("%#p = fmul contract " + type + " $0, $1\n@0 = fadd contract " + type +
                                     " %#p, $2");
    });
    if (type_.lanes > 1) return;
    // The loop runs once, which the compiler cannot know, and the multiply can be hoisted out of it.
    table_.ir("contract.loop" + suffix_, rule, [&](const Form&) {
      Draft op = contraction(type_);
      op.op().declaration = "declare i32 @llvm.nvvm.read.ptx.sreg.ntid.y()";
      return Draft(op.code(replace_all(
          "br label %#before\n#before:\n%#turns = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()\nbr label "
          "%#loop\n#loop:\n"
          "%#k = phi i32 [0, %#before], [%#next, %#loop]\n%#sum = phi TYPE [$2, %#before], [@0, %#loop]\n"
          "%#p = fmul contract TYPE $0, $1\n@0 = fadd contract TYPE %#p, %#sum\n%#next = add i32 %#k, 1\n"
          "%#more = icmp ult i32 %#next, %#turns\nbr i1 %#more, label %#loop, label %#after\n#after:",
          "TYPE", type)));
    });
  }

  void declare_signs() {
    const Format format = format_;
    constexpr std::string_view rule =
        "only the sign bit changes, of a NaN too (LangRef, fneg, llvm.fabs and llvm.copysign)";
    const auto as_instruction = [&](Outcome (*compute)(const FloatMode&, const Term&)) {
      return lanewise(type_, {type_}, [=](const Terms& x) { return compute({format}, x[0]); });
    };
    table_.ir("fneg" + suffix_, rule, [&](const Form&) {
      return instruction(lanes(type_, {type_}, [=](const Terms& x) { return negated(format, x[0]); })
                             .buggy_semantics(as_instruction(float_negate)),
                         "fneg");
    });
    table_.ir("fabs" + suffix_, rule, [&](const Form& f) {
      return intrinsic(f, lanes(type_, {type_}, [=](const Terms& x) {
                            return magnitude(format, x[0]);
                          }).buggy_semantics(as_instruction(float_abs)));
    });
    table_.ir("copysign" + suffix_, rule, [&](const Form& f) {
      const auto copied = [=](const Terms& x) { return with_sign(format, x[0], sign_of(format, x[1])); };
      return intrinsic(f, lanes(type_, {type_, type_}, copied)
                              .buggy_semantics(lanewise(type_, {type_, type_}, [=](const Terms& x) {
                                return any_nan(format, copied(x));
                              })));
    });
  }

  void declare_comparisons() {
    const Format format = format_;
    const auto selecting = [&](Draft op, const std::string& opcode) {
      return type_ == packed(f16, 2) ? Draft(op.selects(opcode + ".f16x2", 80)) : op;
    };
    with_ftz("{min,max}num", "a quiet NaN loses; either zero may win (LangRef, llvm.minnum and llvm.maxnum)",
             [&](const Form& f) {
               const auto meaning = [=, is_max = f[0] == "max"](const Terms& x) {
                 return number_extremum(format, is_max, x[0], x[1]);
               };
               return selecting(intrinsic(f, lanes(type_, {type_, type_}, meaning)), f[0]);
             });
    with_ftz("{min,max}imum", "a NaN wins; -0 is below +0 (LangRef, llvm.minimum and llvm.maximum)",
             [&](const Form& f) {
               const auto meaning =
                   [mode = Extremum{.format = format, .is_max = f[0] == "max", .keeps_nan = true}](
                       const Terms& x) { return any_nan(mode.format, float_extremum(mode, x).value); };
               return selecting(intrinsic(f, lanes(type_, {type_, type_}, meaning)), f[0] + ".NaN");
             });
    table_.ir("fcmp.{o,u}{eq,ne,lt,le,gt,ge}" + suffix_ + " fcmp.{ord,uno}{}" + suffix_,
              "only unordered ones hold for a NaN (LangRef, fcmp)", [&](const Form& f) {
                const Relation relation = relation_named(f[1].empty() ? (f[0] == "ord" ? "num" : "nan")
                                                                      : f[1] + (f[0] == "u" ? "u" : ""));
                return instruction(
                    lanes(like(type_, pred), {type_, type_},
                          [=](const Terms& x) { return float_compare(format, relation, x[0], x[1]); }),
                    "fcmp " + f[0] + f[1]);
              });
  }

 private:
  Draft intrinsic(const Form& f, Draft op) const {
    return call(std::move(op), "llvm." + std::string(f.opcode()) + suffix_);
  }

  void with_ftz(const std::string& patterns, std::string_view rule, const Table::Definition& define) {
    table_.ir(patterns + suffix_, rule, define);
    if (type_.lanes == 1)
      table_.ir(patterns + ".ftz" + suffix_, rule,
                [&](const Form& f) { return flushing(define(f), type_, f[0]); });
  }

  Table& table_;
  Type type_;
  Format format_;
  std::string suffix_;
};

}  // namespace

void declare_floats(Catalog& catalog) {
  Table table(catalog, "ir_float");
  for (const Format format : float_formats) {
    for (const int count : lane_counts) {
      FloatTable floats(table, ir_vector(format, count));
      floats.declare_arithmetic();
      floats.declare_contraction();
      floats.declare_signs();
      floats.declare_comparisons();
    }
  }
  table.ir("__nv_{fmaf,fma}", "the exact result, rounded once (libdevice User's Guide)", [](const Form& f) {
    const Type type = scalar(f[0] == "fma" ? f64 : f32);
    return call(rounded("fma", type).header("libdevice").chained(Chaining::never), f.name());
  });
}

}  // namespace intrincheck::suites::ir
