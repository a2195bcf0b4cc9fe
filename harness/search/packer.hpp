// Assembles programs many to a kernel, and keeps what goes wrong only when several share one.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "harness/judge/accuracy.hpp"
#include "harness/search/vocabulary.hpp"
#include "harness/toolchain/build.hpp"
#include "harness/toolchain/toolchain.hpp"

namespace intrincheck {

/// Programs that are each right alone, and that the assembler fails on together.
struct Crowd {
  std::vector<Program> members;
  std::string symptom;
  /// How many kernels showed the symptom.
  std::uint64_t count = 1;
  /// For a wrong result: the inputs and the results of each member in turn.
  std::optional<Witness> witness;
  bool is_right_unoptimised = false;
};

/// Any thread may call it.
class Packer {
 public:
  /// `assembler` is ptxas alone, the driver's JIT with its release, or NVRTC.
  Packer(Toolchain assembler, Target target, BuildSettings settings);

  /// Once the optimiser is known to hang, it gives up early on a small module, unless it is patient.
  Build assemble(std::span<const Program* const> programs, bool optimises = true,
                 bool is_patient = false) const;
  static bool hung(const Build& built);
  /// For each kernel of this build, why it cannot be launched; empty if it can.
  static std::vector<std::string> symptoms_of(const Build& built, std::size_t kernels);

  /// Takes the programs of a kernel with a symptom. The first crowd of each symptom is cut down to the
  /// members that it needs, and the others are counted.
  void note(std::span<const Program* const> programs, const std::string& symptom);
  /// Takes a crowd that faulted on the device, which is too slow to cut down.
  void keep(const Crowd& crowd);
  /// Also reduces each member, where trying that is quick.
  std::vector<Crowd> take_crowds(const Vocabulary& vocabulary);

 private:
  bool shows(const std::vector<Program>& members, const std::string& symptom, bool is_patient = false) const;

  Toolchain assembler_;
  Target target_;
  BuildSettings settings_;
  std::atomic<bool> hangs_ = false;
  std::mutex mutex_;
  std::map<std::string, Crowd> crowds_;
};

}  // namespace intrincheck
