// The data files of suites/, built into the program.
#pragma once

#include <array>
#include <string_view>

namespace intrincheck::suites {

/// The text of each file in known-issues/.
std::array<std::string_view, 2> known_issues();
std::string_view ledger();

}  // namespace intrincheck::suites
