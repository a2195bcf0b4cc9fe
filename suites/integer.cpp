// Integer arithmetic other than division.
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

Draft multiplication(const Form& f) {
  const Type type = f.type();
  const Format factor{type.format.kind, f.opcode().ends_with("24") ? std::uint8_t{24} : type.format.width};
  const Type result =
      f.has("wide") ? scalar({type.format.kind, static_cast<std::uint8_t>(2 * type.width)}) : type;
  const int skipped = f.has("hi") ? (2 * factor.width) - type.width : 0;
  std::vector<Type> operands{type, type};
  if (f.opcode().starts_with("mad")) operands.push_back(result);
  return each_lane(result, operands, [=, saturates = f.has("sat")](const Terms& x) {
    const Term product = field(wrap(x[0], factor) * wrap(x[1], factor), skipped, result.format);
    if (x.size() == 2) return product;
    return saturates ? clamp(product + x[2], s32) : product + x[2];
  });
}

void declare_instructions(Table& table) {
  table.ptx("{add,sub}.{u16,u32,u64,s16,s32,s64} {add,sub}.sat.s32 add.{u16x2,s16x2}",
            "the sum or difference, wrapped or with .sat clamped (PTX ISA 9.7.1.1 and 9.7.1.2)",
            [](const Form& f) {
              return each_lane(f.type(), times(2, f.type()),
                               [adds = f.has("add"), saturates = f.has("sat")](const Terms& x) {
                                 const Term exact = adds ? x[0] + x[1] : x[0] - x[1];
                                 return saturates ? clamp(exact, s32) : exact;
                               })
                  .since(f.type().lanes == 2 ? 90 : 70);
            });
  table.ptx("{mul,mad}.{lo,hi}.{u16,u32,u64,s16,s32,s64} {mul,mad}.wide.{u16,u32,s16,s32} mad.hi.sat.s32",
            "the low half, high half or whole of the product, plus c (PTX ISA 9.7.1.3 and 9.7.1.4)",
            multiplication);
  table.ptx(
      "{mul24,mad24}.{lo,hi}.{u32,s32} mad24.hi.sat.s32",
      "the low or high 32 bits of the product of two 24-bit values, plus c (PTX ISA 9.7.1.5 and 9.7.1.6)",
      multiplication);
  table.ptx("sad.{u16,u32,u64,s16,s32,s64}", "c + |a - b| (PTX ISA 9.7.1.7)", [](const Form& f) {
    return each_lane(f.type(), times(3, f.type()), [](const Terms& x) { return x[2] + abs(x[0] - x[1]); });
  });
  table.ptx("{abs,neg}.{s16,s32,s64}",
            "the magnitude or the negation (PTX ISA 9.7.1.10 and 9.7.1.11); the ISA is silent on the lowest "
            "integer, which two's complement keeps",
            [](const Form& f) {
              return each_lane(f.type(), {f.type()}, [negates = f.has("neg")](const Terms& x) {
                return negates ? -x[0] : abs(x[0]);
              });
            });
  table.ptx("{min,max}.{u16,u32,u64,s16,s32,s64,u16x2,s16x2} {min,max}.relu.{s32,s16x2}",
            "the smaller or larger, with .relu at least 0 (PTX ISA 9.7.1.12 and 9.7.1.13)",
            [](const Form& f) {
              return each_lane(f.type(), times(2, f.type()),
                               [is_max = f.has("max"), relu = f.has("relu")](const Terms& x) {
                                 const Term best = is_max ? max(x[0], x[1]) : min(x[0], x[1]);
                                 return relu ? max(best, 0) : best;
                               })
                  .since(f.type().lanes == 2 || f.has("relu") ? 90 : 70);
            });
}

void undefined_at_lowest(Draft& op, const Form& f) {
  const Format format = op.op().operands.front().format;
  op.undefined_if([format](const Terms& x) { return x[0] == format.sign_bit(); });
  if (f.has("long")) op.code(call_with(f, {"long"}));
}

/// min and max of two signednesses compare as unsigned. long is a type of its own, as wide as long long.
void declare_overloads(Table& table) {
  const auto c_type = [](std::string_view name) -> std::string_view {
    if (name == "s32") return "int";
    if (name == "s64") return "long long";
    if (name == "ulong") return "unsigned long";
    return name == "long" ? "long" : "";
  };
  const auto cast = [c_type](Draft& op, const Form& f) {
    const std::string& types = f[1];
    op.code(
        call_with(f, {c_type(types.substr(0, types.find('.'))), c_type(types.substr(types.find('.') + 1))}));
  };
  table.twins("{min,max}.{s32,u32,s64,u64}", "{min,max}.{s32,u32,s64,u64}");
  table.twins("{min,max}.{long,ulong,s32.u32,u32.s32,s64.u64,u64.s64,long.ulong,ulong.long}",
              "{min,max}.{s64,u64,u32,u32,u64,u64,u64,u64}", cast);
  table.twins("{umin,umax,llmin,llmax,ullmin,ullmax}", "{min,max}.u32 {min,max}.s64 {min,max}.u64");
  table.twins("abs.{s32,s64,long} labs.long llabs", "abs.{s32,s64,s64,s64,s64}", undefined_at_lowest);
}

void declare_builtins(Table& table) {
  table.twins("__{mulhi,umulhi,mul64hi,umul64hi}", "mul.hi.{s32,u32,s64,u64}");
  table.twins("__{sad,usad}", "sad.{s32,u32}");
  // No GPU since sm_1x has a 24-bit multiplier, so the compiler narrows the operands itself.
  table.twins("__{mul24,umul24}", "mul24.lo.{s32,u32}", [](Draft& op, const Form&) { op.library(); });
  table.cuda(
      "__hadd.s32 __{rhadd,uhadd,urhadd}",
      "(a + b) >> 1, or rounded (a + b + 1) >> 1, with no overflow (CUDA Math API, integer intrinsics)",
      [](const Form& f) {
        const Type type = scalar(f.name().starts_with("__u") ? u32 : s32);
        return each_lane(type, {type, type}, [rounds = f.name().ends_with("rhadd")](const Terms& x) {
          return (x[0] + x[1] + rounds) >> 1;
        });
      });
  // Which signedness a compiler gives a wrapping instruction is its own business.
  table.twins("operator{+,-,*}.{u32,u64}", "{add,sub,mul.lo}.{s32,s64}", [](Draft& op, const Form& f) {
    op.op().results = {f.type()};
    op.op().operands = times(2, f.type());
  });
  table.twins("operator-.unary.{s32,s64}", "neg.{s32,s64}", undefined_at_lowest);
}

}  // namespace

void declare_integer(Catalog& catalog) {
  Table table(catalog, "int");
  declare_instructions(table);
  declare_overloads(table);
  declare_builtins(table);
}

}  // namespace intrincheck::suites
