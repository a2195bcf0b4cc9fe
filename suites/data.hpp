// The data files of suites/, built into the program.
#pragma once

#include <string_view>

namespace intrincheck::suites {

std::string_view known_issues();
std::string_view ledger();

}  // namespace intrincheck::suites
