// The cases that a chain is tried on. They cost next to nothing, since each chain takes windows of shared
// pools.
#pragma once

#include "generators/random.hpp"
#include "harness/kernel/kernel.hpp"
#include "reference/formula.hpp"

namespace intrincheck {

/// An edge of a lane, most often one of the most telling.
Bits likely_edge(Random& random, Type lane);

/// A pure function of the program's text. If there is a hint, it is the first case.
Columns chain_inputs(const Kernel& kernel, std::size_t count, std::span<const Bits> hint);

/// A chain of constants has no columns, and still runs on `packed_cases` threads.
Rows chain_rows(const Columns& inputs);

}  // namespace intrincheck
