// Logic and shifts.
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

void declare_boolean(Table& table) {
  table.ptx("{and,or,xor}.{pred,b16,b32,b64}", "the operation on each bit (PTX ISA 9.7.8.1 to 9.7.8.3)",
            [](const Form& f) {
              return each_lane(f.type(), times(2, f.type()),
                               [operation = boolean_of(f)](const Terms& x) { return operation(x[0], x[1]); });
            });
  table.ptx("not.{pred,b16,b32,b64}", "each bit inverted (PTX ISA 9.7.8.4)", [](const Form& f) {
    return each_lane(f.type(), {f.type()}, [](const Terms& x) { return ~x[0]; });
  });
  table.ptx("cnot.{b16,b32,b64}", "1 for zero, else 0 (PTX ISA 9.7.8.5)", [](const Form& f) {
    return each_lane(f.type(), {f.type()}, [](const Terms& x) { return !x[0]; });
  });

  constexpr std::string_view rule =
      "bit 4a + 2b + c of the table, for each bit; p combines d != 0 with q (PTX ISA 9.7.8.6)";
  const Type lookup = type_named("b8");
  table.ptx("lop3.b32", rule, [&](const Form&) {
    return whole(word, {word, word, word, lookup},
                 [](const Terms& x) { return look_up_bits(x[0], x[1], x[2], x[3]); })
        .immediate(3);
  });
  table.ptx("lop3.{and,or}.b32", rule, [&](const Form& f) {
    return Draft({word, predicate}, {word, word, word, lookup, predicate},
                 [operation = boolean_of(f)](const Terms& x) {
                   const Term bits = wrap(look_up_bits(x[0], x[1], x[2], x[3]), u32);
                   return Outcomes{bits, operation(bits != 0, x[4])};
                 })
        .immediate(3);
  });
  table.twins("operator{&,|,^}.{u32,u64}", "{and,or,xor}.{b32,b64}");
  table.twins("operator~.{u32,u64}", "not.{b32,b64}");
}

void declare_shifts(Table& table) {
  table.ptx("shf.{l,r}.{clamp,wrap}.b32",
            "the high or low word of {b, a} shifted left or right (PTX ISA 9.7.8.7)", [](const Form& f) {
              return whole(word, {word, word, amount},
                           [excess = excess_of(f), left = f.has("l")](const Terms& x) {
                             return funnel_shift(x[0], x[1], x[2], excess, left);
                           });
            });
  table.ptx("shl.{b16,b32,b64} shr.{b16,b32,b64,u16,u32,u64,s16,s32,s64}",
            "a count beyond the width is clamped to it; only a signed shr fills with the sign (PTX ISA "
            "9.7.8.8 and 9.7.8.9)",
            [](const Form& f) {
              return each_lane(f.type(), {f.type(), amount},
                               [left = f.has("shl"), width = f.type().width](const Terms& x) {
                                 return left ? x[0] << min(x[1], width) : x[0] >> min(x[1], width);
                               });
            });
  table.twins("__funnelshift_{l,lc,r,rc}", "shf.{l,r}.{wrap,clamp}.b32");
  table.twins("operator<<.{u32,u64} operator>>.{u32,u64,s32,s64}", "shl.{b32,b64} shr.{u32,u64,s32,s64}",
              [](Draft& op, const Form& f) {
                op.op().rule = "undefined for a count of the width or more (C++ [expr.shift])";
                op.undefined_if([width = f.type().width](const Terms& x) { return x[1] >= width; });
              });
}

}  // namespace

void declare_logic(Catalog& catalog) {
  Table table(catalog, "logic_shift");
  declare_boolean(table);
  declare_shifts(table);
}

}  // namespace intrincheck::suites
