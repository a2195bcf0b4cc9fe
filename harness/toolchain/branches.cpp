#include "harness/toolchain/branches.hpp"

#include <array>
#include <cstdint>
#include <cstring>
#include <string>

#include <elf.h>

namespace intrincheck {
namespace {

std::string_view part_of(std::string_view bytes, std::size_t offset, std::size_t size) {
  return offset < bytes.size() ? bytes.substr(offset, size) : std::string_view();
}

/// Zeros where the bytes end too soon.
template <class T>
T read_at(std::string_view bytes, std::size_t offset) {
  T value{};
  if (const std::string_view part = part_of(bytes, offset, sizeof value); part.size() == sizeof value)
    std::memcpy(&value, part.data(), part.size());
  return value;
}

std::string_view section_named(std::string_view cubin, const std::string& name) {
  const auto header = read_at<Elf64_Ehdr>(cubin, 0);
  const auto section = [&](std::size_t number) {
    return read_at<Elf64_Shdr>(cubin, header.e_shoff + (number * sizeof(Elf64_Shdr)));
  };
  const std::size_t names = section(header.e_shstrndx).sh_offset;
  for (std::size_t number = 0; number < header.e_shnum; ++number) {
    const Elf64_Shdr each = section(number);
    if (part_of(cubin, names + each.sh_name, name.size() + 1) == name + '\0')
      return part_of(cubin, each.sh_offset, each.sh_size);
  }
  return {};
}

}  // namespace

bool branches_backward(std::string_view cubin, std::string_view kernel) {
  using Instruction = std::array<std::uint64_t, 2>;
  constexpr std::uint64_t branch_opcode = 0x947;
  constexpr unsigned offset_sign = 81 - 64;
  const std::string_view code = section_named(cubin, ".text." + std::string(kernel));
  int backward = 0;
  for (std::size_t offset = 0; offset < code.size(); offset += sizeof(Instruction)) {
    const auto [low, high] = read_at<Instruction>(code, offset);
    if ((low & 0xfffU) == branch_opcode && ((high >> offset_sign) & 1U) != 0) ++backward;
  }
  return backward > 1;
}

}  // namespace intrincheck
