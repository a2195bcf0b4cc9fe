#include "harness/search/screen.hpp"

#include <algorithm>

#include "harness/emit/cuda_printer.hpp"
#include "harness/fuzz/chain_inputs.hpp"
#include "harness/support/parallel.hpp"
#include "harness/toolchain/flags.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t pack_size = 16;

/// In programs.
std::size_t module_size(Path path, bool is_packed) {
  return is_packed ? 64 * pack_size : (path == Path::ir ? 64 : 128);
}

Columns inputs_for(const Candidate& candidate) {
  return chain_inputs(candidate.kernel, candidate.kernel.has_parameters() ? packed_cases / 2 : packed_cases,
                      candidate.hint);
}

/// C and LLVM may do anything with a kernel whose every case is undefined.
bool specifies_nothing(const Candidate& candidate, const FloatFlags& flags) {
  const Kernel kernel = candidate.kernel.under(flags);
  const Formula specified({!Expectation(kernel, kernel.input_terms()).is_unspecified(), 1});
  return specified.sum_products(chain_rows(inputs_for(candidate)), fastest_engine()).front() == 0;
}

}  // namespace

/// One candidate as it is, or several in a kernel of the screen's own.
class Screen::CandidateTest final : public Test {
 public:
  struct Member {
    const Candidate* candidate;
    Trial* trial;
  };

  CandidateTest(Member member, const FloatFlags& flags)
      : members_{member}, kernel_(member.candidate->kernel.under(flags)) {}
  explicit CandidateTest(std::span<const Member> members)
      : members_(members.begin(), members.end()), kernel_(packed(members)), is_pack_(true) {}

  const Kernel& kernel() const override { return kernel_; }
  const std::vector<Member>& members() const { return members_; }
  /// Whether it is a pack that gave no results, and then how it failed, if it did.
  bool needs_retry() const { return needs_retry_; }
  const std::optional<Problem>& problem() const { return problem_; }

  std::optional<TestCases> cases() override {
    for (const Member& member : members_)
      std::ranges::move(inputs_for(*member.candidate), std::back_inserter(inputs_));
    return TestCases{.inputs = chain_rows(inputs_), .by_program = kernel_.is_packed()};
  }

  void take(const Observation& observation, const LoadedKernel& /*loaded*/) override {
    Trial& first = *members_.front().trial;
    if (const Judged* const judged = judged_in(observation)) {
      first.unconfirmed_forms = judged->unconfirmed_forms;
      for (std::size_t m = 0; m < members_.size(); ++m)
        take_tally(members_[m], *judged, is_pack_ ? m : members_[m].candidate->focus.value_or(0));
    } else if (is_pack_) {
      needs_retry_ = true;
      problem_ = problem_in(observation);
    } else if (const std::optional<Problem> problem = problem_in(observation)) {
      first.failure = {*members_.front().candidate, *problem};
      first.incident = {kernel_, inputs_for(*members_.front().candidate), {}, *problem};
    } else {
      first.obstacle = std::get<NotRun>(observation).reason;
    }
    inputs_ = {};
  }

 private:
  static Kernel packed(std::span<const Member> members) {
    std::vector<const Kernel*> kernels;
    for (const Member& member : members) kernels.push_back(&member.candidate->kernel);
    return Kernel::packed(kernels);
  }

  Incident incident_of(std::size_t program, const Columns& results) const {
    auto input = inputs_.begin();
    auto result = results.begin();
    for (std::size_t p = 0; p < program; ++p) {
      input += std::ssize(kernel_.program(p).inputs);
      result += std::ssize(kernel_.program(p).results);
    }
    const Kernel part = kernel_.part(program);
    return {Kernel::packed(std::array{&part}),
            {input, input + std::ssize(part.inputs())},
            {result, result + std::ssize(part.results())},
            {},
            kernel_.program_count() > 1};
  }

