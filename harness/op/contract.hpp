// An op's contract under a compiler's floating-point flags.
#pragma once

#include "harness/op/op.hpp"

namespace intrincheck {

/// Whether flags can change what the op may give. Inline PTX says that itself.
bool heeds_flags(const Op& op);

/// A copy of the op with the contract that the flags document. An op that is not alone on loaded operands may
/// be folded or rewritten with its neighbours, which allows more.
Op under(const Op& op, const FloatFlags& flags, bool is_alone);

}  // namespace intrincheck
