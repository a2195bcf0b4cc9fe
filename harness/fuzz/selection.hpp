#pragma once

#include "harness/fuzz/op_sampler.hpp"
#include "harness/kernel/kernel.hpp"

namespace intrincheck {

/// The chains of a tier. They are the same in every run, so that the known issues can name all that they
/// find.
std::vector<Kernel> tier_chains(const OpSampler& sampler, bool is_full);

}  // namespace intrincheck
