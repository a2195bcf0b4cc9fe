// From a user's choices to what the stages take. The command line and the ctest tests both start here.
#pragma once

#include "harness/execute/context.hpp"
#include "harness/result/result.hpp"
#include "harness/toolchain/options.hpp"

namespace intrincheck {

struct DeviceChoice {
  enum class Kind : std::uint8_t { gpu, all_gpus, sass, model };

  Kind kind = Kind::gpu;
  int ordinal = 0;

  /// Throws UserError.
  static DeviceChoice parse(std::string_view name);
  std::string name() const;
  bool is_hardware() const { return kind == Kind::gpu || kind == Kind::all_gpus; }
  friend bool operator==(const DeviceChoice&, const DeviceChoice&) = default;
};

struct Settings {
  Tier tier = Tier::quick;
  Seed seed{1};
  DeviceChoice device;
  ToolOptions tools;
  std::chrono::seconds time_limit = BuildSettings{}.time_limit;
  /// These add to the shipped ones.
  std::vector<fs::path> known_issues;
  std::vector<fs::path> confirmed_forms;
};

/// Everything here throws UserError for a bad choice or a bad environment.
class Session {
 public:
  /// Loads the known issues. Without `compiles` it leaves the cache alone.
  explicit Session(Settings settings, bool compiles = true);

  Context& context() { return context_; }
  const Settings& settings() const { return settings_; }
  /// The shipped one, unless a file is named. What is missing is worked out, and with `keeps` is cached.
  void load_ledger(const fs::path& file = {}, bool keeps = true);
  std::vector<Toolchain> toolchains(std::span<const Path> paths) const;
  /// Has the machine code checked as well, where there is an nvdisasm.
  void use_disassembler();

  /// For a GPU it also gives the context an evaluator, where there is an nvdisasm.
  std::unique_ptr<Device> open_device(DeviceChoice choice);
  std::unique_ptr<Device> open_device() { return open_device(settings_.device); }
  /// The sass device, with no form taken as confirmed.
  std::unique_ptr<Device> open_unconfirmed_evaluator() const;

  /// A report without results.
  Report begin_report(std::string_view command, std::span<const Toolchain> toolchains = {}) const;
  /// Adds the time, and what the results refer to.
  void complete(Report& report, std::span<const Toolchain> toolchains = {}) const;

 private:
  Tool evaluators_nvdisasm() const;

  Settings settings_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Context context_;
};

}  // namespace intrincheck
