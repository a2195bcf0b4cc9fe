// A GPU that outlasts its kernels' faults.
#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "harness/device/device.hpp"
#include "harness/support/coprocess.hpp"

namespace intrincheck {

/// Passes everything to a device. Once a kernel has left that unusable, launches go to a helper process,
/// which is replaced after each further fault. It runs no sweeps.
class Relay final : public Device {
 public:
  Relay(Device& device, std::chrono::seconds kernel_limit) : device_(device), kernel_limit_(kernel_limit) {}

  const DeviceInfo& info() const override { return device_.info(); }
  bool is_lost() const override { return device_.is_lost() && (!info().ordinal || has_given_up_); }
  std::unique_ptr<Module> load(const std::string& ptx, const std::string& cubin) override;
  void stage(const Columns& inputs) override { device_.stage(inputs); }

 private:
  class RelayedModule;

  Column launch(std::uint64_t module, const std::string& ptx, const std::string& cubin, const Launch& launch);
  Column ask(std::uint64_t module, const std::string& ptx, const std::string& cubin, const Launch& launch);
  void unload(std::uint64_t module);

  Device& device_;
  std::chrono::seconds kernel_limit_;
  std::atomic<std::uint64_t> module_count_ = 0;
  std::atomic<bool> has_given_up_ = false;
  std::mutex mutex_;
  std::optional<Coprocess> helper_;
  /// The helper's modules, and those of them that it is yet to be told to unload.
  std::set<std::uint64_t> loaded_;
  Column unloads_;
};

}  // namespace intrincheck
