// The special function unit (MUFU) of sm_90, bit for bit. It judges nothing: the documented bounds do.
//
// Each function takes and gives the bits of an f32. All but tanh flush subnormal operands and results.
#pragma once

#include "reference/term.hpp"

namespace intrincheck::mufu {

Term rcp(const Term& a);
Term rsqrt(const Term& a);
Term sqrt(const Term& a);
/// Of an angle in turns.
Term sin(const Term& a);
Term cos(const Term& a);
Term lg2(const Term& a);
Term ex2(const Term& a);
Term tanh(const Term& a);

/// These take and give the upper word of an f64.
Term rcp_upper(const Term& a);
Term rsqrt_upper(const Term& a);

/// ex2 or tanh of an f16 or a bf16.
Term of_half(Term (*function)(const Term&), Format format, const Term& a);

}  // namespace intrincheck::mufu
