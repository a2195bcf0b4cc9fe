// What loads and runs kernels.
#pragma once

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

/// The kernels of one compiled unit. `position` is a program's place in the unit. Results are cut to their
/// storage width; whatever a kernel did not write holds a poison value.
class Module {
 public:
  Module() = default;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  virtual ~Module() = default;

  /// A column for each result word. The number of rows must be a multiple of 256.
  virtual Columns run(std::size_t position, const Program& program, const Rows& inputs) = 0;
  /// A column for each digest, with a row for each block. Structured inputs must be staged first.
  virtual Columns digest(std::size_t position, const Program& program, const SweepLayout& layout) = 0;
  /// The results of some blocks of a sweep.
  virtual Columns fetch(std::size_t position, const Program& program, const SweepLayout& layout,
                        Blocks blocks) = 0;
};

/// Any thread may call a device and its modules.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;
  /// Whether a kernel has left it unable to run any more. Ask only while nothing runs.
  virtual bool is_lost() const { return false; }
  /// Loads the cubin, or if it is empty the PTX. The module must not outlive the device.
  virtual std::unique_ptr<Module> load(const std::string& ptx, const std::string& cubin) = 0;
  /// Makes these the inputs of structured sweeps, until the next call. They must live that long.
  virtual void stage(const Columns& inputs) = 0;
};

/// Cuts each column to the storage width of its result word.
inline void keep_stored_bits(Columns& results, const Program& program) {
  const std::vector<Type> words = program.result_words();
  for (std::size_t w = 0; w < words.size(); ++w) {
    const Bits mask = low_mask(storage_bits(words[w]));
    for (Bits& bits : results.at(w)) bits &= mask;
  }
}

}  // namespace intrincheck