  void take_tally(const Member& member, const Judged& judged, std::size_t program) const {
    const Tally& tally = judged.tallies[program];
    member.trial->counts = tally.counts;
    if (tally.wrong.empty()) return;
    member.trial->incident =
        is_pack_ ? incident_of(program, judged.results) : Incident{kernel_, inputs_, judged.results};
    Candidate whole{is_pack_ ? kernel_ : member.candidate->kernel,
                    {},
                    kernel_.is_packed() ? std::optional(program) : std::nullopt};
    for (const Column& column : inputs_) whole.hint.push_back(column[tally.wrong.front().index]);
    member.trial->failure = is_pack_ ? Failure{{member.candidate->kernel, tally.wrong.front().inputs},
                                               {},
                                               std::make_shared<const Candidate>(std::move(whole))}
                                     : Failure{std::move(whole)};
  }

  std::vector<Member> members_;
  Kernel kernel_;
  bool is_pack_ = false;
  Columns inputs_;
  bool needs_retry_ = false;
  std::optional<Problem> problem_;
};

Screen::Screen(Device& device, const Toolchain& toolchain, Target target, const Context& context,
               BuildSettings settings)
    : device_(device),
      toolchain_(toolchain),
      target_(target),
      flags_(float_flags_of(toolchain)),
      settings_(std::move(settings)),
      identifier_(device, context, settings_, toolchain, target) {}

bool Screen::packs(const Kernel& kernel) const {
  return device_.info().can.runs_machine_code && kernel.path() == Path::inline_asm && !kernel.is_packed() &&
         kernel.can_pack();
}

std::size_t Screen::batch_size(const Kernel& kernel) const {
  return module_size(kernel.path(), packs(kernel));
}

void Screen::run(std::deque<CandidateTest>& tests, std::size_t candidate_count, bool is_one_batch,
                 Patience patience) {
  // Those that need the slow headers go first.
  std::map<std::tuple<bool, bool, Target>, std::vector<Test*>, std::greater<>> groups;
  for (CandidateTest& test : tests) {
    const Kernel* const kernel = &test.kernel();
    const bool has_headers = kernel->path() == Path::builtin && !cuda_includes({&kernel, 1}).empty();
    groups[{has_headers, !kernel->is_ptx(), kernel->targets().compiled_for(target_)}].push_back(&test);
  }
  std::vector<TestBatch> batches;
  for (const auto& [key, group] : groups) {
    const bool is_ptx = group.front()->kernel().is_ptx();
    const std::size_t most = module_size(group.front()->kernel().path(), is_ptx);
    const std::size_t share =
        is_one_batch ? most : std::clamp(candidate_count / thread_count(), most / 8, most);
    const std::size_t size = is_ptx ? share / pack_size : share;
    for (std::size_t first = 0; first < group.size(); first += size) {
      const auto part = std::span(group).subspan(first, std::min(size, group.size() - first));
      batches.push_back(
          {{&toolchain_, std::get<Target>(key), false, is_ptx ? patience : Patience::time_limit},
           {part.begin(), part.end()}});
    }
  }
  Executor(device_, settings_).run(batches);
}

