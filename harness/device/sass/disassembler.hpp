// Has nvdisasm turn instruction words into text.
#pragma once

#include <span>

#include "harness/toolchain/cubin.hpp"
#include "harness/toolchain/tool.hpp"

namespace intrincheck::sass {

struct Disassembled {
  /// Empty for a word that is no instruction.
  std::string text;
  /// Where nvdisasm took it to stand.
  std::uint64_t address = 0;
};

/// One entry for each word. Throws UserError if nvdisasm fails for any cause but an illegal word.
std::vector<Disassembled> disassemble(const Tool& nvdisasm, Arch arch,
                                      std::span<const InstructionWord> words);

}  // namespace intrincheck::sass
