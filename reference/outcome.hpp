// What the documents allow for a result, and what sm_90 was observed to give.
#pragma once

#include <functional>
#include <utility>

#include "reference/term.hpp"

namespace intrincheck {

/// The expectation for one register. Each lane may be `value`, `other`, or `value` with any of the `open`
/// bits changed, except that a NaN stays a NaN unless its whole lane is open.
struct Outcome {
  /// Exactly these bits.
  Outcome(Term exact) : value(exact), other(std::move(exact)), open(0) {}
  Outcome(Term observed, Term second, Term open_bits)
      : value(std::move(observed)), other(std::move(second)), open(std::move(open_bits)) {}

  Term value;  ///< Where there is a choice, the one that sm_90 makes.
  Term other;  ///< If the open bits allow it anyway, a second choice that sm_90 also makes.
  Term open;
};

using Outcomes = std::vector<Outcome>;

/// What an operation computes: an outcome for each result, from the bits of its operands.
using Meaning = std::function<Outcomes(const Terms&)>;
/// What an operation computes in one lane.
using LaneMeaning = std::function<Outcome(const Terms&)>;

/// The floating-point results from `low` to `high`, which count both zeros as one.
struct Interval {
  Term low;
  Term high;
  Term includes_nan;
};

Outcome either(const Term& observed, const Term& other);
/// All that either outcome allows. A lane with more choices than an outcome can hold is left open.
Outcome either(Type type, const Outcome& observed, const Outcome& other);
/// Applies a function to each lane of an outcome.
Outcome map_lanes(Type type, const Outcome& outcome,
                  const std::function<Outcome(const Outcome&, int lane)>& function);
/// Leaves every bit open where the condition holds.
Outcome unspecified_if(const Term& condition, const Outcome& outcome);
Outcome select(const Term& condition, const Outcome& if_true, const Outcome& if_false);
/// Applies a function to both choices. The open bits stay as they are.
Outcome transform(const Outcome& outcome, const std::function<Term(const Term&)>& function);

/// Joins lanes, the lowest first, each cut to `stride` bits.
Outcome join(const Outcomes& lanes, int stride);
/// The bits of one lane's value. A scalar operand gives the same bits to every lane.
Term lane_of(const Term& bits, Type type, int lane);
/// Applies a meaning to each lane of the operands.
Meaning lanewise(Type result, std::vector<Type> operands, LaneMeaning meaning);

/// The condition that the documents allow `actual`. The outcome must already be cut to the type's width.
Term allows(Type type, const Outcome& outcome, const Term& actual);
Term allows(Format format, const Interval& interval, const Term& actual);
Term allows_anything(Format format, const Interval& interval);

/// The condition that the documents allow only one result.
Term is_exact(const Outcome& outcome);

}  // namespace intrincheck
