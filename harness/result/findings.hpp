// Turns what a judge found into a result that people can read.
#pragma once

#include "harness/result/result.hpp"

namespace intrincheck {

/// A result with the program's names filled in, and no verdict yet.
Result blank_result(const Kernel& kernel);

/// What the reference says of one case, a list entry for each result.
struct Evaluation {
  std::vector<Shown> operands;
  /// What the documents allow.
  std::vector<Shown> allowed;
  /// What sm_90 gives where they leave a choice.
  std::vector<Shown> observed;
  /// The parts of each result word's outcome.
  std::vector<Bits> value, other, open;
};

/// By the multiprecision reference. `inputs` are words.
Evaluation evaluate_case(const Kernel& kernel, const std::vector<Bits>& inputs);
/// Values from their words, which may end early.
std::vector<Shown> shown_values(std::span<const Type> types, std::span<const Bits> words);
/// Several values as one, separated by spaces.
Shown joined(std::span<const Shown> values);
/// "a", "b" and so on; in a kernel of several programs, its number.
std::string name_of_operand(const Finding& finding, std::size_t operand);
/// "0x3c00 (1.0)"
std::string text_of(const Shown& value);

Finding finding_for(const Kernel& kernel, const Witness& witness);

/// Adds a tally to a result, and settles its verdict.
void record(Result& result, const Kernel& kernel, const IssueList& issues, const Tally& tally);

/// Records a failure that has no case. It is known if one of the issues has a part of its message.
void record_problem(Result& result, const Kernel& kernel, const IssueList& issues, const Problem& problem);
/// Makes each new finding of a result one of this issue.
void excuse(Result& result, const KnownIssue& issue);

/// A finding's machine code beside the unoptimised code, in at most `most_lines` lines and a heading.
std::string sass_text(const Finding& finding, std::string_view indent, std::size_t most_lines);

}  // namespace intrincheck
