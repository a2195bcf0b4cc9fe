// Integer division and remainder.
#include "reference/ops/integer.hpp"
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {

void declare_division(Catalog& catalog) {
  Table table(catalog, "div");
  const auto with = [](Outcome (*compute)(const Term&, const Term&)) {
    return [compute](const Form& f) {
      const Format format = f.type().format;
      return each_lane(f.type(), times(2, f.type()), [=](const Terms& x) { return compute(x[0], x[1]); })
          .undefined_if([format](const Terms& x) {
            // A quotient that does not fit: the lowest value over -1.
            return Term(format.is_signed() && format.width > 16) & (x[0] == format.sign_bit()) &
                   (x[1] == low_mask(format.width));
          })
          .shape(Shape::quotient);
    };
  };
  const auto instruction = [](Outcome (*compute)(const Term&, const Term&)) {
    return [compute](const Form& f) {
      return each_lane(f.type(), times(2, f.type()), [=](const Terms& x) { return compute(x[0], x[1]); })
          .shape(Shape::quotient);
    };
  };
  table.ptx("div.{u16,u32,u64,s16,s32,s64}",
            "a / b rounded toward zero and wrapped; unspecified for b = 0 (PTX ISA 9.7.1.8)",
            instruction(integer_divide));
  table.ptx(
      "rem.{u16,u32,u64,s16,s32,s64}",
      "the remainder of a division that rounds toward zero or down; unspecified for b = 0 (PTX ISA 9.7.1.9)",
      instruction(machine_remainder));

  // C++ promotes 16-bit operands to int, so their quotient always fits. A compiler may divide at another
  // width, and tests whether a 64-bit division could be a 32-bit one.
  for (const bool divides : {true, false}) {
    table.cuda(
        divides ? "operator/.{u16,u32,u64,s16,s32,s64}" : "operator%.{u16,u32,u64,s16,s32,s64}",
        "the quotient is rounded toward zero; undefined for b = 0 or if it does not fit (C++ [expr.mul])",
        [&](const Form& f) {
          Draft op = with(divides ? integer_divide : truncated_remainder)(f);
          const std::string opcode = divides ? "div." : "rem.";
          op.op().name = opcode + f[0];
          if (f.type().width == 16) return Draft(op.selects(opcode + f[0].front() + "*"));
          return Draft(op.selects(opcode + f[0])
                           .helpers(f.type().width == 64 ? "div.u32 rem.u32 or.b64 and.b64 setp.*" : ""));
        });
  }
}

}  // namespace intrincheck::suites
