#include "suites/modifiers.hpp"

#include <map>

#include "reference/ops/llvm.hpp"

namespace intrincheck::suites {
namespace {

struct Arithmetic {
  std::size_t arity;
  Shape shape;
  Outcome (*compute)(const FloatMode&, const Terms&);
};

const Arithmetic& arithmetic_named(std::string_view opcode) {
  using M = const FloatMode&;
  using X = const Terms&;
  const auto fused = [](M m, X x) { return float_fma(m, x[0], x[1], x[2]); };
  static const std::map<std::string_view, Arithmetic> all{
      {"add", {2, Shape::sum, [](M m, X x) { return float_add(m, x[0], x[1]); }}},
      {"sub", {2, Shape::sum, [](M m, X x) { return float_subtract(m, x[0], x[1]); }}},
      {"mul", {2, Shape::product, [](M m, X x) { return float_multiply(m, x[0], x[1]); }}},
      {"fma", {3, Shape::fused, fused}},
      {"mad", {3, Shape::fused, fused}},
      {"oob", {3, Shape::fused, [](M m, X x) { return float_fma_oob(m, x[0], x[1], x[2]); }}},
      {"div", {2, Shape::quotient, [](M m, X x) { return float_divide(m, x[0], x[1]); }}},
      {"rcp", {1, Shape::plain, [](M m, X x) { return float_divide(m, m.format.one(), x[0]); }}},
      {"sqrt", {1, Shape::root, [](M m, X x) { return float_sqrt(m, x[0]); }}},
      {"neg", {1, Shape::plain, [](M m, X x) { return float_negate(m, x[0]); }}},
      {"abs", {1, Shape::plain, [](M m, X x) { return float_abs(m, x[0]); }}}};
  return all.at(opcode);
}

Clamp clamp_of(const Form& form) { return form.pick<Clamp>({{"sat", Clamp::unit}, {"relu", Clamp::relu}}); }

Meaning fused_sum(const FloatMode& mode, Type result, std::vector<Type> operands, std::size_t product,
                  bool subtracts) {
  operands.push_back(operands[product]);
  return lanewise(result, operands, [=](Terms x) {
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (operands[i].format != mode.format) x[i] = convert({operands[i].format, mode.format}, x[i]).value;
    }
    if (subtracts) x[1] = negated(mode.format, x[1]);
    return float_fma(mode, x[product], x[2], x[1 - product]);
  });
}

Draft extremum(const Form& form, Type type) {
  const Extremum mode{type.format,     form.opcode() == "max", form.has("ftz"),
                      form.has("NaN"), form.has("abs"),        form.has("xorsign")};
  const bool ternary = form.has("3") || (mode.absolute && !mode.xor_sign);
  return each_lane(type, times(ternary ? 3 : 2, type),
                   [mode](const Terms& x) { return float_extremum(mode, x); })
      .assembles_to(type.format == f64 ? ""
                                       : std::string(type.format == f32 ? "FMNMX" : "HMNMX2") +
                                             (mode.keeps_nan ? "*.NAN*" : "*"));
}

}  // namespace

Relation relation_named(std::string_view name) {
  using enum Relation;
  static const std::map<std::string_view, Relation> ordered{{"eq", equal},
                                                            {"ne", less | greater},
                                                            {"lt", less},
                                                            {"le", less | equal},
                                                            {"gt", greater},
                                                            {"ge", greater | equal},
                                                            {"lo", less},
                                                            {"ls", less | equal},
                                                            {"hi", greater},
                                                            {"hs", greater | equal},
                                                            {"num", less | equal | greater},
                                                            {"nan", unordered}};
  return name.ends_with('u') ? ordered.at(name.substr(0, 2)) | unordered : ordered.at(name);
}

Boolean boolean_of(const Form& form) {
  return form.pick<Boolean>({{"and", &intrincheck::operator&}, {"or", &intrincheck::operator|}, {"xor", &intrincheck::operator^}});
}

Excess excess_of(const Form& form) { return form.has("wrap") ? Excess::wrap : Excess::clamp; }

