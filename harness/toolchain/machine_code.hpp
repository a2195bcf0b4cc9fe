// What a disassembler makes of a cubin.
#pragma once

#include <map>

#include "harness/toolchain/build.hpp"

namespace intrincheck {

/// Empty if the disassembler cannot read the cubin.
std::string listing_of(const fs::path& disassembler, const std::string& cubin, const BuildSettings& settings);

/// The SASS opcodes of each kernel with their modifiers, each once, in the order of first use. Empty if the
/// disassembler cannot read the cubin, as happens when it is the older of the two.
std::map<std::string, std::vector<std::string>> machine_opcodes(const fs::path& disassembler,
                                                                const std::string& cubin,
                                                                const BuildSettings& settings);

}  // namespace intrincheck
