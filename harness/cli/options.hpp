// The groups of options that several commands have.
#pragma once

#include "harness/setup/session.hpp"

namespace intrincheck::cli {

/// The process's exit status.
enum class Exit : std::uint8_t { ok = 0, failure = 1, error = 2 };

inline constexpr std::chrono::days longest_hunt{30};

/// Which kernels, for which targets. An empty list leaves the choice to the command.
struct Selection {
  std::vector<std::string> patterns;
  std::vector<Path> paths;
  std::vector<Target> targets;

  std::vector<Path> paths_or_all() const { return paths.empty() ? all_paths() : paths; }
  /// Those asked for, or else asm and builtin, and ir too if an llc was given.
  std::vector<Path> compiled_paths(const ToolOptions& tools) const;
  /// For a command that takes at most one. Throws UserError.
  std::optional<Arch> one_arch(std::string_view command) const;
  /// Those asked for, or else the device's own; a CPU device's is sm_90.
  std::vector<Target> targets_on(const DeviceInfo& device) const;

  /// For a command that has tiers: whether it includes their chains, and the kernels that it runs beside
  /// those.
  bool has_chains() const;
  std::vector<Kernel> kernels_beside_chains(std::span<const Path> on_paths) const;
};

/// Only those that some kernel, or the chains on some paths, need.
std::vector<Toolchain> toolchains_for(const Session& session, std::span<const Kernel> kernels,
                                      std::span<const Path> chain_paths = {});

struct ReportOptions {
  fs::path json;
  fs::path junit;
  fs::path html;
  bool strict = false;

  /// Prints the report, writes the files asked for, and gives the exit status.
  Exit publish(const Report& report) const;
};

/// Writes to standard output. Throws UserError if that fails.
void print(std::string_view text);

}  // namespace intrincheck::cli
