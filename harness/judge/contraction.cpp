#include "harness/judge/contraction.hpp"

namespace intrincheck {
namespace {

Bits sign_bits(Type type) {
  Bits bits = 0;
  for (int lane = 0; lane < type.lanes; ++lane) bits |= type.format.sign_bit() << (lane * type.stride());
  return bits;
}

bool is_alike(Type a, Type b) { return a.format == b.format && a.lanes == b.lanes; }

std::optional<Product> select(const Term& condition, const std::optional<Product>& a,
                              const std::optional<Product>& b) {
  if (!a && !b) return std::nullopt;
  if (a && b && is_alike(a->first.type, b->first.type)) {
    const auto factor = [&](Allowed Product::* which) {
      return Allowed{select(condition, ((*a).*which).outcome, ((*b).*which).outcome), a->first.type};
    };
    return Product{factor(&Product::first), factor(&Product::second), select(condition, a->value, b->value),
                   select(condition, a->holds, b->holds)};
  }
  Product one = a ? *a : *b;
  one.holds = one.holds & (a ? condition : !condition);
  return one;
}

/// A compiler sees through what only moves a product or changes its sign.
std::optional<Product> product_passed_on(const Op& op, std::span<const Known> operands, const Term& result) {
  const Type type = op.results.front();
  std::optional<Product> found;
  for (const Known& operand : operands) {
    if (!operand.product || operand.type.width != type.width || op.shape != Shape::plain) continue;
    const Term is_passed =
        ((result ^ operand.outcome.value) & ~Term(sign_bits(operand.product->first.type))) == 0;
    found = select(is_passed & operand.product->holds, operand.product, found);
  }
  return found;
}

/// Adds what a sum gives if one of its operands is not rounded.
void allow_fusing(Outcome& outcome, const Op& sum, std::span<const Known> operands, std::size_t position) {
  const Product& product = *operands[position].product;
  const Type type = sum.operands[position];
  if (!is_alike(product.first.type, type)) return;
  std::vector<Allowed> arguments(operands.begin(), operands.end());
  const Term flipped = (operands[position].outcome.value ^ product.value) & sign_bits(type);
  arguments[position] = {transform(product.first.outcome, [&](const Term& bits) { return bits ^ flipped; }),
                         type};
  arguments.push_back(product.second);
  std::vector<Type> types = sum.operands;
  types.push_back(type);
  const Type result = sum.results.front();
  const Meaning fused = [&](const Terms& x) {
    return Outcomes{cut(sum.fused[position](x).front(), 0, result.width)};
  };
  outcome = select(product.holds, either(result, outcome, over_choices(sum, fused, arguments, types).front()),
                   outcome);
}

/// A factor that has another type is known only if it is exact.
Allowed as_factor(const Allowed& operand, Type type) {
  if (is_alike(operand.type, type)) return operand;
  const Outcome& outcome = operand.outcome;
  return {cut(unspecified_if(!is_exact(outcome), outcome.value), 0, type.width), type};
}

}  // namespace

Known select(const Term& condition, const Known& if_true, const Known& if_false) {
  return {{select(condition, if_true.outcome, if_false.outcome), if_true.type},
          select(condition, if_true.product, if_false.product)};
}

std::vector<Known> allowed_results(const Op& op, std::span<const Known> operands) {
  const std::vector<Allowed> arguments(operands.begin(), operands.end());
  const Outcomes outcomes =
      over_choices(op, [&](const Terms& x) { return op.outcomes(x); }, arguments, op.operands);
  std::vector<Known> results;
  for (const Outcome& outcome : outcomes) results.push_back({{outcome, op.results[results.size()]}});
  Known& first = results.front();
  for (std::size_t i = 0; op.contractible && i < op.fused.size(); ++i) {
    if (!operands[i].product) continue;
    // A wide vector has more lanes than its choices could be followed through.
    if (first.type.words() > 1)
      first.outcome = cut(unspecified_if(1, first.outcome), 0, first.type.width);
    else
      allow_fusing(first.outcome, op, operands, i);
  }
  if (op.contractible && op.shape == Shape::product) {
    first.product = {as_factor(operands[0], first.type), as_factor(operands[1], first.type),
                     first.outcome.value, 1};
  } else if (first.type.words() == 1) {
    first.product = product_passed_on(op, operands, first.outcome.value);
  }
  return results;
}

}  // namespace intrincheck
