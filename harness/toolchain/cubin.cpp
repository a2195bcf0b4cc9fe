#include "harness/toolchain/cubin.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include <elf.h>

namespace intrincheck {
namespace {

std::string_view part_of(std::string_view bytes, std::size_t offset,
                         std::size_t size = std::string_view::npos) {
  return offset < bytes.size() ? bytes.substr(offset, size) : std::string_view();
}

template <class T>
T read_at(std::string_view bytes, std::size_t offset) {
  T value{};
  if (const std::string_view part = part_of(bytes, offset, sizeof value); part.size() == sizeof value)
    std::memcpy(&value, part.data(), part.size());
  return value;
}

std::string_view string_at(std::string_view table, std::size_t offset) {
  const std::string_view rest = part_of(table, offset);
  return rest.substr(0, rest.find('\0'));
}

}  // namespace

Cubin::Cubin(std::string_view bytes) {
  const auto header = read_at<Elf64_Ehdr>(bytes, 0);
  constexpr int first_with_arch_in_second_byte = 8;
  arch_ = sm(static_cast<int>(
      (header.e_flags >> (header.e_ident[EI_ABIVERSION] >= first_with_arch_in_second_byte ? 8U : 0U)) &
      0xffU));
  const auto entry = [&](std::size_t number) {
    return read_at<Elf64_Shdr>(bytes, header.e_shoff + (number * sizeof(Elf64_Shdr)));
  };
  const std::string_view names = part_of(bytes, entry(header.e_shstrndx).sh_offset);
  for (std::size_t number = 0; number < header.e_shnum; ++number) {
    const Elf64_Shdr each = entry(number);
    sections_.push_back({string_at(names, each.sh_name),
                         each.sh_type == SHT_NOBITS ? "" : part_of(bytes, each.sh_offset, each.sh_size),
                         each.sh_size});
    by_name_.emplace(sections_.back().name, number);
  }
}

Cubin::Section Cubin::section(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? Section{} : sections_[found->second];
}

std::vector<InstructionWord> Cubin::code_of(std::string_view kernel) const {
  const std::string_view bytes = section(".text." + std::string(kernel)).bytes;
  std::vector<InstructionWord> code(bytes.size() / sizeof(InstructionWord));
  if (!code.empty()) std::memcpy(code.data(), bytes.data(), code.size() * sizeof(InstructionWord));
  return code;
}

Cubin::Symbol Cubin::symbol(std::size_t number) const {
  const auto entry = read_at<Elf64_Sym>(section(".symtab").bytes, number * sizeof(Elf64_Sym));
  return {string_at(section(".strtab").bytes, entry.st_name),
          entry.st_shndx < sections_.size() ? sections_[entry.st_shndx].name : "", entry.st_value};
}

std::vector<Cubin::Symbol> Cubin::symbols() const {
  std::vector<Symbol> all(section(".symtab").bytes.size() / sizeof(Elf64_Sym));
  for (std::size_t number = 0; number < all.size(); ++number) all[number] = symbol(number);
  return all;
}

std::vector<Cubin::Relocation> Cubin::relocations_of(std::string_view section) const {
  std::vector<Relocation> all;
  for (const bool has_addends : {false, true}) {
    const std::string_view table =
        this->section((has_addends ? ".rela" : ".rel") + std::string(section)).bytes;
    const std::size_t size = has_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    for (std::size_t at = 0; at + size <= table.size(); at += size) {
      const auto entry = read_at<Elf64_Rel>(table, at);
      all.push_back({entry.r_offset, static_cast<std::uint32_t>(entry.r_info), symbol(entry.r_info >> 32U),
                     has_addends ? read_at<std::uint64_t>(table, at + sizeof entry) : 0});
    }
  }
  return all;
}

// A record is a byte for its form, a byte for its attribute, and 16 bits that in one form give the length of
// what follows.
std::vector<std::vector<std::uint32_t>> Cubin::attributes(std::string_view section,
                                                          std::uint8_t attribute) const {
  constexpr std::uint8_t sized = 4;
  std::vector<std::vector<std::uint32_t>> records;
  for (std::string_view rest = this->section(section).bytes; !rest.empty();) {
    const std::size_t length = read_at<std::uint8_t>(rest, 0) == sized ? read_at<std::uint16_t>(rest, 2) : 0;
    if (read_at<std::uint8_t>(rest, 1) == attribute) {
      std::vector<std::uint32_t>& values = records.emplace_back();
      for (std::size_t at = 4; at <= length; at += 4) values.push_back(read_at<std::uint32_t>(rest, at));
    }
    rest = part_of(rest, 4 + length);
  }
  return records;
}

// A disassembler would cost a search on a GPU most of its speed.
bool branches_backward(const Cubin& cubin, std::string_view kernel) {
  constexpr std::uint64_t branch_opcode = 0x947;
  constexpr unsigned offset_sign = 81 - 64;
  return std::ranges::count_if(cubin.code_of(kernel), [](const InstructionWord& word) {
           return (word[0] & 0xfffU) == branch_opcode && ((word[1] >> offset_sign) & 1U) != 0;
         }) > 1;
}

}  // namespace intrincheck
