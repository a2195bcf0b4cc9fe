#pragma once

#include "harness/execute/executor.hpp"

namespace intrincheck {

/// A wrong case in which no input can become 0 or 1, or lose a bit, and still be wrong.
Witness simplest_case(Witness witness, const LoadedKernel& loaded, const Kernel& kernel,
                      const IssueList& issues);

}  // namespace intrincheck
