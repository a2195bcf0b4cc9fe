// What the words of a spelling mean, where several families use them.
#pragma once

#include "harness/op/table.hpp"
#include "reference/ops/bits.hpp"
#include "reference/ops/convert.hpp"

namespace intrincheck::suites {

inline constexpr Type predicate = scalar(pred);
inline constexpr Type word = scalar({Kind::untyped, 32});

/// The relation that a comparison's name stands for: "lt", "hs", "geu", "nan".
Relation relation_named(std::string_view name);
using Boolean = Term (*)(const Term&, const Term&);
/// The .and, .or or .xor of a form, or null.
Boolean boolean_of(const Form& form);
Excess excess_of(const Form& form);
FloatMode float_mode(const Form& form, Format format);
Conversion conversion_of(const Form& form, Format to, Format from);

/// `count` operands of one type.
std::vector<Type> times(std::size_t count, Type type);

/// add, sub, mul, fma, mad, div, rcp, sqrt, neg, abs, min or max of this type, with the form's modifiers.
/// Operands of a `narrow` format, all but the last, are widened first.
Draft float_arithmetic(const Form& form, Type type, Format narrow = {});

/// For a twin of min or max: C lets either of two zeros win.
void with_either_zero(Draft& op, const Form& form);

/// a * b + c, fused or not.
Draft contraction(Type type);

/// A conversion of each lane.
Draft conversion(const Conversion& mode, Type result, Type operand);

/// Calls a builtin with its operands cast to these C types, and with more arguments after them.
std::string call_with(const Form& form, std::initializer_list<std::string_view> casts,
                      std::string_view more = "");

/// The cudaRoundMode for a form's rounding.
std::string_view cuda_rounding(const Form& form);

}  // namespace intrincheck::suites
