#include "harness/op/op.hpp"

#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::array<std::string_view, 3> path_names{"asm", "builtin", "ir"};

Outcome preferring(Type type, const Outcome& outcome, const Term& preferred) {
  if (is_exact(outcome).is(1)) return outcome;
  const Term value = select(allows(type, outcome, preferred), preferred, outcome.value);
  return {value, select(value == outcome.other, outcome.value, outcome.other), outcome.open};
}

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

Outcome cut(const Outcome& outcome, int position, int width) {
  const auto part = [=](const Term& bits) { return width <= 128 ? field(bits, position, width) : bits; };
  Outcome result = transform(outcome, part);
  result.open = part(outcome.open);
  return result;
}

Outcomes Op::outcomes(const Terms& exact_operands) const {
  Outcomes all = meaning(exact_operands);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Type type = results.at(i);
    all[i] = cut(all[i], 0, type.width);
    if (buggy_semantics && type.width <= 64) {
      const Term buggy = field(buggy_semantics(exact_operands).at(i).value, 0, type.width);
      all[i] = cut(preferring(type, all[i], buggy), 0, type.width);
    }
  }
  return all;
}

}  // namespace intrincheck
