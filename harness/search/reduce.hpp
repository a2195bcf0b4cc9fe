// Takes from failing programs whatever they fail without.
#pragma once

#include <cstdio>
#include <functional>

#include "harness/search/screen.hpp"
#include "harness/search/vocabulary.hpp"

namespace intrincheck {

struct Failure {
  /// Its hint is a wrong case, if it ran.
  Candidate candidate;
  Trial::State state = Trial::State::wrong;
  /// How many chains came down to it.
  std::uint64_t count = 1;
  /// In a tier, a hash of each of them.
  std::vector<std::uint32_t> origins;
};

/// What reduction makes smaller, the weightiest first: calls, unusual surroundings, operands that are
/// constant or shared, and the length of the ops' names.
using ProgramSize = std::array<std::size_t, 4>;
ProgramSize size_of(const Program& program);

/// Each call alone, and each with one call below it. Most defects need no more, so these are tried first.
std::vector<Candidate> pieces_of(const Candidate& candidate, const Vocabulary& vocabulary);
/// Every program that is one step smaller, each with the inputs that keep the values of the hint's case.
std::vector<Candidate> smaller_than(const Candidate& candidate, const Vocabulary& vocabulary);

/// Reduces each program of a kernel in turn, for as long as `still_fails` holds of them all.
void simplify_each(std::vector<Candidate>& members, const Vocabulary& vocabulary,
                   const std::function<bool(std::span<const Candidate>)>& still_fails);

/// Reduces them all together, a step a round, until no step fails in the same way. Those with one outline
/// become one.
std::vector<Failure> reduce(std::vector<Failure> failures, const Screen& screen, const Vocabulary& vocabulary,
                            std::FILE* progress);

}  // namespace intrincheck
