// Floating-point operations that LLVM IR has and PTX does not (LLVM Language Reference).
#pragma once

#include "reference/ops/convert.hpp"

namespace intrincheck {

/// A multiply and an add that may be fused. The value is the fused result, and the other the unfused.
Outcome contracted(Format format, const Term& a, const Term& b, const Term& c);

/// minnum or maxnum. Releases differ on signalling NaNs and on the order of the zeros, so those are left
/// open.
Outcome number_extremum(Format format, bool is_max, const Term& a, const Term& b);

}  // namespace intrincheck
