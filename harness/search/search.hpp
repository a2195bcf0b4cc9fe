// The search for miscompiled programs: the tiers' fixed part of it, and `hunt`.
#pragma once

#include "harness/device/device.hpp"
#include "harness/execute/context.hpp"
#include "harness/execute/plan.hpp"

namespace intrincheck {

struct SearchScope {
  /// What chains may be made of.
  std::vector<const Op*> ops;
  std::vector<Target> targets;
  std::vector<Toolchain> toolchains;
  /// How long to draw chains from the context's seed. Without it, the tier's fixed selection is tried.
  std::optional<std::chrono::seconds> duration;
  /// The part of that selection to try.
  Shard shard;
  /// A hunt ends early once it has judged this many chains with a toolchain.
  std::uint64_t most_chains = UINT64_MAX;
  /// Without this, the chains that fail are only counted.
  bool reduces = true;
};

/// A result for the chains of each path, target and toolchain, and one for each defect and toolchain.
std::vector<Result> search(const SearchScope& scope, Device& device, Context& context);

}  // namespace intrincheck