std::vector<Trial> Screen::try_all(std::span<const Candidate> candidates, bool is_one_batch) {
  std::vector<Trial> trials(candidates.size());
  std::vector<char> is_undefined(candidates.size());
  if (!candidates.empty() && candidates.front().kernel.path() != Path::inline_asm)
    parallel_for(candidates.size(),
                 [&](std::size_t c) { is_undefined[c] = specifies_nothing(candidates[c], flags_) ? 1 : 0; });
  std::deque<CandidateTest> tests;
  std::map<Target, std::vector<CandidateTest::Member>> to_pack;
  for (std::size_t c = 0; c < candidates.size(); ++c) {
    const CandidateTest::Member member{&candidates[c], &trials[c]};
    if (packs(candidates[c].kernel))
      to_pack[candidates[c].kernel.targets().compiled_for(target_)].push_back(member);
    else if (is_undefined[c] == 0)
      tests.emplace_back(member, flags_);
  }
  for (const auto& [target, members] : to_pack) {
    for (std::size_t first = 0; first < members.size(); first += pack_size)
      tests.emplace_back(std::span(members).subspan(first, std::min(pack_size, members.size() - first)));
  }
  run(tests, candidates.size(), is_one_batch, assembler_hangs_ ? Patience::least : Patience::brief);

  std::deque<CandidateTest> alone;
  for (const CandidateTest& pack : tests) {
    for (std::size_t m = 0; pack.needs_retry() && m < pack.members().size(); ++m)
      alone.emplace_back(pack.members()[m], flags_);
  }
  run(alone, alone.size(), is_one_batch, Patience::time_limit);
  for (const CandidateTest& pack : tests) {
    const auto explains_it = [&](const CandidateTest::Member& member) {
      const std::optional<Failure>& own = member.trial->failure;
      return own && own->problem.symptom != Symptom::wrong_result &&
             is_compile_error(own->problem.symptom) == is_compile_error(pack.problem()->symptom);
    };
    if (pack.problem() && std::ranges::none_of(pack.members(), explains_it))
      note_failed_pack({{pack.kernel()}, *pack.problem()});
  }
  identify(trials);
  return trials;
}

void Screen::identify(std::span<Trial> trials) {
  std::vector<Incident> incidents;
  std::vector<Failure*> failures;
  for (Trial& trial : trials) {
    std::optional<Incident> incident = std::exchange(trial.incident, std::nullopt);
    // A packed kernel that is being reduced is identified once that is done.
    if (!incident || trial.failure->candidate.kernel.is_packed() || !identifier_.may_know(incident->kernel))
      continue;
    incidents.push_back(std::move(*incident));
    failures.push_back(&*trial.failure);
  }
  const std::vector<IssueList> causes = identifier_.identify(incidents);
  for (std::size_t i = 0; i < causes.size(); ++i) {
    if (!causes[i].empty()) failures[i]->known = causes[i].front();
  }
}

Tester Screen::tester() {
  return [this](std::span<const Candidate> candidates) {
    std::vector<std::optional<Failure>> failures;
    for (Trial& trial : try_all(candidates)) failures.push_back(std::move(trial.failure));
    return failures;
  };
}

std::optional<Failure> Screen::try_patiently(const Candidate& candidate) {
  Trial trial;
  std::deque<CandidateTest> tests;
  tests.emplace_back(CandidateTest::Member{&candidate, &trial}, flags_);
  run(tests, 1, true, Patience::brief);
  return trial.failure;
}

void Screen::note_failed_pack(Failure failure) {
  const std::string message = failure.problem.message;
  std::unique_lock lock(mutex_);
  if (failure.problem.symptom == Symptom::compiler_hang && !failed_packs_.contains(message)) {
    // A stalled machine is no hang.
    lock.unlock();
    if (!try_patiently(failure.candidate)) return;
    assembler_hangs_ = true;
    lock.lock();
  }
  if (const auto found = failed_packs_.find(message); found != failed_packs_.end())
    ++found->second.count;
  else
    failed_packs_.emplace(message, std::move(failure));
}

std::vector<Failure> Screen::take_failed_packs(const OpSampler& sampler) {
  std::vector<Failure> packs;
  for (auto& [message, failure] : std::exchange(failed_packs_, {})) packs.push_back(std::move(failure));
  parallel_for(packs.size(), [&](std::size_t p) {
    const Symptom symptom = packs[p].problem.symptom;
    // Each fault costs a process, and is logged against the GPU.
    if (symptom == Symptom::fault || symptom == Symptom::kernel_hang) return;
    Failure reduced = std::move(reduce({packs[p]}, tester(), sampler).front());
    if (symptom != Symptom::compiler_hang || try_patiently(reduced.candidate)) packs[p] = std::move(reduced);
  });
  return packs;
}

}  // namespace intrincheck
