// The cases of any shape: those of `Cases`, with the hard ones of functions and dot products among them.
#pragma once

#include "generators/cases.hpp"

namespace intrincheck {

/// The spec that `Cases` takes for a shape.
InputSpec without_aim(InputSpec spec);
/// Replaces most of the random cases among these rows. Changes nothing for the other shapes.
void aim(const InputSpec& spec, Seed seed, Columns& columns, std::size_t first, std::size_t count);
/// Bytes that differ between builds in which `aim` might differ for this spec.
std::string aim_fingerprint(const InputSpec& spec);

/// `count` cases, of which at most `edge_budget` are combinations of edges.
Columns shaped_cases(const InputSpec& spec, Seed seed, std::size_t count, std::size_t edge_budget);

}  // namespace intrincheck
