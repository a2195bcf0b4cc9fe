// Programs of several ops, or of one op in unusual surroundings. Each is a pure function of a seed and an
// index.
#pragma once

#include "harness/fuzz/op_sampler.hpp"

namespace intrincheck {

/// Two to four ops, with constants, shared operands, and perhaps a change of width between them.
Kernel random_chain(const OpSampler& sampler, Seed seed, std::uint64_t index);
/// An op as its own operand, with unary ops on the others. Machine code joins such ops, and folds the unary
/// ones in.
Kernel random_nest(const OpSampler& sampler, Seed seed, std::uint64_t index);
/// One or two ops in unusual surroundings.
Kernel random_context(const OpSampler& sampler, Seed seed, std::uint64_t index);

/// Each kind of op as each operand of each kind of op that it fits. The forms and the other operands are
/// drawn.
std::vector<Kernel> all_pairs(const OpSampler& sampler, Seed seed);
/// More draws of the pairs of kinds that stay in one 32-bit type, where optimisers have most of their rules.
/// The plainest forms meet on inputs, and drawn forms with each two patterns of constants.
std::vector<Kernel> all_word_pairs(const OpSampler& sampler, Seed seed);
/// Each multiply as each operand of each sum that it may be fused with.
std::vector<Kernel> all_contractions(const OpSampler& sampler, Seed seed);
/// Each op with an edge constant as each operand in turn, and as all of them.
std::vector<Kernel> all_with_constants(const OpSampler& sampler, Seed seed);
/// A form of each kind of op in each of the unusual surroundings that suit it.
std::vector<Kernel> all_contexts(const OpSampler& sampler, Seed seed);

}  // namespace intrincheck
