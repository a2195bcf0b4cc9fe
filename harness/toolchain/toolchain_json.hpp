// A toolchain as reports and bundles store it: its tools' kinds, releases and flags, without their paths.
#pragma once

#include "harness/support/json.hpp"
#include "harness/toolchain/toolchain.hpp"

namespace intrincheck {

Json json_of(const Toolchain& toolchain);
/// Both throw UserError for a tool of no known kind.
Toolchain toolchain_from(const Json& stages);
ToolKind tool_kind_from(const Json& name);

}  // namespace intrincheck
