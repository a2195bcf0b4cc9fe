// The branches in a kernel's machine code, read straight from the cubin.
//
// ptxas can make an endless loop of straight-line PTX, and nothing stops a kernel but the end of its process.
// A disassembler would cost the search most of its speed. The encoding is undocumented: it is what nvdisasm
// shows from sm_75 to sm_120, and a kernel whose closing branch does not decode is taken to have none.
#pragma once

#include <string_view>

namespace intrincheck {

struct Branches {
  bool forward = false;
  /// Apart from the branch to itself that closes every kernel.
  bool backward = false;
};

Branches branches_of(std::string_view cubin, std::string_view kernel);

}  // namespace intrincheck
