// What loads and runs kernels.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <stdexcept>

#include "harness/device/execution.hpp"
#include "harness/emit/sweep_layout.hpp"
#include "harness/support/error.hpp"
#include "harness/toolchain/build.hpp"
#include "reference/formula.hpp"

namespace intrincheck {

struct Capabilities {
  bool runs_ptx = false;
  bool runs_machine_code = false;
  bool runs_sweeps = false;
  bool runs_tensor_cores = false;
  /// Loading many modules before the first launch is faster than loading each in its turn.
  bool loads_together = false;
};

inline constexpr Capabilities gpu_capabilities{true, true, true, true};

struct DeviceInfo {
  std::string name;
  Capabilities can;
  /// That of a GPU. A device without one is no hardware, and runs code for any target.
  std::optional<Arch> arch;
  std::string driver;
  /// The newest CUDA release that the driver supports, which is the release of its JIT.
  std::string cuda;
  /// The driver's number for it.
  std::optional<int> ordinal;
  /// For the evaluator of machine code: its disassembler, and the GPUs that it has been compared with.
  std::string decoder;
  std::vector<Arch> confirmed_on;

  /// How it would run a module for this architecture, which may have no cubin.
  Execution execution(Arch target, bool has_cubin) const;
  /// Why it cannot run code for a target. Empty if it can.
  std::string obstacle(Target target) const;
  std::string obstacle(const Op& op, Target target) const;
};

/// One kernel did not finish.
class KernelFault : public std::runtime_error {
 public:
  explicit KernelFault(const std::string& message, bool is_hang = false)
      : std::runtime_error(message), is_hang_(is_hang) {}
  bool is_hang() const { return is_hang_; }

 private:
  bool is_hang_;
};

/// The driver did not take a module, or crashed or hung on it.
class LoadFailure : public std::runtime_error {
 public:
  explicit LoadFailure(const BuildError& error)
      : std::runtime_error(error.message), kind_(error.kind), signal_(error.signal) {}
  BuildError error() const { return {ToolKind::driver_jit, kind_, what(), signal_}; }

 private:
  BuildError::Kind kind_;
  int signal_;
};

/// The device has no way to run this kernel.
class CannotRun : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The disassembler at hand cannot read a module.
class UnreadableCode : public UserError {
 public:
  using UserError::UserError;
};

/// A run of a sweep's blocks.
struct Blocks {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

struct Fetched {
  /// For each digest, the 32-bit piece of every case's results that goes into it.
  std::vector<std::span<const std::uint32_t>> pieces;
  /// As `Module::digest` gives them, from the launch that stored the pieces.
  Columns digests;
};

/// The buffers of a kernel that computes one case a thread.
struct Launch {
  std::size_t position = 0;
  InputMode mode = InputMode::loads;
  /// A multiple of 256.
  std::size_t cases = 0;
  /// The input buffer or the constant table. With parameters, each case is a launch of one thread, and its
  /// words lie together.
  Column inputs;
  /// How many words each case writes. With parameters, they too lie one case after another.
  std::size_t outputs = 0;
  /// Which words of a case are parameters.
  std::vector<std::size_t> parameters;
};

/// What a kernel computes from registers or memory that nothing has set.
struct UnsetResults {
  /// For each word of the output buffer, bits that were seen to depend on them.
  Column bits;
  std::vector<std::string> sources;
};

/// The kernels of one compiled unit. `position` is a program's place in the unit. Results are cut to their
/// storage width; whatever a kernel did not write holds a poison value.
class Module {
 public:
  Module() = default;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  virtual ~Module() = default;

  /// Throws LoadFailure now, if a launch would.
  virtual void prepare() {}
  /// The output buffer.
  virtual Column launch(const Launch& launch) = 0;
  /// Nothing if the outputs do not depend on any, or if the device cannot tell.
  virtual std::optional<UnsetResults> unset_results(const Launch& /*launch*/) { return std::nullopt; }

  /// Where the device evaluates machine code: the instructions that compute what a kernel stores.
  virtual std::vector<std::string> listing(std::size_t /*position*/) { return {}; }
  /// The forms of instruction that its launches have evaluated, and that no GPU has confirmed.
  virtual std::set<std::string> unconfirmed_forms(std::size_t /*position*/) { return {}; }

  /// A column for each result word, and for a located program one more. The number of rows must be a multiple
  /// of 256.
  virtual Columns run(std::size_t position, const Kernel& kernel, const Rows& inputs);
  /// A column for each digest, with a row for each block. Structured inputs must be staged first. This and
  /// `fetch` throw CannotRun on a device that runs no sweeps.
  virtual Columns digest(std::size_t position, const Kernel& kernel, const SweepLayout& layout);
  /// Hands the results of some blocks of a sweep to `use`, which may run at the same time as other calls.
  virtual void fetch(std::size_t position, const Kernel& kernel, const SweepLayout& layout, Blocks blocks,
                     const std::function<void(const Fetched&)>& use);
};

/// Any thread may call a device and its modules.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;
  /// Whether kernels have left it unable to run any more.
  virtual bool is_lost() const { return false; }
  /// Loads the cubin, or if it is empty the PTX. The module must not outlive the device.
  virtual std::unique_ptr<Module> load(const std::string& ptx, const std::string& cubin) = 0;
  /// Makes these the inputs of structured sweeps, until the next call. They must live that long.
  virtual void stage(const Columns& /*inputs*/) {}
};

/// The launch of a program's kernel on these cases.
Launch launch_of(std::size_t position, const Kernel& kernel, const Rows& inputs);

/// What `Launch::inputs` holds for these cases.
Column input_buffer(const Kernel& kernel, const Rows& rows);
/// Loads a toolchain's output for a target, in the form that the device runs.
std::unique_ptr<Module> load_for(Device& device, Arch target, const std::string& ptx,
                                 const std::string& cubin);

}  // namespace intrincheck
