// Floating-point comparison.
#pragma once

#include "reference/steps/integer.hpp"

namespace intrincheck::steps {

/// 1 if the numbers compare in one of the ways in `mode.relation`, else 0.
template <class I>
I float_compare(const Mode& mode, const I& a, const I& b) {
  const Format format = mode.from;
  const I magnitude_a = a & literal<I>(format.magnitude_mask());
  const I magnitude_b = b & literal<I>(format.magnitude_mask());
  const I smallest = literal<I>(mode.underflow == Underflow::gradual ? 0 : format.min_normal());
  const auto rank = [&smallest](const I& bits, const I& magnitude) {
    const I kept = select(magnitude < smallest, I(0), magnitude);
    return select(bits != magnitude, -kept, kept);
  };
  const auto answer = [&mode](Relation way) { return I(includes(mode.relation, way) ? 1 : 0); };
  const I rank_a = rank(a, magnitude_a);
  const I rank_b = rank(b, magnitude_b);
  const I ordered = select(rank_a < rank_b, answer(Relation::less),
                           select(rank_b < rank_a, answer(Relation::greater), answer(Relation::equal)));
  return select(literal<I>(format.max_number()) < maximum(magnitude_a, magnitude_b),
                answer(Relation::unordered), ordered);
}

}  // namespace intrincheck::steps
