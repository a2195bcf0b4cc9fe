// Floating-point operations that LLVM IR has and PTX does not (LLVM Language Reference).
#pragma once

#include "reference/ops/convert.hpp"
#include "reference/ops/floating.hpp"

namespace intrincheck {

/// A multiply and an add that may be fused. The value is the fused result, and the other the unfused.
Outcome contracted(const FloatMode& mode, const Term& a, const Term& b, const Term& c);

/// minnum or maxnum. Releases differ on whether a signalling NaN wins and on the order of the zeros, so both
/// ways are allowed.
Outcome number_extremum(Format format, bool is_max, const Term& a, const Term& b);

}  // namespace intrincheck
