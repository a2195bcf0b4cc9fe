// The bits that sm_90 gives for PTX's approximate instructions, as ptxas builds them on the special function
// unit. Without .ftz, it scales what that unit would flush.
#pragma once

#include "reference/term.hpp"

namespace intrincheck {

Term approximate_rcp(const Term& a, bool ftz);
Term approximate_sqrt(const Term& a, bool ftz);
Term approximate_rsqrt(const Term& a, bool ftz);
Term approximate_sin(const Term& a, bool ftz);
Term approximate_cos(const Term& a, bool ftz);
Term approximate_lg2(const Term& a, bool ftz);
Term approximate_ex2(const Term& a, bool ftz);
Term approximate_tanh(const Term& a, bool ftz);

/// div.approx, or with `full_range` div.full.
Term approximate_quotient(const Term& a, const Term& b, bool ftz, bool full_range);

/// rsqrt.approx.f64
Term refined_rsqrt(const Term& a);

}  // namespace intrincheck
