// Integer division and remainder.
#include "reference/ops/integer.hpp"
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

using Divide = Outcome (*)(const Term&, const Term&);

Draft instruction(const Form& f) {
  const Divide divide = f.opcode() == "div" ? integer_divide : machine_remainder;
  return each_lane(f.type(), times(2, f.type()), [=](const Terms& x) { return divide(x[0], x[1]); })
      .shape(Shape::quotient);
}

Draft cpp_operator(const Form& f) {
  const Type type = f.type();
  const std::string opcode = f[0] == "/" ? "div." : "rem.";
  const Divide divide = f[0] == "/" ? integer_divide : truncated_remainder;
  Draft op = each_lane(type, times(2, type), [=](const Terms& x) {
    const Outcome outcome = divide(x[0], x[1]);
    // 16-bit operands are promoted to int, so their quotient always fits.
    const Term overflows =
        type.format.is_signed() && type.width > 16 ? (x[0] == lowest(type.format)) & (x[1] == -1) : 0;
    return unspecified_if(overflows, type.width == 64 ? with_narrow_bypass(outcome, x[0], x[1]) : outcome);
  });
  op.op().name = opcode + f[1];
  if (type.width == 64) op.helpers("div.u32 rem.u32 or.b64 and.b64 setp.*");
  return op.shape(Shape::quotient).selects(opcode + (type.width == 16 ? f[1].substr(0, 1) + "*" : f[1]));
}

}  // namespace

void declare_division(Catalog& catalog) {
  Table table(catalog, "div", Chaining::rarely);
  table.ptx("div.{u16,u32,u64,s16,s32,s64}",
            "a / b rounded toward zero and wrapped; unspecified for b = 0 (PTX ISA 9.7.1.8)", instruction);
  table.ptx(
      "rem.{u16,u32,u64,s16,s32,s64}",
      "the remainder of a division that rounds toward zero or down; unspecified for b = 0 (PTX ISA 9.7.1.9)",
      instruction);
  table.cuda(
      "operator{/,%}.{u16,u32,u64,s16,s32,s64}",
      "the quotient is rounded toward zero; undefined for b = 0 or if it does not fit (C++ [expr.mul])",
      cpp_operator);
}

}  // namespace intrincheck::suites
