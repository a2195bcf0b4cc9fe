// Programs with branches, loops and memory, for property tests.
#pragma once

#include <string>
#include <vector>

#include "generators/random.hpp"

namespace intrincheck::test {

/// The text of a program on values of 32 bits. `binary` are ops of two such values, and `comparison` is one
/// that gives a condition.
std::string random_program(Random random, const std::vector<std::string>& binary,
                           const std::string& comparison);

}  // namespace intrincheck::test
