#include "harness/search/search.hpp"

#include <algorithm>
#include <atomic>
#include <set>

#include <fmt/format.h>

#include "harness/fuzz/chain_inputs.hpp"
#include "harness/fuzz/chains.hpp"
#include "harness/fuzz/selection.hpp"
#include "harness/result/findings.hpp"
#include "harness/search/defects.hpp"
#include "harness/search/screen.hpp"
#include "harness/support/hash.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/progress.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

using Clock = std::chrono::steady_clock;

/// The chains of one path, target and toolchain.
class PathSearch {
 public:
  PathSearch(Screen& screen, std::vector<const Op*> all, std::vector<const Op*> usable,
             const Toolchain& toolchain, IssueList faulting, Result blank, bool reduces)
      : screen_(screen),
        all_(std::move(all)),
        sampler_(std::move(usable)),
        toolchain_(toolchain),
        faulting_(std::move(faulting)),
        result_(std::move(blank)),
        reduces_(reduces) {}

  Path path() const { return result_.path; }

  void try_tier(Tier tier, Shard shard, std::FILE* stream) {
    std::vector<Kernel> kernels = tier_chains(all_, tier == Tier::full);
    std::size_t position = 0;
    std::erase_if(kernels, [&](const Kernel&) { return position++ % shard.count != shard.number - 1; });
    std::erase_if(kernels, [&](const Kernel& kernel) {
      return std::ranges::any_of(kernel.ops(), [&](const Op* op) { return !toolchain_.has(*op); });
    });
    const std::set<const Op*> usable(sampler_.ops().begin(), sampler_.ops().end());
    result_.chains.left_out = std::erase_if(kernels, [&](const Kernel& kernel) {
      return std::ranges::any_of(kernel.ops(), [&](const Op* op) { return !usable.contains(op); });
    });

    constexpr std::size_t at_once = 32768;
    Progress progress(stream, fmt::format("{} chains", name_of(path())), kernels.size());
    for (auto next = kernels.begin(); next != kernels.end();) {
      std::vector<Candidate> candidates;
      for (; next != kernels.end() && candidates.size() < at_once; ++next)
        candidates.push_back({std::move(*next), {}});
      try_all(candidates, false);
      progress.advance(candidates.size());
    }
  }

  /// Tries the chains of some modules. Any thread may call it.
  void try_batch(Seed seed, bool in_context, std::size_t modules) {
    const auto draw = in_context ? random_context : random_chain;
    const std::size_t size = modules * screen_.batch_size(draw(sampler_, seed, 0));
    const std::uint64_t first = drawn_.at(in_context ? 1 : 0).fetch_add(size);
    std::vector<Candidate> candidates;
    candidates.reserve(size);
    for (std::uint64_t index = first; index < first + size; ++index)
      candidates.push_back({(!in_context && index % 6 == 0 ? random_nest : draw)(sampler_, seed, index), {}});
    std::erase_if(candidates, [&](const Candidate& each) {
      return std::ranges::any_of(faulting_,
                                 [&](const KnownIssue* issue) { return issue->names(each.kernel); });
    });
    try_all(candidates, true);
  }

  std::uint64_t chains() {
    const std::scoped_lock lock(mutex_);
    return right_ + failed_;
  }

  /// Reducing from time to time keeps the memory of a long hunt small.
  bool has_backlog() {
    const std::scoped_lock lock(mutex_);
    return fresh_.size() >= 8192;
  }

  void reduce_failures(std::FILE* progress) {
    std::ranges::sort(fresh_, {}, [](const Failure& failure) { return failure.candidate.kernel.text(); });
    std::ranges::move(reduce(std::exchange(fresh_, {}), screen_.tester(), sampler_, progress),
                      std::back_inserter(reduced_));
  }

  /// Only inline PTX is packed.
  std::vector<Failure> take_failed_packs() {
    return path() == Path::inline_asm ? screen_.take_failed_packs(sampler_) : std::vector<Failure>();
  }
  std::vector<Failure> take_failures() { return std::move(reduced_); }

  Result result() const {
    Result result = result_;
    result.verdict = result.counts.checked > 0 ? Verdict::pass : Verdict::not_run;
    result.chains.count = right_ + failed_;
    result.chains.failed = failed_;
    result.note = counted(result.chains.count, "chain");
    if (failed_ > 0)
      result.note += fmt::format(", of which {} failed and are reported reduced", with_commas(failed_));
    result.is_output_unjudged = result.chains.not_run > 0;
    if (result.is_output_unjudged)
      result.note += fmt::format("; {} could not run: {}", with_commas(result.chains.not_run), obstacle_);
    return result;
  }

