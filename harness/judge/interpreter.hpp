// What a program computes, as terms of its inputs. Both arms of an if and every trip of a loop are worked
// out.
#pragma once

#include "harness/kernel/kernel.hpp"

namespace intrincheck {

/// All that the documents allow for each result. Open values pass from op to op as far as they can be
/// followed. In C++ and LLVM IR, using an undefined value leaves every result open.
Outcomes outcomes_of(const Program& program, const Terms& inputs);
/// The same for the results of each program in turn, cut into words.
Outcomes word_outcomes_of(const Kernel& kernel, const Terms& inputs);
/// Cuts the outcomes of a kernel's results into one for each word.
Outcomes in_words(const Kernel& kernel, const Outcomes& outcomes);

Term all_equal(const Terms& a, const Terms& b);

/// Gives the results of a call from exact operands. `runs` is the condition that the call is reached.
using CallRule = std::function<Outcomes(const Op& op, const Terms& operands, const Term& runs)>;

/// One run of a program, in which each call takes the first choice of the one before.
struct Trace {
  Outcomes outputs;
  /// For each instruction; in a loop, those of the last trip.
  std::vector<Terms> results;

  Term value_of(const Operand& operand, const Terms& inputs) const;
};

/// Without a rule, each call gives what its op means.
Trace trace_of(const Program& program, const Terms& inputs, const CallRule& rule = {});

}  // namespace intrincheck