FloatMode float_mode(const Form& form, Format format) {
  return {format, form.rounding(), form.has("ftz"), clamp_of(form)};
}

Conversion conversion_of(const Form& form, Format to, Format from) {
  const bool to_integral = form.has("rni") || form.has("rzi") || form.has("rmi") || form.has("rpi");
  return {from, to, form.rounding(), to_integral, form.has("ftz"), clamp_of(form), form.has("satfinite")};
}

std::vector<Type> times(std::size_t count, Type type) {
  std::vector<Type> types(count, type);
  return types;
}

Draft float_arithmetic(const Form& form, Type type, Format narrow) {
  if (form.opcode() == "min" || form.opcode() == "max") return extremum(form, type);
  const Arithmetic& arithmetic = arithmetic_named(form.has("oob") ? "oob" : form.opcode());
  const FloatMode mode = float_mode(form, type.format);
  std::vector<Type> operands = times(arithmetic.arity, narrow.is_float() ? scalar(narrow) : type);
  operands.back() = type;
  const bool rounds_explicitly = form.has("rn") || mode.rounding != Rounding::nearest_even;
  Draft op = each_lane(type, operands,
                       [&arithmetic, mode, narrow](Terms x) {
                         for (std::size_t i = 0; narrow.is_float() && i + 1 < x.size(); ++i)
                           x[i] = convert({narrow, mode.format}, x[i]).value;
                         return arithmetic.compute(mode, x);
                       })
                 .shape(arithmetic.shape)
                 .chained(arithmetic.shape == Shape::quotient || arithmetic.shape == Shape::root ||
                                  form.opcode() == "rcp"
                              ? Chaining::rarely
                              : Chaining::often)
                 .assembles_to(arithmetic.arity == 3 &&
                                       (type.format.width > 16 || mode.rounding == Rounding::nearest_even)
                                   ? "*FMA*"
                                   : "")
                 .contractible(arithmetic.arity == 2 && !rounds_explicitly &&
                               (arithmetic.shape == Shape::sum || mode.clamp == Clamp::none));
  for (std::size_t product = 0; arithmetic.shape == Shape::sum && product < 2; ++product)
    op.op().fused.push_back(fused_sum(mode, type, operands, product, form.opcode() == "sub"));
  return op;
}

void with_either_zero(Draft& op, const Form& /*form*/) {
  op.op().meaning = [meaning = op.op().meaning, format = op.op().results.front().format](const Terms& x) {
    const Outcome best = meaning(x).front();
    return Outcomes{Outcome(
        best.value, select(is_zero(format, x[0] | x[1]), x[0] ^ x[1] ^ best.value, best.other), best.open)};
  };
}

Draft contraction(Type type) {
  Draft op = each_lane(type, times(3, type),
                       [type](const Terms& x) { return contracted({type.format}, x[0], x[1], x[2]); });
  op.op().reports_fusion = true;
  return op.shape(Shape::fused).contractible().chained(Chaining::never);
}

Draft conversion(const Conversion& mode, Type result, Type operand) {
  return each_lane(result, {operand}, [mode](const Terms& x) { return convert(mode, x[0]); })
      .shape(Shape::conversion);
}

std::string call_with(const Form& form, std::initializer_list<std::string_view> casts,
                      std::string_view more) {
  std::string code = "@0 = " + std::string(form.opcode()) + "(";
  int operand = 0;
  for (const std::string_view cast : casts) {
    const std::string value = "$" + std::to_string(operand);
    code += (operand++ == 0 ? "" : ", ") +
            (cast.empty() ? value : "as<" + std::string(cast) + ">(" + value + ")");
  }
  return code.append(more.empty() ? "" : ", ").append(more).append(");");
}

std::string_view cuda_rounding(const Form& form) {
  return form.pick<std::string_view>(
      {{"rz", "cudaRoundZero"}, {"rd", "cudaRoundMinInf"}, {"ru", "cudaRoundPosInf"}}, "cudaRoundNearest");
}

}  // namespace intrincheck::suites
