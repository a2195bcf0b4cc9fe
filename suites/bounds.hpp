// What the tables of bounded ops share.
#pragma once

#include "harness/op/table.hpp"

namespace intrincheck::suites {

/// A bound that may depend on the operands.
struct Piecewise {
  std::string summary;
  std::function<Bound(const Arguments&)> at;
};

inline Piecewise everywhere(Bound bound) {
  return {bound.unit == Bound::Unit::undocumented ? "none" : text_of(bound),
          [bound](const Arguments&) { return bound; }};
}

/// A builtin on operands of one type. With two functions it gives its results through pointers.
inline Draft library_function(const Form& form, Type type, std::vector<Function> functions, Piecewise bound,
                              std::size_t arity = 1) {
  const Function first = functions.front();
  std::vector<Type> operands(
      first == Function::divide || first == Function::pow || first == Function::atan2 ? 2 : arity, type);
  if (first == Function::jn || first == Function::yn)
    operands.insert(operands.begin(), scalar(unsigned_format(8)));
  const std::string code = functions.size() == 2 ? std::string(form.opcode()) + "($0, &@0, &@1);" : "";
  return bounded(std::move(operands),
                 {std::move(functions), std::move(bound.at), false, std::move(bound.summary)})
      .code(code);
}

}  // namespace intrincheck::suites