 private:
  void try_all(const std::vector<Candidate>& candidates, bool is_one_batch) {
    std::vector<Trial> trials = screen_.try_all(candidates, is_one_batch);
    const std::scoped_lock lock(mutex_);
    for (Trial& trial : trials) {
      if (std::optional<Failure>& failure = trial.failure) {
        ++failed_;
        if (!reduces_) continue;
        if (!is_one_batch)
          failure->origins = {static_cast<std::uint32_t>(hash64(failure->candidate.kernel.text()) +
                                                         static_cast<int>(failure->problem.symptom))};
        fresh_.push_back(std::move(*failure));
      } else if (!trial.obstacle.empty()) {
        ++result_.chains.not_run;
        if (obstacle_.empty()) obstacle_ = trial.obstacle;
      } else {
        right_ += trial.counts.checked > 0 ? 1 : 0;
        result_.counts += trial.counts;
        result_.code.unconfirmed_forms.merge(trial.unconfirmed_forms);
      }
    }
  }

  Screen& screen_;
  /// The tiers draw from all ops, so that their chains depend on neither the tools nor the known issues.
  OpSampler all_;
  OpSampler sampler_;
  const Toolchain& toolchain_;
  /// A hunt leaves out their programs: each fault costs a context, and is logged against the GPU.
  IssueList faulting_;
  Result result_;
  bool reduces_;
  std::array<std::atomic<std::uint64_t>, 2> drawn_{};
  std::mutex mutex_;
  std::uint64_t right_ = 0;
  std::uint64_t failed_ = 0;
  std::string obstacle_;
  std::vector<Failure> fresh_;
  std::vector<Failure> reduced_;
};

std::vector<const Op*> chainable_ops(const SearchScope& scope, Path path, Target target,
                                     const DeviceInfo& device) {
  std::vector<const Op*> ops;
  std::ranges::copy_if(scope.ops, std::back_inserter(ops), [&](const Op* op) {
    return op->path == path && can_chain(*op) && op->targets.includes(target) &&
           device.obstacle(*op, target).empty();
  });
  return ops;
}

/// An op that does not compile would only show that again, and an entry of format 1 cannot follow its op into
/// a chain.
std::vector<const Op*> usable_ops(std::vector<const Op*> ops, const Setting& setting,
                                  const KnownIssues& known) {
  std::erase_if(ops, [&](const Op* op) {
    const Kernel alone = plain_kernel(*op).under(setting.flags);
    return !setting.toolchain->has(*op) ||
           std::ranges::any_of(known.for_results(alone, setting),
                               [](const KnownIssue* each) { return each->patterns.empty(); }) ||
           std::ranges::any_of(known.for_diagnostics(alone, setting),
                               [&](const KnownIssue* each) { return each->is_expected_in(setting); });
  });
  return ops;
}

/// A round of one path's reduction seldom fills the cores.
void reduce_all(std::deque<PathSearch>& searches, std::FILE* progress) {
  parallel_for(searches.size(),
               [&](std::size_t s) { searches[s].reduce_failures(s == 0 ? progress : nullptr); });
}

/// Most batches are packed ones, where there are any: they are several times as fast.
void hunt(std::deque<PathSearch>& searches, Clock::duration duration, std::uint64_t most_chains,
          const Device& device, const Context& context) {
  std::vector<std::pair<PathSearch*, bool>> turns;
  for (PathSearch& each : searches) {
    turns.emplace_back(&each, true);
    turns.insert(turns.end(), each.path() == Path::inline_asm ? 18 : 2, {&each, false});
  }
  const auto seconds_in = [](Clock::duration time) {
    return std::chrono::ceil<std::chrono::seconds>(time).count();
  };
  const bool is_counted = most_chains != UINT64_MAX;
  Progress progress(context.progress, is_counted ? "chains" : "seconds of hunting",
                    is_counted ? most_chains : seconds_in(duration));
  std::atomic<std::size_t> turn = 0;
  std::atomic<std::int64_t> shown = 0;
  const auto start = Clock::now();
  const auto end = start + duration;
  const auto chains = [&] {
    std::uint64_t sum = 0;
    for (PathSearch& each : searches) sum += each.chains();
    return std::min(sum, most_chains);
  };
  const auto goes_on = [&] { return Clock::now() < end && chains() < most_chains && !device.is_lost(); };
  while (goes_on()) {
    parallel_for(thread_count(), [&](std::size_t) {
      while (goes_on() && std::ranges::none_of(searches, &PathSearch::has_backlog)) {
        // The stride, a prime, spreads each kind of turn over the cycle.
        const auto [search, in_context] = turns[(101 * turn++) % turns.size()];
        // A module takes up to a second.
        const std::int64_t most_modules = device.info().can.loads_together ? 8 : 1;
        search->try_batch(context.seed, in_context,
                          std::clamp<std::int64_t>(seconds_in(end - Clock::now()) / 2, 1, most_modules));
        const std::int64_t now = is_counted ? static_cast<std::int64_t>(chains())
                                            : seconds_in(std::min(Clock::now(), end) - start);
        progress.advance(std::max<std::int64_t>(now - shown.exchange(now), 0));
      }
    });
    reduce_all(searches, context.progress);
  }
}

