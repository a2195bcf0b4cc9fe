// GPU architectures, compilers' targets, and which of them have an op.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace intrincheck {

/// A compute capability: 90 for sm_90.
enum class Arch : std::uint16_t {};

constexpr Arch sm(int number) { return static_cast<Arch>(number); }

/// The first architecture that the op tables describe.
inline constexpr Arch oldest_arch = sm(70);

/// The one architecture whose unspecified results the reference knows, from running it.
inline constexpr Arch observed_arch = sm(90);

/// The instructions that a target has. Each set includes those before it.
enum class Features : std::uint8_t {
  baseline,  ///< sm_100: those that every later architecture keeps.
  family,    ///< sm_100f: also those that later members of its family keep.
  specific,  ///< sm_100a: all that this one architecture has.
};

struct Target {
  Arch arch{};
  Features features = Features::baseline;

  std::string name() const;
  /// Whether a GPU can run its code, natively or through the driver's JIT.
  bool runs_on(Arch gpu) const;

  friend auto operator<=>(const Target&, const Target&) = default;
};

std::string name_of(Arch arch);

/// Reads "sm_90", "sm_90a" or "sm_100f" of any number.
std::optional<Target> target_named(std::string_view name);

/// A target as users choose it. A final "a" is implied, since ops that need it are always compiled with it.
/// Whether a compiler has the target is the compiler's to say. Throws UserError.
Target parse_target(std::string_view name);

inline Arch parse_arch(std::string_view name) { return parse_target(name).arch; }

/// One target for each set of ops. `compile` checks those that its tools have.
std::vector<Target> default_targets();

struct Targets {
  Arch first = oldest_arch;
  Arch last = sm(999);
  Features features = Features::baseline;

  bool includes(Arch arch) const { return first <= arch && arch <= last; }
  bool includes(Target chosen) const {
    return includes(chosen.arch) && features <= compiled_for(chosen).features;
  }
  /// The chosen target, or its "a" variant where the op needs more and no family was chosen.
  Target compiled_for(Target chosen) const {
    const bool needs_more = features != Features::baseline && chosen.features == Features::baseline;
    return needs_more ? Target{chosen.arch, Features::specific} : chosen;
  }
  /// "needs sm_80 or later"
  std::string requirement() const;
};

}  // namespace intrincheck
