#include "reference/ops/warp.hpp"

#include "reference/ops/floating.hpp"

namespace intrincheck {

Terms shuffled_lane(Shuffle mode, const Term& lane, const Term& b, const Term& c) {
  const Term distance = field(b, 0, 5);
  const Term segment = field(c, 8, 5);
  const Term limit = (lane & segment) | (field(c, 0, 5) & ~segment);
  Term source = (lane & segment) | (distance & ~segment);
  if (mode == Shuffle::butterfly) source = lane ^ distance;
  if (mode == Shuffle::up || mode == Shuffle::down)
    source = mode == Shuffle::up ? lane - distance : lane + distance;
  const Term is_in_range = mode == Shuffle::up ? source >= limit : source <= limit;
  return {field(select(is_in_range, source, lane), 0, 5), is_in_range};
}

Term voted(Vote mode, const Term& voters, const Term& holding) {
  if (mode == Vote::any) return holding != 0;
  return (holding == voters) | (Term(mode == Vote::uniform) & (holding == 0));
}

Outcome updated(Update update, Format format, bool flushes, const Term& a, const Term& b) {
  if (format.is_float() && update != Update::exchange) {
    if (update == Update::add) return float_add({format, Rounding::nearest_even, flushes}, a, b);
    return float_extremum({.format = format, .is_max = update == Update::maximum}, {a, b});
  }
  switch (update) {
    case Update::add: return a + b;
    case Update::subtract: return a - b;
    case Update::minimum: return min(a, b);
    case Update::maximum: return max(a, b);
    case Update::increment: return select(a >= b, 0, a + 1);
    case Update::decrement: return select((a == 0) | (a > b), b, a - 1);
    case Update::bit_and: return a & b;
    case Update::bit_or: return a | b;
    case Update::bit_xor: return a ^ b;
    case Update::exchange: break;
  }
  return b;
}

}  // namespace intrincheck
