// Reads the ELF files that ptxas writes. What NVIDIA adds to ELF is undocumented: this follows what nvdisasm
// shows of it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "harness/op/arch.hpp"

namespace intrincheck {

/// One instruction, low half first.
using InstructionWord = std::array<std::uint64_t, 2>;

/// It points into the bytes, and reads whatever they lack as zeros or as empty.
class Cubin {
 public:
  struct Section {
    std::string_view name;
    /// Empty for one that only reserves memory.
    std::string_view bytes;
    std::size_t size = 0;
  };

  struct Symbol {
    std::string_view name;
    std::string_view section;
    std::uint64_t offset = 0;
  };

  struct Relocation {
    std::uint64_t offset = 0;
    std::uint32_t type = 0;
    Symbol symbol;
    std::uint64_t addend = 0;
  };

  explicit Cubin(std::string_view bytes);

  Arch arch() const { return arch_; }
  const std::vector<Section>& sections() const { return sections_; }
  /// An empty one if there is none of this name.
  Section section(std::string_view name) const;
  std::vector<InstructionWord> code_of(std::string_view kernel) const;
  std::vector<Symbol> symbols() const;
  std::vector<Relocation> relocations_of(std::string_view section) const;
  /// The 32-bit values of each record with this attribute, in a section such as .nv.info.
  std::vector<std::vector<std::uint32_t>> attributes(std::string_view section, std::uint8_t attribute) const;

 private:
  Symbol symbol(std::size_t number) const;

  Arch arch_{};
  std::vector<Section> sections_;
  std::map<std::string_view, std::size_t> by_name_;
};

/// Whether a kernel has a loop, apart from the branch to itself that closes every kernel.
///
/// ptxas can make an endless loop of straight-line PTX, and nothing stops a kernel but the end of its
/// process.
bool branches_backward(const Cubin& cubin, std::string_view kernel);

}  // namespace intrincheck
