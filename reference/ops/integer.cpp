#include "reference/ops/integer.hpp"

namespace intrincheck {
namespace {

Term truncated_quotient(const Term& a, const Term& b) {
  const Term size = quotient(abs(a), max(abs(b), 1));
  return select((a < 0) ^ (b < 0), -size, size);
}

/// sm_90 answers a division by zero with all ones.
Outcome unless_by_zero(const Term& b, const Outcome& outcome) {
  return unspecified_if(b == 0, select(b == 0, Outcome(-1), outcome));
}

}  // namespace

Term integer_compare(Relation relation, const Term& a, const Term& b) {
  const bool less = includes(relation, Relation::less);
  const bool equal = includes(relation, Relation::equal);
  const bool greater = includes(relation, Relation::greater);
  if (less == greater) return less == equal ? Term(less) : (a == b) ^ Term(less);
  return (less == equal ? a > b : a < b) ^ Term(equal);
}

Outcome integer_divide(const Term& a, const Term& b) { return unless_by_zero(b, truncated_quotient(a, b)); }

Outcome truncated_remainder(const Term& a, const Term& b) {
  return unless_by_zero(b, a - (truncated_quotient(a, b) * b));
}

Outcome machine_remainder(const Term& a, const Term& b) {
  const Outcome rest = truncated_remainder(a, b);
  return {rest.value, select(((a < 0) ^ (b < 0)) & (rest.value != 0), rest.value + b, rest.value), rest.open};
}

Outcome with_narrow_bypass(const Outcome& outcome, const Term& a, const Term& b) {
  return transform(outcome, [&](const Term& value) {
    return select((b == 0) & (field(a, 32, 32) == 0), low_mask(32), value);
  });
}

Term dot_product(Type type_a, const Term& a, Type type_b, const Term& b, int first_of_b, const Term& c) {
  Term sum = c;
  for (int lane = 0; lane < type_a.lanes; ++lane) {
    sum = sum + (lane_of(a, type_a, lane) * lane_of(b, type_b, first_of_b + lane));
  }
  return sum;
}

Outcomes with_carry(const Term& total, int width) { return {field(total, 0, width), field(total, width, 1)}; }

}  // namespace intrincheck
