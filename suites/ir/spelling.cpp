#include "suites/ir/spelling.hpp"

namespace intrincheck::suites::ir {

Draft lanes(Type result, std::vector<Type> operands, const LaneMeaning& meaning) {
  if (result.format != pred) return each_lane(result, std::move(operands), meaning);
  return each_lane(result, std::move(operands), [meaning](const Terms& x) {
    return transform(meaning(x), [](const Term& value) { return field(value, 0, 1); });
  });
}

Draft instruction(Draft op, const std::string& opcode) {
  const bool is_unary = op.op().operands.size() == 1;
  return op.code("@0 = " + opcode + " " + ir_type(op.op().operands.front()) + (is_unary ? " $0" : " $0, $1"));
}

Draft call(Draft op, const std::string& function, const std::string& more) {
  Op& declared = op.op();
  std::string parameters;
  std::string arguments;
  for (std::size_t i = 0; i < declared.operands.size(); ++i) {
    const std::string type = (i == 0 ? "" : ", ") + ir_type(declared.operands[i]);
    parameters += type;
    arguments += type + " $" + std::to_string(i);
  }
  if (!more.empty()) {
    parameters += ", " + more.substr(0, more.find(' '));
    arguments += ", " + more;
  }
  std::string result = ir_type(declared.results.front());
  const bool is_pair = declared.results.size() == 2;
  if (is_pair) result = "{" + result + ", " + ir_type(declared.results.back()) + "}";
  declared.declaration = "declare " + result + " @" + function + "(" + parameters + ")";
  const std::string called = " = call " + result + " @" + function + "(" + arguments + ")";
  if (!is_pair) return op.code("@0" + called);
  return op.code("%#pair" + called + "\n@0 = extractvalue " + result + " %#pair, 0\n@1 = extractvalue " +
                 result + " %#pair, 1");
}

}  // namespace intrincheck::suites::ir
