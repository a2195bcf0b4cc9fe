// Reports for CI systems and for browsers.
#pragma once

#include "harness/result/result.hpp"

namespace intrincheck {

/// A test suite for each family. With `strict`, a known issue is a failure.
std::string to_junit(const Report& report, bool strict);

/// One page that needs no other file.
std::string to_html(const Report& report, bool strict, const Catalog& catalog);

}  // namespace intrincheck
