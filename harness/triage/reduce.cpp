#include "harness/triage/reduce.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "harness/kernel/text.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/progress.hpp"

namespace intrincheck {
namespace {

std::string key_of(const Candidate& candidate) {
  return candidate.focus ? fmt::format("{} {}", candidate.kernel.text(), *candidate.focus)
                         : candidate.kernel.text();
}

/// Any refusal of a program counts, since a smaller one may be refused by another tool or in other words.
bool is_same_kind(const Failure& a, const Failure& b) {
  const bool are_refusals = is_compile_error(a.problem.symptom) && is_compile_error(b.problem.symptom);
  return a.problem.symptom == b.problem.symptom || (are_refusals && !a.candidate.kernel.is_packed());
}

std::string_view known_id(const Failure& failure) {
  return failure.known == nullptr ? std::string_view() : failure.known->id;
}

/// Whether a kernel has only ops and constants that another has.
bool is_part_of(const Kernel& part, const Kernel& whole) {
  const auto constants_of = [](const Kernel& kernel) {
    std::set<std::vector<Bits>> all;
    for (std::size_t p = 0; p < kernel.program_count(); ++p)
      kernel.program(p).for_each_operand([&](const Operand& each) {
        if (each.is_constant()) all.insert(each.words);
      });
    return all;
  };
  return std::ranges::includes(constants_of(whole), constants_of(part)) &&
         std::ranges::all_of(part.ops(),
                             [ops = whole.ops()](const Op* op) { return std::ranges::contains(ops, op); });
}

/// Whether a failure is a known one with some ops in between. If the pattern matched it all along,
/// then the test of cause has said no.
bool hides_known(const Failure& failure, const Failure& smaller) {
  return failure.known == nullptr && smaller.known != nullptr &&
         !smaller.known->names(failure.candidate.kernel) &&
         is_part_of(smaller.candidate.kernel, failure.candidate.kernel);
}

bool has_same_cause(const Failure& a, const Failure& b) { return known_id(a) == known_id(b); }

/// The trials of all rounds. A step that was right on other inputs is tried again with each new hint.
class Memo {
 public:
  explicit Memo(const Tester& test) : test_(test) {}

  const Failure* first_failing(std::span<const Candidate> steps, const Failure& like,
                               bool (*is_alike)(const Failure&, const Failure&) = has_same_cause) const {
    for (const Candidate& step : steps) {
      const auto found = failed_.find(key_of(step));
      if (found != failed_.end() && is_same_kind(found->second, like) && is_alike(like, found->second))
        return &found->second;
    }
    return nullptr;
  }

  void try_all(std::span<const std::span<const Candidate>> steps) {
    std::vector<Candidate> fresh;
    for (const std::span<const Candidate> each : steps) {
      std::ranges::copy_if(each, std::back_inserter(fresh), [&](const Candidate& step) {
        const std::string key = key_of(step);
        return !failed_.contains(key) && ++tries_[key] <= try_limit;
      });
    }
    for (std::optional<Failure>& failure : test_(fresh)) {
      if (failure) failed_.try_emplace(key_of(failure->candidate), std::move(*failure));
    }
  }

 private:
  static constexpr int try_limit = 2;

  const Tester& test_;
  std::map<std::string, Failure> failed_;
  std::map<std::string, int> tries_;
};

/// A failure on its way down.
struct Task {
  Failure failure;
  /// The pieces are tried first, and then the small steps.
  bool tries_pieces = true;
  /// Those that are left to try. Empty at the start of a size.
  std::vector<Candidate> steps;

  /// Each step that hangs the compiler costs its time limit, so those go one by one, and only the large ones.
  bool is_costly() const {
    return failure.candidate.kernel.is_packed() && failure.problem.symptom == Symptom::compiler_hang;
  }

  std::span<const Candidate> next_steps(const Memo& memo, const OpSampler& sampler) {
    if (steps.empty())
      steps = tries_pieces ? pieces_of(failure.candidate) : smaller_than(failure.candidate, sampler);
    // A step that is known to fail spares trying the others.
    if (const Failure* const known = memo.first_failing(steps, failure)) steps = {known->candidate};
    return std::span(steps).first(is_costly() ? std::min<std::size_t>(steps.size(), 1) : steps.size());
  }

  /// Returns false once nothing is left to try.
  bool advance(const Memo& memo, std::size_t tried) {
    const Failure* smaller = memo.first_failing(std::span(steps).first(tried), failure);
    if (smaller == nullptr && !tries_pieces)
      smaller = memo.first_failing(std::span(steps).first(tried), failure, hides_known);
    steps.erase(steps.begin(),
                smaller != nullptr ? steps.end() : steps.begin() + static_cast<std::ptrdiff_t>(tried));
    if (smaller != nullptr) {
      std::tie(failure.candidate, failure.problem, failure.pack, failure.known) =
          std::tie(smaller->candidate, smaller->problem, smaller->pack, smaller->known);
      tries_pieces = tries_pieces && failure.candidate.kernel.is_packed();
      return true;
    }
    return !steps.empty() || (std::exchange(tries_pieces, false) && !is_costly());
  }
};

void add_to(std::map<std::string, Task>& tasks, const std::string& key, Task task) {
  const auto found = tasks.find(key);
  if (found == tasks.end()) {
    tasks.emplace(key, std::move(task));
    return;
  }
  if (task.failure.known != nullptr &&
      size_of(task.failure.candidate.kernel) < size_of(found->second.failure.candidate.kernel))
    std::swap(task, found->second);
  found->second.failure.count += task.failure.count;
  std::ranges::copy(task.failure.origins, std::back_inserter(found->second.failure.origins));
}

}  // namespace

std::string merge_key(const Failure& failure) {
  return failure.known == nullptr ? outline_of(failure.candidate.kernel.text())
                                  : fmt::format("{} {}", failure.known->id, name_of(failure.problem.symptom));
}

std::vector<Failure> reduce(std::vector<Failure> failures, const Tester& test, const OpSampler& sampler,
                            std::FILE* progress) {
  Memo memo(test);
  std::vector<Task> tasks;
  // Of those with one known cause, the smallest stands for all.
  std::map<std::string, Task> known;
  for (Failure& failure : std::exchange(failures, {})) {
    if (const std::string key = merge_key(failure); failure.known != nullptr)
      add_to(known, key, {std::move(failure)});
    else
      tasks.push_back({std::move(failure)});
  }
  for (auto& [key, task] : known) tasks.push_back(std::move(task));
  Progress shown(progress, "reducing", tasks.size());
  std::map<std::string, Task> finished;
  while (!tasks.empty()) {
    std::vector<std::span<const Candidate>> steps(tasks.size());
    parallel_for(tasks.size(), [&](std::size_t t) { steps[t] = tasks[t].next_steps(memo, sampler); });
    memo.try_all(steps);

    std::map<std::string, Task> next;
    for (std::size_t t = 0; t < tasks.size(); ++t) {
      const bool goes_on = tasks[t].advance(memo, steps[t].size());
      const std::string key = merge_key(tasks[t].failure);
      add_to(goes_on && !finished.contains(key) ? next : finished, key, std::move(tasks[t]));
    }
    shown.advance(tasks.size() - next.size());
    tasks.clear();
    for (auto& [key, task] : next) tasks.push_back(std::move(task));
  }
  for (auto& [key, task] : finished) failures.push_back(std::move(task.failure));
  return failures;
}

}  // namespace intrincheck
