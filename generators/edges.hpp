// The values at which one lane's behaviour changes.
#pragma once

#include <vector>

#include "reference/format.hpp"

namespace intrincheck {

/// The most telling first, so that any prefix is a fair sample. `target` is what the lane is converted to, if
/// anything.
std::vector<Bits> edges_of(Type lane, Format target = {});

}  // namespace intrincheck
