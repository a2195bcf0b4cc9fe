// What came of trying a kernel.
#pragma once

#include <variant>

#include "harness/device/device.hpp"
#include "harness/judge/verified_cases.hpp"
#include "harness/result/result.hpp"

namespace intrincheck {

struct Judged {
  /// One, or one for each program where that was asked for.
  std::vector<Tally> tallies;
  Columns results;
  std::set<std::string> unconfirmed_forms;
};

/// No case is wrong, except as a known issue says.
struct Right : Judged {};
struct Wrong : Judged {};

struct Fault {
  /// A fault, a hang or an endless loop.
  Symptom symptom = Symptom::fault;
  std::string message;
};

struct NotRun {
  std::string reason;
};

/// A BuildError says whether its tool rejected the kernel, crashed or hung.
using Observation = std::variant<Right, Wrong, BuildError, Fault, NotRun>;

/// Null unless the kernel ran to its end.
const Judged* judged_in(const Observation& observation);
/// Nothing if it is right or was not run.
std::optional<Problem> problem_in(const Observation& observation);
Stage stage_of(ToolKind tool);

/// The cases to launch a kernel on, and how to judge them.
struct TestCases {
  Rows inputs;
  IssueList issues;
  bool notes_drift = false;
  /// Without it, the fastest engine judges, and multiprecision confirms only the witnesses.
  VerifiedCases* verified = nullptr;
  /// Each program of a packed kernel gets a tally of its own.
  bool by_program = false;
};

/// Launches and judges.
Observation observe(Module& module, std::size_t position, const Kernel& kernel, const TestCases& cases);
/// Does something else on a device. Returns what stopped it, if anything did.
std::optional<Observation> mishap_in(const std::function<void()>& action);

}  // namespace intrincheck