/// `chains` is the result that counts all chains of its path.
Result result_of_pack(const Failure& pack, const Result& chains, Identifier& identifier) {
  const Kernel& kernel = pack.candidate.kernel;
  Result result = blank_result(kernel);
  std::tie(result.family, result.arch, result.toolchain) =
      std::tie(chains.family, chains.arch, chains.toolchain);
  if (!is_compile_error(pack.problem.symptom)) result.execution = chains.execution;
  const Incident incident{kernel, chain_inputs(kernel, packed_cases, {}), {}, pack.problem};
  record_problem(result, kernel, identifier.identify({&incident, 1}).front(), pack.problem);
  result.chains.count = result.findings.front().count = pack.count;
  result.note = "these programs in one kernel";
  return result;
}

/// Adds a result for each path, and returns what failed.
std::vector<SearchFailure> search_with(const Toolchain& toolchain, Target target, const SearchScope& scope,
                                       Device& device, const Context& context, std::vector<Result>& results) {
  const DeviceInfo& info = device.info();
  // A hunt's modules never come again.
  BuildSettings settings = context.build;
  if (scope.duration) settings.cache = {};
  Screen screen(device, toolchain, target, context, settings);
  const std::string label = toolchain.label(target);
  const std::string name(chains_family);
  std::deque<PathSearch> searches;
  for (const Path path : all_paths()) {
    if (!toolchain.compiles(path) || std::ranges::count(scope.ops, path, &Op::path) == 0) continue;
    Result blank{{.op = name,
                  .program = name,
                  .family = name,
                  .path = path,
                  .arch = target.name(),
                  .toolchain = label}};
    const Setting setting = screen.identifier().setting_for(path);
    const std::vector<const Op*> all = chainable_ops(scope, path, target, info);
    std::vector<const Op*> usable = usable_ops(all, setting, context.known);
    if (toolchain.lacking(target.arch) != nullptr) {
      blank.verdict = Verdict::unsupported;
      blank.note = toolchain.lacking(target.arch)->label() + " has no " + name_of(target.arch);
    } else if (!info.obstacle(target).empty()) {
      blank.note = info.obstacle(target);
    } else if (path == Path::inline_asm && !info.can.runs_machine_code) {
      blank.note = "proves nothing on the model: inline PTX would be compared with itself";
    } else if (usable.empty()) {
      blank.note = "none of these ops can be chained";
    } else {
      blank.execution = setting.execution;
      searches.emplace_back(screen, all, std::move(usable), toolchain, context.known.of_faults(setting),
                            blank, scope.reduces);
      continue;
    }
    results.push_back(std::move(blank));
  }
  if (scope.duration && !searches.empty())
    hunt(searches,
         Clock::duration(*scope.duration) / std::ssize(scope.targets) / std::ssize(scope.toolchains),
         scope.most_chains, device, context);
  for (PathSearch& each : searches) {
    if (!scope.duration) each.try_tier(context.tier, scope.shard, context.progress);
  }
  reduce_all(searches, context.progress);
  std::vector<SearchFailure> failures;
  for (PathSearch& each : searches) {
    for (Failure& failure : each.take_failures()) failures.push_back({std::move(failure), label});
    results.push_back(each.result());
    for (const Failure& pack : each.take_failed_packs())
      results.push_back(result_of_pack(pack, each.result(), screen.identifier()));
  }
  return failures;
}

}  // namespace

std::vector<Result> search(const SearchScope& scope, Device& device, Context& context) {
  std::vector<Result> results;
  require_targets(scope.targets, scope.toolchains);
  for (const Target arch : scope.targets) {
    std::vector<SearchFailure> failures;
    for (const Toolchain& toolchain : scope.toolchains)
      std::ranges::move(search_with(toolchain, arch, scope, device, context, results),
                        std::back_inserter(failures));
    for (Result& defect : report_defects(failures, arch, scope.toolchains, device, context)) {
      defect.family = chains_family;
      results.push_back(std::move(defect));
    }
  }
  return results;
}

}  // namespace intrincheck
