// Holds the evaluator of machine code to a GPU.
#pragma once

#include <mutex>

#include "harness/device/device.hpp"

namespace intrincheck {

struct Agreement {
  /// The first word that differs in one launch.
  struct Difference {
    /// Empty for a kernel of several programs.
    std::string program;
    std::vector<Bits> inputs;
    std::size_t output = 0;
    Bits on_gpu = 0;
    Bits evaluated = 0;
    std::vector<std::string> sass;
  };

  std::uint64_t launches = 0;
  std::uint64_t words = 0;
  /// Each counts launches. One that faults on the evaluator is kept from the GPU.
  std::uint64_t differing = 0;
  std::uint64_t with_unset_values = 0;
  std::uint64_t faulting = 0;
  std::uint64_t not_evaluated = 0;
  /// Why the first of those was not.
  std::string obstacle;
  /// Those of the first launches that differ.
  std::vector<Difference> differences;
  /// The forms of instruction that the evaluator executed and had no confirmation of.
  std::set<std::string> forms;
};

/// Runs each launch on both devices, and gives the GPU's results.
class Gate final : public Device {
 public:
  Gate(Device& gpu, Device& evaluator);

  const DeviceInfo& info() const override { return info_; }
  bool is_lost() const override { return gpu_.is_lost(); }
  std::unique_ptr<Module> load(const std::string& ptx, const std::string& cubin) override;

  /// No launch may be under way.
  const Agreement& agreement() const { return agreement_; }

 private:
  class ComparedModule;

  Device& gpu_;
  Device& evaluator_;
  DeviceInfo info_;
  std::mutex mutex_;
  Agreement agreement_;
};

}  // namespace intrincheck
