// Tries many programs quickly, and says only which of them go wrong.
#pragma once

#include "harness/device/device.hpp"
#include "harness/judge/judge.hpp"
#include "harness/search/packer.hpp"
#include "harness/toolchain/compiler.hpp"

namespace intrincheck {

struct Candidate;
/// The programs of one kernel.
using Company = std::shared_ptr<const std::vector<Candidate>>;

struct Candidate {
  Program program;
  /// Inputs that are likely to go wrong, or nothing.
  std::vector<Bits> hint;
  /// The kernel in which it went wrong, if it shared one.
  Company company;
};

std::vector<Program> programs_in(std::span<const Candidate> candidates);

struct Trial {
  enum class State : std::uint8_t { unjudged, not_run, right, wrong, rejected, faulted };

  State state = State::unjudged;
  Counts counts;
  /// The inputs of a wrong case.
  std::vector<Bits> witness;
  Company company;
  /// Why the device could not run it.
  std::string obstacle;
  /// Of its kernel, if it is the first there.
  std::set<std::string> unconfirmed_forms;

  bool failed() const { return state > State::right; }
};

class Screen {
 public:
  Screen(Device& device, const Toolchain& toolchain, Target target, BuildSettings settings);

  /// Whether the program can share a kernel with others.
  bool packs(const Program& program) const;
  /// How many programs like this one make a module of a good size.
  std::size_t batch_size(const Program& program) const;

  /// A trial for each, on all cores. One batch stays whole, since its caller is one of many threads.
  std::vector<Trial> try_all(std::span<const Candidate> candidates, bool is_one_batch = false) const;
  std::vector<Crowd> take_crowds(const Vocabulary& vocabulary) const;
  /// The least of its company that a program goes wrong in, each reduced. Nothing if it no longer does.
  std::optional<Crowd> isolate(const Candidate& failed) const;

 private:
  struct Entry {
    const Candidate* candidate;
    Trial* trial;
  };

  /// Each compiles and loads, and returns what launches and judges.
  std::function<void()> load_alone(std::vector<Entry> entries) const;
  std::function<void()> load_packed(std::span<const Entry> entries) const;
  /// Finds which programs of a kernel made it fault.
  void share_blame(std::span<const Entry> members, const std::string& fault) const;
  /// A case in which one member is wrong, for all of them.
  std::optional<Witness> wrong_among(std::span<const Candidate> members, std::size_t one,
                                     bool optimises) const;

  void try_alone(Module& module, std::size_t position, const Entry& entry) const;
  static void try_pack(Module& module, std::size_t position, std::span<const Entry> entries);

  Device& device_;
  const Toolchain& toolchain_;
  Target target_;
  FloatFlags flags_;
  BuildSettings settings_;
  /// Null for a device that runs no machine code.
  std::unique_ptr<Packer> packer_;
};

}  // namespace intrincheck
