// Runs one step of a formula over a batch of cases.
#pragma once

#include <cstddef>

#include "reference/steps/arithmetic.hpp"
#include "reference/steps/comparison.hpp"
#include "reference/steps/conversion.hpp"

namespace intrincheck::steps {

/// Calls `each` with the function of three arguments that the step computes.
template <class I, class Each>
void with_function(Opcode opcode, const Mode mode, Each each) {
  using A = const I&;
  switch (opcode) {
    case Opcode::input:
    case Opcode::index:
    case Opcode::constant: return;
    case Opcode::add: return each([](A a, A b, A) { return a + b; });
    case Opcode::subtract: return each([](A a, A b, A) { return a - b; });
    case Opcode::multiply: return each([](A a, A b, A) { return a * b; });
    case Opcode::divide:
      return each([=](A a, A b, A) { return long_division(a, mode.position, 0, b).value; });
    case Opcode::bit_and: return each([](A a, A b, A) { return a & b; });
    case Opcode::bit_or: return each([](A a, A b, A) { return a | b; });
    case Opcode::bit_xor: return each([](A a, A b, A) { return a ^ b; });
    case Opcode::shift_left: return each([](A a, A b, A) { return shift_left(a, b); });
    case Opcode::shift_right: return each([](A a, A b, A) { return shift_right(a, b); });
    case Opcode::extract: return each([=](A a, A, A) { return extract(a, mode.position, mode.to); });
    case Opcode::minimum: return each([](A a, A b, A) { return minimum(a, b); });
    case Opcode::maximum: return each([](A a, A b, A) { return maximum(a, b); });
    case Opcode::less: return each([](A a, A b, A) { return truth<I>(a < b); });
    case Opcode::equal: return each([](A a, A b, A) { return truth<I>(a == b); });
    case Opcode::select: return each([](A a, A b, A c) { return select(a != 0, b, c); });
    case Opcode::bit_length: return each([](A a, A, A) { return bit_length(a); });
    case Opcode::float_compare: return each([=](A a, A b, A) { return float_compare(mode, a, b); });
    case Opcode::float_add: return each([=](A a, A b, A) { return float_add(mode, a, b); });
    case Opcode::float_multiply: return each([=](A a, A b, A) { return float_multiply(mode, a, b); });
    case Opcode::float_fma: return each([=](A a, A b, A c) { return float_fma(mode, a, b, c); });
    case Opcode::float_divide: return each([=](A a, A b, A) { return float_divide(mode, a, b); });
    case Opcode::float_sqrt: return each([=](A a, A, A) { return float_sqrt(mode, a); });
    case Opcode::float_rsqrt: return each([=](A a, A, A) { return float_rsqrt(mode, a); });
    case Opcode::float_convert: return each([=](A a, A, A) { return float_convert(mode, a); });
    case Opcode::float_to_integral: return each([=](A a, A, A) { return float_to_integral(mode, a); });
    case Opcode::float_to_integer: return each([=](A a, A, A) { return float_to_integer(mode, a); });
    case Opcode::integer_to_float: return each([=](A a, A b, A) { return integer_to_float(mode, a, b); });
  }
}

}  // namespace intrincheck::steps
