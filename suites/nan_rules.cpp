// Which NaNs an op may give, where its documents say more than "a NaN".
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

/// "Instructions that support rounding modifiers are IEEE-754 compliant", and "NaN payloads are supported for
/// double-precision instructions" (PTX ISA 9.7.3).
void keep_payloads(Op& op, bool may_be_folded) {
  op.meaning = [meaning = op.meaning, may_be_folded](const Terms& x) {
    Outcome result = propagated_nan(f64, meaning(x).front(), x);
    for (const Term& operand : may_be_folded ? x : Terms{})
      result.open = result.open | select(is_signalling(f64, operand), f64.quiet_bit(), 0);
    return Outcomes{result};
  };
}

/// A compiler may fold an operation away and so leave a signalling operand as it is, but it makes no
/// signalling NaN of others (LangRef, behavior of floating-point NaN values; IEEE 754 6.2).
void make_no_signalling_nan(Op& op) {
  op.meaning = [meaning = op.meaning, operands = op.operands, type = op.results.front()](const Terms& x) {
    return Outcomes{map_lanes(type, meaning(x).front(), [&](const Outcome& outcome, int lane) {
      Term signals = 0;
      for (std::size_t i = 0; i < x.size(); ++i) {
        if (operands[i].format.is_float())
          signals = signals | is_signalling(operands[i].format, lane_of(x[i], operands[i], lane));
      }
      return quiet_nan(type.format, outcome, signals);
    })};
  };
}

}  // namespace

void declare_nan_rules(Catalog& catalog) {
  for (Op& op : catalog.ops_to_amend()) {
    if (op.results.size() != 1 || !op.results.front().format.is_float()) continue;
    if (op.family == "ir_float" || op.family == "ir_cast") make_no_signalling_nan(op);
    if (op.results.front().format != f64 || !op.name.ends_with(".f64")) continue;
    const Form form(op.name, {});
    const bool is_arithmetic = form.pick({{"add", true},
                                          {"sub", true},
                                          {"mul", true},
                                          {"fma", true},
                                          {"mad", true},
                                          {"div", true},
                                          {"rcp", true},
                                          {"sqrt", true}},
                                         false);
    if (!is_arithmetic || op.family == "approx" || op.family == "atomic" || op.path == Path::ir) continue;
    // Without a rounding modifier an instruction "may be optimized aggressively", as x * 1 is to x.
    const bool is_rounded = form.pick({{"rn", true}, {"rz", true}, {"rm", true}, {"rp", true}}, false);
    if (op.path == Path::inline_asm) {
      keep_payloads(op, !is_rounded);
    } else {
      make_no_signalling_nan(op);
    }
  }
}

}  // namespace intrincheck::suites
