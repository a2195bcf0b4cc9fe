// Instruction selection: did the compiler choose what the op's table says?
#pragma once

#include "harness/op/op.hpp"
#include "harness/ptx/syntax.hpp"

namespace intrincheck {

enum class Lowering : std::uint8_t { native, emulated, library };

std::string_view name_of(Lowering lowering);

struct SelectionCheck {
  Lowering lowering = Lowering::library;
  /// What the kernel computes with, each once, leaving out loads, stores and moves.
  std::vector<std::string> instructions;
  /// Empty if all is as the table says.
  std::string problem;
};

/// Checks the kernel of a plain program.
SelectionCheck check_selection(const Op& op, Arch arch, const ptx::Function& kernel);

}  // namespace intrincheck
