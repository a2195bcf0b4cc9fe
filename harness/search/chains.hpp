// Programs of several ops, or of one op in unusual surroundings. Each is a pure function of a seed and an
// index.
#pragma once

#include "harness/search/vocabulary.hpp"

namespace intrincheck {

/// Two to four ops, with constants, shared operands, and perhaps a change of width between them.
Program random_chain(const Vocabulary& vocabulary, Seed seed, std::uint64_t index);
/// An op as its own operand, with unary ops on the others. Machine code joins such ops, and folds the unary
/// ones in.
Program random_nest(const Vocabulary& vocabulary, Seed seed, std::uint64_t index);
/// One or two ops in unusual surroundings.
Program random_context(const Vocabulary& vocabulary, Seed seed, std::uint64_t index);

/// Each kind of op as each operand of each kind of op that it fits. The forms and the other operands are
/// drawn.
std::vector<Program> all_pairs(const Vocabulary& vocabulary, Seed seed);
/// More draws of the pairs of kinds that stay in one 32-bit type, where optimisers have most of their rules.
/// The plainest forms meet on inputs, and drawn forms with each two patterns of constants.
std::vector<Program> all_word_pairs(const Vocabulary& vocabulary, Seed seed);
/// Each op with an edge constant as each operand in turn, and as all of them.
std::vector<Program> all_with_constants(const Vocabulary& vocabulary, Seed seed);
/// A form of each kind of op in each of the unusual surroundings that suit it.
std::vector<Program> all_contexts(const Vocabulary& vocabulary, Seed seed);

}  // namespace intrincheck
