#include "reference/outcome.hpp"

#include "reference/ops/float_bits.hpp"

namespace intrincheck {

Outcome either(const Term& observed, const Term& other) { return {observed, other, 0}; }

Outcome unspecified_if(const Term& condition, const Outcome& outcome) {
  return {outcome.value, outcome.other, select(condition, -1, outcome.open)};
}

Outcome select(const Term& condition, const Outcome& if_true, const Outcome& if_false) {
  const Term value = select(condition, if_true.value, if_false.value);
  const bool single = if_true.other.same_as(if_true.value) && if_false.other.same_as(if_false.value);
  return {value, single ? value : select(condition, if_true.other, if_false.other),
          select(condition, if_true.open, if_false.open)};
}

Outcome transform(const Outcome& outcome, const std::function<Term(const Term&)>& function) {
  const Term value = function(outcome.value);
  return {value, outcome.other.same_as(outcome.value) ? value : function(outcome.other), outcome.open};
}

Outcome join(const Outcomes& lanes, int stride) {
  const auto joined = [&](Term Outcome::* part) {
    Term bits = 0;
    int position = 0;
    for (const Outcome& lane : lanes) {
      bits = bits | (field(lane.*part, 0, stride) << position);
      position += stride;
    }
    return bits;
  };
  bool single = true;
  for (const Outcome& lane : lanes) single = single && lane.other.same_as(lane.value);
  const Term value = joined(&Outcome::value);
  return {value, single ? value : joined(&Outcome::other), joined(&Outcome::open)};
}

Term lane_of(const Term& bits, Type type, int lane) {
  return field(bits, type.lanes == 1 ? 0 : lane * type.stride(), type.format);
}

Meaning lanewise(Type result, std::vector<Type> operands, LaneMeaning meaning) {
  return [result, operands = std::move(operands), meaning = std::move(meaning)](const Terms& bits) {
    Outcomes lanes;
    for (int lane = 0; lane < result.lanes; ++lane) {
      Terms values;
      for (std::size_t i = 0; i < operands.size(); ++i)
        values.push_back(lane_of(bits.at(i), operands[i], lane));
      lanes.push_back(meaning(values));
    }
    return Outcomes{join(lanes, result.stride())};
  };
}

Term allows(Type type, const Outcome& outcome, const Term& actual) {
  if (is_exact(outcome).is(1)) return actual == outcome.value;
  Term allowed = 1;
  for (int lane = 0; lane < type.lanes; ++lane) {
    const auto part = [&](const Term& bits) { return field(bits, lane * type.stride(), type.stride()); };
    const Term got = part(actual);
    const Term value = part(outcome.value);
    const Term open = part(outcome.open);
    Term matches = (got | open) == (value | open);
    if (type.format.is_float()) {
      const Term stays_nan = is_nan(type.format, value) & (open != low_mask(type.stride()));
      matches = matches & select(stays_nan, is_nan(type.format, got), 1);
    }
    allowed = allowed & (matches | (got == part(outcome.other)));
  }
  return allowed;
}

Term is_exact(const Outcome& outcome) { return (outcome.open == 0) & (outcome.other == outcome.value); }

}  // namespace intrincheck
