// What an op may give when the documents allow several values for its operands.
#pragma once

#include <span>

#include "harness/op/op.hpp"

namespace intrincheck {

/// The values that are allowed for a result of some type.
struct Allowed {
  Outcome outcome;
  Type type;
};

/// All that `meaning` allows for any choice of operands, and where that cannot be told, anything.
///
/// It can be told for a choice between two values, for a NaN with an open payload that is used as a float of
/// its own type, and for open bits that the op only moves or masks. `meaning` has the op's results, and takes
/// its operands and perhaps more of their types.
Outcomes over_choices(const Op& op, const Meaning& meaning, std::span<const Allowed> operands,
                      std::span<const Type> operand_types);

/// The condition that a lane is wholly open.
Term has_open_lane(const Allowed& value);

}  // namespace intrincheck
