#include "harness/triage/identifier.hpp"

#include <algorithm>

#include "harness/execute/compilation.hpp"
#include "harness/fuzz/chain_inputs.hpp"
#include "harness/support/parallel.hpp"
#include "harness/toolchain/flags.hpp"
#include "harness/triage/cure.hpp"

namespace intrincheck {
namespace {

/// Those of the issues that some case falls under, if no wrong case is left.
IssueList accounting_for(const Incident& incident, const IssueList& issues) {
  const Tally tally = Judge(incident.kernel, issues, false)
                          .judge(chain_rows(incident.inputs), rows_of(incident.results), fastest_engine());
  IssueList used;
  for (std::size_t i = 0; i < issues.size() && tally.counts.mismatched == 0; ++i) {
    if (tally.issues[i].cases > 0) used.push_back(issues[i]);
  }
  return used;
}

}  // namespace

/// One run of a kernel, to see only whether it is right.
class Identifier::Probe final : public Test {
 public:
  Probe(const Identifier& identifier, const Kernel& kernel, Columns inputs)
      : kernel_(kernel.under(float_flags_of(identifier.toolchain_))),
        inputs_(std::move(inputs)),
        issues_(identifier.context_.known.for_results(kernel_, identifier.setting_for(kernel.path()))) {}

  const Kernel& kernel() const override { return kernel_; }
  std::optional<TestCases> cases() override { return TestCases{chain_rows(inputs_), issues_}; }
  void take(const Observation& observation, const LoadedKernel& /*loaded*/) override {
    const auto* const right = std::get_if<Right>(&observation);
    is_right = right != nullptr && right->tallies.front().counts.checked > 0;
    is_wrong = std::holds_alternative<Wrong>(observation);
    has_known_case = right != nullptr && right->tallies.front().counts.known > 0;
  }

  bool is_right = false;
  bool is_wrong = false;
  bool has_known_case = false;

