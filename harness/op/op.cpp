#include "harness/op/op.hpp"

#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::array<std::string_view, 3> path_names{"asm", "builtin", "ir"};

}  // namespace

std::string_view name_of(Path path) { return path_names.at(static_cast<std::size_t>(path)); }

std::vector<Path> all_paths() { return {Path::inline_asm, Path::builtin, Path::ir}; }

Path parse_path(std::string_view name) {
  for (const Path path : all_paths()) {
    if (name_of(path) == name) return path;
  }
  throw UserError(
      fmt::format("unknown path '{}'; the paths are {}", printable(name), fmt::join(path_names, ", ")));
}

}  // namespace intrincheck
