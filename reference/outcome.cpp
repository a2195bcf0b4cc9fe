#include "reference/outcome.hpp"

#include "reference/ops/float_bits.hpp"

namespace intrincheck {

namespace {

Outcome lane_outcome(Type type, const Outcome& outcome, int lane) {
  const auto part = [&](const Term& bits) { return field(bits, lane * type.stride(), type.stride()); };
  Outcome result = transform(outcome, part);
  result.open = part(outcome.open);
  return result;
}

}  // namespace

Outcome map_lanes(Type type, const Outcome& outcome,
                  const std::function<Outcome(const Outcome&, int)>& function) {
  Outcomes lanes;
  for (int lane = 0; lane < type.lanes; ++lane)
    lanes.push_back(function(lane_outcome(type, outcome, lane), lane));
  return join(lanes, type.stride());
}

Outcome either(Type type, const Outcome& observed, const Outcome& other) {
  const auto covers = [&](const Outcome& a, const Outcome& b) {
    return allows(type.lane(), a, b.value) & allows(type.lane(), a, b.other) & ((b.open & ~a.open) == 0);
  };
  const auto has_room = [](const Outcome& a, const Outcome& b) { return (a.other == a.value) & is_exact(b); };
  return map_lanes(type, observed, [&](const Outcome& a, int lane) {
    const Outcome b = lane_outcome(type, other, lane);
    const Outcome both = select(has_room(a, b), {a.value, b.value, a.open},
                                select(has_room(b, a), {b.value, a.value, b.open}, unspecified_if(1, a)));
    return select(covers(a, b), a, select(covers(b, a), b, both));
  });
}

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

Term allows(Format format, const Interval& interval, const Term& actual) {
  const auto rank = [&](const Term& bits) {
    return select(sign_of(format, bits), -magnitude(format, bits), magnitude(format, bits));
  };
  return select(is_nan(format, actual), interval.includes_nan,
                (rank(interval.low) <= rank(actual)) & (rank(actual) <= rank(interval.high)));
}

Term allows_anything(Format format, const Interval& interval) {
  return interval.includes_nan & (interval.low == (format.sign_bit() | format.overflow())) &
         (interval.high == format.overflow());
}

Term is_exact(const Outcome& outcome) { return (outcome.open == 0) & (outcome.other == outcome.value); }

}  // namespace intrincheck
