// The `verify` command: judges results that were recorded elsewhere.
#pragma once

#include "harness/execute/context.hpp"
#include "harness/result/result.hpp"

namespace intrincheck {

inline constexpr std::size_t vector_file_limit = 2048 * mebibyte;

/// Judges lines of "op operand... -> result...". Names are looked up on the paths in order. With an
/// architecture, its observations and known issues apply. Throws UserError for a line that cannot be read,
/// naming it.
std::vector<Result> verify(std::string_view text, std::string_view origin, const Context& context,
                           std::span<const Path> paths, std::optional<Arch> arch);

/// The line for one case, without its line end.
std::string vector_line(const Kernel& kernel, const Rows& inputs, const Columns& results, std::size_t row);

}  // namespace intrincheck
