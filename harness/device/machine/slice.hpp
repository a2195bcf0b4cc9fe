#pragma once

#include "harness/device/machine/code.hpp"

namespace intrincheck::machine {

/// For each instruction, whether it helps to compute a value that the kernel stores, as against an address.
/// Where the kernel branches, all do.
std::vector<bool> slice_of_stores(std::span<const Instruction* const> code);

}  // namespace intrincheck::machine
