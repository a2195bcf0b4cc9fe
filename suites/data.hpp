// The data files of suites/, built into the program.
#pragma once

#include <array>
#include <string_view>

namespace intrincheck::suites {

/// The text of each file in known-issues/.
std::array<std::string_view, 3> known_issues();
/// The reference's own digests, and those of results that a GPU gave and the host checked.
std::array<std::string_view, 2> ledgers();

/// The forms of instruction on which a GPU has agreed with the evaluator of machine code.
std::string_view confirmed_forms();

}  // namespace intrincheck::suites
