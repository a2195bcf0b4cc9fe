// What a call amounts to, however it is spelled. Each answer comes from trying its meaning on a few values.
#pragma once

#include "harness/kernel/program.hpp"

namespace intrincheck {

/// Whether its first two operands may change places.
bool is_commutative(const Op& op);

/// The lowest word of a value that depends on no input.
std::optional<Bits> constant_value(const Program& program, const Operand& value);

enum class Unary : std::uint8_t { copy, negation };

/// The one operand that is not constant, if the call's result is just that function of it.
std::optional<std::uint32_t> operand_of_unary(const Program& program, std::size_t call, Unary function);

}  // namespace intrincheck