 private:
  Kernel kernel_;
  Columns inputs_;
  IssueList issues_;
};

/// Issues that would account for an incident, if their cure is right.
struct Identifier::Hypothesis {
  std::size_t incident;
  IssueList issues;
  /// Null if none is needed.
  const Probe* cure = nullptr;
  const Probe* alone = nullptr;
};

Setting Identifier::setting_for(Path path) const {
  return setting_on(
      device_.info(),
      {.path = path, .target = target_.arch, .toolchain = &toolchain_, .flags = float_flags_of(toolchain_)});
}

bool Identifier::may_know(const Kernel& kernel) const {
  const Setting setting = setting_for(kernel.path());
  return std::ranges::any_of(context_.known.all(), [&](const KnownIssue& issue) {
    return !issue.patterns.empty() && issue.applies_in(setting) && issue.names(kernel);
  });
}

bool Identifier::can_compile(const Kernel& kernel) const {
  // A bundle's tools are not at hand.
  return !toolchain_.stages.front().path.empty() && kernel.targets().includes(target_) &&
         (toolchain_.compiles(kernel.path()) || (kernel.is_ptx() && toolchain_.assembler)) &&
         std::ranges::all_of(kernel.ops(), [&](const Op* op) { return toolchain_.has(*op); });
}

void Identifier::run(std::deque<Probe>& probes) const {
  constexpr std::size_t module_size = 32;
  std::map<std::tuple<Target, Path, bool>, std::vector<TestBatch>> groups;
  for (Probe& probe : probes) {
    const Kernel& kernel = probe.kernel();
    if (!can_compile(kernel)) continue;
    const Target target = kernel.targets().compiled_for(target_);
    std::vector<TestBatch>& group = groups[{target, kernel.path(), kernel.is_ptx()}];
    if (group.empty() || group.back().tests.size() == module_size)
      group.push_back(
          {{&toolchain_, target, false, kernel.is_ptx() ? Patience::brief : Patience::time_limit}});
    group.back().tests.push_back(&probe);
  }
  std::vector<TestBatch> batches;
  for (auto& [key, group] : groups) batches.append_range(group);
  Executor(device_, settings_, context_.evaluator.get()).run(batches);
}

bool Identifier::shows(const KnownIssue& issue) {
  std::unique_lock lock(mutex_);
  if (const auto found = shown_.find(issue.id); found != shown_.end()) return found->second;
  lock.unlock();
  std::deque<Probe> probes;
  for (const Kernel& example : issue.examples) {
    const auto faults = [&](const KnownIssue* other) { return other->names(example); };
    if (std::ranges::any_of(context_.known.of_faults(setting_for(example.path())), faults)) continue;
    const Columns inputs =
        chain_inputs(example, packed_cases,
                     &example == &issue.examples.front() ? issue.example_inputs : std::vector<Bits>());
    probes.emplace_back(*this, example, inputs);
    // As PTX it also reaches a ptxas that stands behind llc.
    if (example.path() == Path::inline_asm && example.can_pack() && !example.is_packed())
      probes.emplace_back(*this, Kernel::packed(std::array{&example}), inputs);
  }
  const auto any_is_wrong = [&] {
    return std::ranges::any_of(probes,
                               [](const Probe& each) { return each.is_wrong || each.has_known_case; });
  };
  // An unset register may hold the right value by luck, but not on the evaluator.
  if (issue.is_unstable && context_.evaluator && runs_cubin(setting_for(Path::inline_asm).execution))
    Identifier(*context_.evaluator, context_, settings_, toolchain_, target_).run(probes);
  if (!any_is_wrong()) run(probes);
  lock.lock();
  return shown_[issue.id] = any_is_wrong();
}

/// Each is tried in turn. A kernel may have two known defects.
std::vector<IssueList> Identifier::choices_for(const Incident& incident) {
  const Setting setting = setting_for(incident.kernel.path());
  std::vector<IssueList> choices;
  if (incident.problem.symptom != Symptom::wrong_result) {
    for (const KnownIssue* issue : context_.known.for_diagnostics(incident.kernel, setting)) {
      if (issue->has_message(incident.problem.message)) choices.push_back({issue});
    }
    return choices;
  }
  const IssueList exact = context_.known.for_results(incident.kernel, setting);
  const auto add = [&](const IssueList& more) {
    IssueList issues = exact;
    issues.append_range(more);
    if (IssueList used = issues.empty() ? issues : accounting_for(incident, issues); !used.empty()) {
      // The cure takes away all of them, even one whose cases an earlier one has claimed.
      std::ranges::copy_if(more, std::back_inserter(used),
                           [&](const KnownIssue* each) { return !std::ranges::contains(used, each); });
      choices.push_back(std::move(used));
    }
  };
  add({});
  if (!choices.empty()) return choices;
  IssueList shown = context_.known.needing_cure(incident.kernel, setting);
  std::erase_if(
      shown, [&](const KnownIssue* issue) { return !issue->has_example(incident.kernel) && !shows(*issue); });
  for (const KnownIssue* issue : shown) add({issue});
  if (shown.size() > 1) add(shown);
  return choices;
}

std::vector<IssueList> Identifier::identify(std::span<const Incident> incidents) {
  std::vector<std::vector<IssueList>> choices(incidents.size());
  parallel_for(incidents.size(), [&](std::size_t i) { choices[i] = choices_for(incidents[i]); });
  std::deque<Probe> probes;
  std::vector<Hypothesis> hypotheses;
  for (std::size_t i = 0; i < incidents.size(); ++i) {
    const Incident& incident = incidents[i];
    const Probe* alone = nullptr;
    for (IssueList& issues : choices[i]) {
      if (std::ranges::none_of(issues, &KnownIssue::needs_cure)) {
        hypotheses.push_back({i, std::move(issues)});
        break;
      }
      std::optional<Cure> cure = cure_of(incident.kernel, chain_rows(incident.inputs), issues);
      if (!cure) continue;
      // Without its neighbours a program may be right with no cure at all.
      if (incident.had_neighbours && alone == nullptr)
        alone = &probes.emplace_back(*this, incident.kernel, incident.inputs);
      hypotheses.push_back(
          {i, std::move(issues), &probes.emplace_back(*this, cure->kernel, std::move(cure->inputs)), alone});
    }
  }
  run(probes);
  std::vector<IssueList> found(incidents.size());
  for (Hypothesis& each : hypotheses) {
    if (found[each.incident].empty() && (each.cure == nullptr || each.cure->is_right) &&
        (each.alone == nullptr || each.alone->is_wrong))
      found[each.incident] = std::move(each.issues);
  }
  return found;
}

}  // namespace intrincheck
