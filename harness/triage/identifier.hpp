// Tells which known issues are the cause of a failure.
#pragma once

#include <mutex>

#include "harness/execute/context.hpp"
#include "harness/execute/executor.hpp"

namespace intrincheck {

/// A kernel that went wrong.
struct Incident {
  Kernel kernel;
  Columns inputs;
  /// Empty unless the problem is a wrong result.
  Columns results;
  Problem problem;
  /// The kernel is one program of a larger one, which may be what made it fail.
  bool had_neighbours = false;
};

/// Serves one toolchain and target. Any thread may call it.
class Identifier {
 public:
  Identifier(Device& device, const Context& context, const BuildSettings& settings,
             const Toolchain& toolchain, Target target)
      : device_(device), context_(context), settings_(settings), toolchain_(toolchain), target_(target) {}

  Setting setting_for(Path path) const;
  /// Whether any entry's pattern matches, without which there is nothing to identify.
  bool may_know(const Kernel& kernel) const;
  /// For each, the issues that together account for all of it; or none.
  std::vector<IssueList> identify(std::span<const Incident> incidents);
  /// Whether an example of it goes wrong with this toolchain.
  bool shows(const KnownIssue& issue);

 private:
  class Probe;
  struct Hypothesis;

  bool can_compile(const Kernel& kernel) const;
  std::vector<IssueList> choices_for(const Incident& incident);
  void run(std::deque<Probe>& probes) const;

  Device& device_;
  const Context& context_;
  const BuildSettings& settings_;
  const Toolchain& toolchain_;
  Target target_;
  std::mutex mutex_;
  std::map<std::string, bool> shown_;
};

}  // namespace intrincheck
