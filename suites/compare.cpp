// Comparison and selection.
#include "reference/ops/integer.hpp"
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

/// The comparison of a form whose first braces hold the relation.
class Comparison {
 public:
  Comparison(const Form& f, Format format)
      : format_(format),
        relation_(relation_named(f[0])),
        boolean_(boolean_of(f)),
        ftz_(f.has("ftz")),
        negates_c_(f.has("not")) {}

  std::vector<Type> operands(Type type) const {
    return boolean_ != nullptr ? std::vector{type, type, predicate} : std::vector{type, type};
  }
  Term compare(const Term& a, const Term& b) const {
    return format_.is_float() ? float_compare(format_, relation_, a, b, ftz_)
                              : integer_compare(relation_, a, b);
  }
  Term combine(const Term& holds, const Term& c) const {
    return boolean_ != nullptr ? boolean_(holds, negates_c_ ? !c : c) : holds;
  }

 private:
  Format format_;
  Relation relation_;
  Boolean boolean_;
  bool ftz_;
  bool negates_c_;
};

int first_comparing_sm(const Form& f) { return f.has("bf16") || f.has("bf16x2") ? 90 : 70; }

Draft set(const Form& f) {
  const Type source = f.type(1);
  Type result = f.type(0);
  if (source.lanes != result.lanes) result = packed({result.format.kind, 16}, 2);
  const Comparison comparison(f, source.format);
  const Bits truth = result.format.is_float() ? result.format.one() : low_mask(result.format.width);
  return each_lane(result, comparison.operands(source),
                   [=](const Terms& x) {
                     return select(comparison.combine(comparison.compare(x[0], x[1]), x.back()), truth, 0);
                   })
      .since(first_comparing_sm(f));
}

Draft set_predicate(const Form& f) {
  const Type source = f.type();
  const Comparison comparison(f, source.format);
  const bool complements = f.has("both");
  const auto meaning = [=](const Terms& x) {
    Outcomes outcomes;
    for (int lane = 0; lane < source.lanes; ++lane) {
      const Term holds = comparison.compare(lane_of(x[0], source, lane), lane_of(x[1], source, lane));
      outcomes.emplace_back(comparison.combine(holds, x.back()));
      if (complements) outcomes.emplace_back(comparison.combine(!holds, x.back()));
    }
    return outcomes;
  };
  return Draft(times(complements ? 2 : source.lanes, predicate), comparison.operands(source), meaning)
      .since(first_comparing_sm(f))
      .code(f.has("not") ? std::string(f.instruction()) + " @0, $0, $1, !$2;" : "");
}

/// The patterns of set or setp for every source type. `plain` and `flushing` are the result types allowed
/// with integer sources and with .ftz.
std::string comparisons(const std::string& opcode, const std::string& plain, const std::string& flushing) {
  const std::string floats = opcode + ".{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}{,.and,.or,.xor}";
  return opcode + ".{eq,ne}{,.and,.or,.xor}" + plain + ".{b16,b32,b64} " +                          //
         opcode + ".{eq,ne,lt,le,gt,ge}{,.and,.or,.xor}" + plain + ".{s16,s32,s64} " +              //
         opcode + ".{eq,ne,lt,le,gt,ge,lo,ls,hi,hs}{,.and,.or,.xor}" + plain + ".{u16,u32,u64} " +  //
         floats + plain + ".{f32,f64} " + floats + ".ftz" + flushing + ".f32";
}

void declare_selection(Table& table) {
  const std::string types = "{b16,b32,b64,u16,u32,u64,s16,s32,s64,f32,f64}";
  table.ptx("selp." + types, "a if c is true, else b (PTX ISA 9.7.6.3)", [](const Form& f) {
    return whole(f.type(), {f.type(), f.type(), predicate},
                 [](const Terms& x) { return select(x[2], x[0], x[1]); });
  });
  table.ptx("slct." + types + ".{s32,f32} slct.ftz." + types + ".f32",
            "a if c >= 0, else b (PTX ISA 9.7.6.4)", [](const Form& f) {
              return whole(f.type(), {f.type(), f.type(), f.type(1)},
                           [is_float = f.type(1).format.is_float(), ftz = f.has("ftz")](const Terms& x) {
                             return select(is_float ? float_compare(f32, Relation::greater | Relation::equal,
                                                                    x[2], 0, ftz)
                                                    : wrap(x[2], s32) >= 0,
                                           x[0], x[1]);
                           });
            });
}

}  // namespace

void declare_compare(Catalog& catalog) {
  const std::string relations = ".{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}{,.and,.or,.xor}";

  Table sets(catalog, "set");
  constexpr std::string_view set_rule =
      "all ones or 1.0 if the comparison, combined with c, holds, else 0; only unordered ones hold for a NaN "
      "(PTX ISA 9.7.6.1 and 9.7.7.1)";
  sets.ptx(comparisons("set", ".{u32,s32,f32,f16,bf16}", ".{u32,s32,f32,f16}"), set_rule, set);
  sets.ptx(
      "set" + relations + "{,.ftz}.{u16.f16,s16.f16,u32.f16,s32.f16,f16.f16,u32.f16x2,s32.f16x2,f16x2.f16x2}",
      set_rule, set);
  sets.ptx(
      "set" + relations +
          ".{u16.bf16,s16.bf16,u32.bf16,s32.bf16,bf16.bf16,bf16.f16,u32.bf16x2,s32.bf16x2,bf16x2.bf16x2}",
      set_rule, set);

  Table predicates(catalog, "setp");
  constexpr std::string_view setp_rule =
      "the comparison combined with c; q is the upper lane's, or the complement's (PTX ISA 9.7.6.2 and "
      "9.7.7.2)";
  predicates.ptx(comparisons("setp", "", ""), setp_rule, set_predicate);
  predicates.ptx("setp" + relations + ".{f16,ftz.f16,f16x2,ftz.f16x2,bf16,bf16x2}", setp_rule, set_predicate);
  predicates.ptx("setp.{eq,lt}.{and,or,xor}.{u32,s64,f32,f64}/{not,both}", setp_rule, set_predicate);

  Table selections(catalog, "select");
  declare_selection(selections);
}

}  // namespace intrincheck::suites
