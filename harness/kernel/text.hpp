// Kernels as text. docs/programs.md gives the grammar.
#pragma once

#include "harness/kernel/kernel.hpp"
#include "harness/op/catalog.hpp"

namespace intrincheck {

/// Stands between the programs of a packed kernel, and after the program of one that has no other.
inline constexpr std::string_view program_separator = "+++";

/// "max.s32(a,neg.s32(0x5))"
std::string text_of(const Program& program);
/// For a message: one value, with what it is computed from left out.
std::string text_of(const Program& program, const Operand& value);
/// An op's id, "load.local.b32", "if" or "loop".
std::string name_of(const Instruction& instruction);
/// A kernel's text with its constants left out.
std::string outline_of(std::string text);

/// Looks ops up on the paths in order, and checks no types. Throws UserError.
Program parse_program(std::string_view text, const Catalog& catalog, std::span<const Path> paths);
/// The kernel that a name stands for: an op, or programs with their surroundings. The number of operands
/// picks between ops that are spelled alike. Throws UserError.
Kernel kernel_named(std::string_view name, const Catalog& catalog, std::span<const Path> paths,
                    std::optional<std::size_t> operands = std::nullopt);
/// Whether a pattern is a kernel's text, and not a name or a glob.
bool is_kernel_text(std::string_view pattern);

/// The first value of a list of words, the lowest first, as "0x..." with `digits` at least.
std::string hex_of(std::span<const Bits> words, int digits = 1);
/// Reads hexadecimal digits after "0x" into as many words as they need.
std::optional<std::vector<Bits>> parse_hex(std::string_view text);

}  // namespace intrincheck
