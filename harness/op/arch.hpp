// SM architectures, and which of them have an op.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace intrincheck {

/// A compute capability: 90 for sm_90.
enum class Arch : std::uint16_t {};

constexpr Arch sm(int number) { return static_cast<Arch>(number); }

/// The one architecture whose unspecified results the reference knows, from running it.
inline constexpr Arch observed_arch = sm(90);

std::string name_of(Arch arch);
/// Reads "sm_90". A final "a" is accepted and implied: ops that need it are always compiled with it.
Arch parse_arch(std::string_view name);
/// The architectures that `compile` checks by default.
std::vector<Arch> default_archs();

struct Targets {
  Arch first = sm(75);
  Arch last = sm(999);
  /// Needs the "a" variant of the target, whose code runs on that architecture only.
  bool specific = false;

  bool includes(Arch arch) const { return first <= arch && arch <= last; }
  /// "needs sm_80 or later"
  std::string requirement() const;
};

}  // namespace intrincheck
