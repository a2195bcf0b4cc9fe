// Integer arithmetic on one lane (PTX ISA 9.7.1 and 9.7.2). Operands are values, not bit patterns.
#pragma once

#include "reference/outcome.hpp"

namespace intrincheck {

/// The condition that two integers compare in one of these ways.
Term integer_compare(Relation relation, const Term& a, const Term& b);

/// a / b, rounded toward zero. Unspecified for b = 0.
Outcome integer_divide(const Term& a, const Term& b);
/// a % b with the sign of a, as in C. Unspecified for b = 0.
Outcome truncated_remainder(const Term& a, const Term& b);
/// PTX's rem, which may also follow a division that rounds down.
Outcome machine_remainder(const Term& a, const Term& b);

/// What compilers make of a 64-bit division by zero in C++: they divide in 32 bits if both operands fit.
Outcome with_narrow_bypass(const Outcome& outcome, const Term& a, const Term& b);

/// c plus the products of the lanes of a with those of b from `first_of_b` on.
Term dot_product(Type type_a, const Term& a, Type type_b, const Term& b, int first_of_b, const Term& c);

/// A sum or difference of unsigned words as two results: the word, and the carry or borrow out of it.
Outcomes with_carry(const Term& total, int width);

}  // namespace intrincheck
