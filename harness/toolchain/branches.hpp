// Loops in a kernel's machine code, read straight from the cubin.
//
// ptxas can make an endless loop of straight-line PTX, and nothing stops a kernel but the end of its process.
// A disassembler would cost the search most of its speed. The encoding is undocumented: it is what nvdisasm
// shows from sm_75 to sm_120.
#pragma once

#include <string_view>

namespace intrincheck {

/// Apart from the branch to itself that closes every kernel.
bool branches_backward(std::string_view cubin, std::string_view kernel);

}  // namespace intrincheck
