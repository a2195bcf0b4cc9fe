// Tries many kernels quickly, and says only which of them go wrong. Inline PTX goes 16 programs to a kernel.
#pragma once

#include <atomic>
#include <mutex>

#include "harness/execute/executor.hpp"
#include "harness/triage/identifier.hpp"
#include "harness/triage/reduce.hpp"

namespace intrincheck {

struct Trial {
  std::optional<Failure> failure;
  Counts counts;
  /// Why the device could not run it, if it could not.
  std::string obstacle;
  /// Of its kernel, if it is the first there.
  std::set<std::string> unconfirmed_forms;
  /// Its failure, until that has been identified.
  std::optional<Incident> incident;
};

/// Any thread may call it.
class Screen {
 public:
  Screen(Device& device, const Toolchain& toolchain, Target target, const Context& context,
         BuildSettings settings);

  /// How many kernels like this one make a module of a good size.
  std::size_t batch_size(const Kernel& kernel) const;
  /// A trial for each, on all cores. One batch stays whole, since its caller is one of many threads.
  std::vector<Trial> try_all(std::span<const Candidate> candidates, bool is_one_batch = false);
  Tester tester();

  Identifier& identifier() { return identifier_; }

  /// The packed kernels that did not compile or run although each of their programs does alone: one for each
  /// message, reduced where that is quick.
  std::vector<Failure> take_failed_packs(const OpSampler& sampler);

 private:
  class CandidateTest;

  bool packs(const Kernel& kernel) const;
  void run(std::deque<CandidateTest>& tests, std::size_t candidate_count, bool is_one_batch,
           Patience patience);
  std::optional<Failure> try_patiently(const Candidate& candidate);
  void identify(std::span<Trial> trials);
  void note_failed_pack(Failure failure);

  Device& device_;
  const Toolchain& toolchain_;
  Target target_;
  FloatFlags flags_;
  BuildSettings settings_;
  Identifier identifier_;
  std::atomic<bool> assembler_hangs_ = false;
  std::mutex mutex_;
  std::map<std::string, Failure> failed_packs_;
};

}  // namespace intrincheck
