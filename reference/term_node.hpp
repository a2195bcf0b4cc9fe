// What a Term points to. Private to reference/.
#pragma once

#include <boost/multiprecision/cpp_int.hpp>

#include "reference/term.hpp"

namespace intrincheck {

using BigInt =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

/// Bounds on a term's value over all inputs.
struct Range {
  BigInt low;
  BigInt high;
};

struct Term::Node {
  Opcode opcode;
  Mode mode;
  Terms arguments;
  Range range;
  /// The narrowest machine word in which this step is right.
  int word_bits;
};

/// The range of a step's result, and the word it needs, given the ranges of its arguments.
struct Analysis {
  Range range;
  int word_bits = 0;
};
Analysis analyse(Opcode opcode, const Mode& mode, const std::vector<const Range*>& arguments);

/// The word that tells apart every value in the range: no sign bit is needed where none is negative.
int pattern_bits(const Range& range);

/// The range of a field of this format.
Range range_of(Format field);

}  // namespace intrincheck
