#include "harness/op/arch.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {

std::string name_of(Arch arch) { return fmt::format("sm_{}", static_cast<int>(arch)); }

Arch parse_arch(std::string_view name) {
  constexpr std::array known{75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};
  const std::string_view plain = name.ends_with('a') ? name.substr(0, name.size() - 1) : name;
  for (const int number : known) {
    if (name_of(sm(number)) == plain) return sm(number);
  }
  throw UserError(fmt::format("unknown architecture '{}'; the known ones are sm_{}", printable(name),
                              fmt::join(known, ", sm_")));
}

std::vector<Arch> default_archs() { return {sm(75), sm(80), sm(86), sm(89), sm(90), sm(100), sm(120)}; }

std::string Targets::requirement() const {
  const std::string_view suffix = specific ? "a" : "";
  if (last == Targets{}.last) return fmt::format("needs {}{} or later", name_of(first), suffix);
  if (last == first) return fmt::format("needs {}{}", name_of(first), suffix);
  return fmt::format("needs {0}{2} to {1}{2}", name_of(first), name_of(last), suffix);
}

}  // namespace intrincheck
