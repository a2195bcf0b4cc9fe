// From arguments to what the flows take, and from their results to output.
#pragma once

#include "harness/cli/arguments.hpp"
#include "harness/device/sass/evaluator.hpp"
#include "harness/flow/context.hpp"
#include "harness/flow/plan.hpp"

namespace intrincheck::cli {

/// The paths asked for, or else all.
std::vector<Path> named_paths(const Arguments& arguments);
/// The paths to compile: those asked for, or else asm and builtin, and ir too if an llc was given.
std::vector<Path> compiled_paths(const Arguments& arguments);
std::vector<Target> named_targets(const Arguments& arguments);
/// For commands that take at most one.
std::optional<Arch> named_arch(const Arguments& arguments);

/// Loads the known issues, and applies the settings.
void configure(Context& context, const Arguments& arguments);
void load_ledger(Context& context, const Arguments& arguments);

/// Whether a run includes its tier's chains.
bool wants_chains(const Arguments& arguments);
std::vector<Program> chosen_programs(const Arguments& arguments, std::span<const Path> paths);
/// Only those that some program needs.
std::vector<Toolchain> chosen_toolchains(const Arguments& arguments, std::span<const Program> programs,
                                         const Context& context);
std::unique_ptr<Device> chosen_device(const Arguments& arguments);
std::unique_ptr<Device> evaluator_for(const Arguments& arguments, ConfirmedForms confirmed);
std::unique_ptr<Device> device_named(std::string_view name, const Arguments& arguments);
/// The targets asked for, or else the device's own; a CPU device's is sm_90.
std::vector<Target> targets_for(const Arguments& arguments, const DeviceInfo& device);

Environment describe_environment(const Arguments& arguments, const std::deque<Toolchain>& toolchains = {});

/// Writes to standard output. Throws UserError if that fails.
void print(std::string_view text);
/// Prints the report, writes the files asked for, and gives the exit status.
Exit publish(const Report& report, const Arguments& arguments);
/// Adds the time and the known issues' summaries first.
Exit deliver(Report& report, const Arguments& arguments, const KnownIssues& known);

}  // namespace intrincheck::cli
