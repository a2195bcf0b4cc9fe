#include "harness/op/arch.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {

std::string name_of(Arch arch) { return fmt::format("sm_{}", static_cast<int>(arch)); }

std::string Target::name() const {
  constexpr std::array suffixes{"", "f", "a"};
  return name_of(arch) + suffixes.at(static_cast<std::size_t>(features));
}

bool Target::runs_on(Arch gpu) const {
  const auto major_of = [](Arch each) { return static_cast<int>(each) / 10; };
  if (features == Features::specific) return gpu == arch;
  return gpu >= arch && (features == Features::baseline || major_of(gpu) == major_of(arch));
}

std::optional<Target> target_named(std::string_view name) {
  if (!name.starts_with("sm_")) return std::nullopt;
  Target target;
  if (name.ends_with('a')) target.features = Features::specific;
  if (name.ends_with('f')) target.features = Features::family;
  if (target.features != Features::baseline) name.remove_suffix(1);
  const auto number = parse_number<std::uint16_t>(name.substr(3));
  if (!number || sm(*number) > Targets{}.last) return std::nullopt;
  target.arch = sm(*number);
  return target;
}

Target parse_target(std::string_view name) {
  const std::optional<Target> target = target_named(name);
  if (!target || target->arch < oldest_arch ||
      (target->features == Features::family && target->arch < sm(100))) {
    throw UserError(fmt::format("unknown architecture '{}'; give one from {} on, such as sm_90 or sm_120f",
                                printable(name), name_of(oldest_arch)));
  }
  return target->features == Features::family ? *target : Target{target->arch};
}

std::vector<Target> default_targets() {
  return {{sm(70)}, {sm(75)}, {sm(80)}, {sm(86)}, {sm(89)}, {sm(90)}, {sm(100)}, {sm(107)}, {sm(120)}};
}

std::string Targets::requirement() const {
  const std::string_view suffix = features == Features::baseline ? "" : "a";
  if (last == Targets{}.last) return fmt::format("needs {}{} or later", name_of(first), suffix);
  if (last == first) return fmt::format("needs {}{}", name_of(first), suffix);
  return fmt::format("needs {0}{2} to {1}{2}", name_of(first), name_of(last), suffix);
}

}  // namespace intrincheck
