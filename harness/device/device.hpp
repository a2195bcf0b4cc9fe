// What loads and runs kernels.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>

#include "harness/emit/sweep_layout.hpp"
#include "reference/formula.hpp"

namespace intrincheck {

struct DeviceInfo {
  std::string name;
  /// Empty for a device that is not hardware, which runs any target's PTX.
  std::optional<Arch> arch;
  std::string driver;
  /// The newest CUDA release that the driver supports, which is the release of its JIT.
  std::string cuda;
  /// The driver's number for it.
  std::optional<int> ordinal;

  bool is_hardware() const { return arch.has_value(); }
};

/// One kernel could not be loaded or did not finish.
class KernelFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The device has no way to run this kernel.
class CannotRun : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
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
  Feed feed = Feed::loads;
  /// A multiple of 256.
  std::size_t cases = 0;
  /// The input buffer or the constant table; or the parameters of one case after another.
  Column inputs;
  /// How many words each case writes. With parameters, they too lie one case after another.
  std::size_t outputs = 0;
};

/// The kernels of one compiled unit. `position` is a program's place in the unit. Results are cut to their
/// storage width; whatever a kernel did not write holds a poison value.
class Module {
 public:
  Module() = default;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  virtual ~Module() = default;

  /// The output buffer.
  virtual Column launch(const Launch& launch) = 0;
  /// A column for each result word, and for a located program one more. The number of rows must be a multiple
  /// of 256.
  virtual Columns run(std::size_t position, const Program& program, const Rows& inputs);
  /// A column for each digest, with a row for each block. Structured inputs must be staged first.
  virtual Columns digest(std::size_t position, const Program& program, const SweepLayout& layout) = 0;
  /// Hands the results of some blocks of a sweep to `use`, which may run at the same time as other calls.
  virtual void fetch(std::size_t position, const Program& program, const SweepLayout& layout, Blocks blocks,
                     const std::function<void(const Fetched&)>& use) = 0;
};

/// Any thread may call a device and its modules.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;
  /// Whether a kernel has left it unable to run any more.
  virtual bool is_lost() const { return false; }
  /// Loads the cubin, or if it is empty the PTX. The module must not outlive the device.
  virtual std::unique_ptr<Module> load(const std::string& ptx, const std::string& cubin) = 0;
  /// Makes these the inputs of structured sweeps, until the next call. They must live that long.
  virtual void stage(const Columns& inputs) = 0;
};

/// What `Launch::inputs` holds for these cases.
Column input_buffer(const Program& program, const Rows& rows);
/// Result columns from an output buffer, from its column `first` on.
Columns results_in(std::span<const Bits> buffer, const Program& program, std::size_t cases,
                   std::size_t first = 0);

}  // namespace intrincheck
