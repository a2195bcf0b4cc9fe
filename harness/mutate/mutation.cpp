#include "harness/mutate/mutation.hpp"

#include <fmt/format.h>

#include "generators/cases.hpp"
#include "harness/execute/compilation.hpp"
#include "harness/judge/interpreter.hpp"
#include "harness/result/findings.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/progress.hpp"
#include "harness/tier/run.hpp"

namespace intrincheck {
namespace {

/// How many cases of each kind are searched for a difference that the quick tier missed.
constexpr std::size_t search_count = std::size_t{1} << 18U;

/// One program of an op. An immediate gets a table that no swap of operands leaves the same.
Kernel kernel_for(const Op& op) { return plain_kernel(op, 0xca); }

Formula results_of(const Kernel& kernel, bool as_buggy) {
  const Terms inputs = kernel.input_terms();
  const bool is_buggy = as_buggy && kernel.op().buggy_semantics;
  Terms words;
  for (const Outcome& word : in_words(
           kernel, is_buggy ? kernel.op().buggy_semantics(inputs) : outcomes_of(kernel.program(), inputs)))
    words.push_back(word.value);
  return Formula(words);
}

struct Suspect {
  const Mutant* mutant;
  const Job* job;
  std::optional<Witness> witness;
};

void search(Suspect& suspect, const Columns& cases, const Context& context, const DeviceInfo& device) {
  if (suspect.witness) return;
  const Kernel& kernel = *suspect.job->kernel;
  const Setting setting = setting_on(device, setting_of(*suspect.job));
  const Columns actual = results_of(kernel_for(suspect.mutant->actual), device.can.runs_machine_code)
                             .evaluate(rows_of(cases), fastest_engine());
  const Tally tally = Judge(kernel, context.known.for_results(kernel, setting), false)
                          .judge(rows_of(cases), rows_of(actual), fastest_engine());
  if (!tally.wrong.empty()) suspect.witness = tally.wrong.front();
}

}  // namespace

MutationScore score_mutants(const std::deque<Mutant>& mutants, Target arch, const Toolchain& toolchain,
                            Device& device, Context& context) {
  std::vector<Kernel> kernels;
  kernels.reserve(mutants.size());
  for (const Mutant& mutant : mutants) kernels.push_back(kernel_for(mutant.op));
  Plan plan = make_plan(std::move(kernels), {&arch, 1}, {toolchain});
  run_plan(plan, device, context, {.observed = [](const Job&, const Rows&, const Columns&) {}});

  MutationScore score;
  std::deque<Suspect> suspects;
  std::map<InputSpec, std::vector<Suspect*>> searches;
  for (std::size_t i = 0; i < mutants.size(); ++i) {
    const Job& job = plan.jobs.at(i);
    // Only a wrong value counts: a fault may also show in the choice of instruction, but need not.
    if (job.result.counts.mismatched > 0) {
      ++score.caught;
    } else if (job.result.counts.checked == 0) {
      ++score.untested;
    } else if (results_of(*job.kernel, false).fingerprint() ==
                   results_of(kernel_for(mutants[i].actual), false).fingerprint() &&
               !mutants[i].op.buggy_semantics) {
      ++score.harmless;
    } else {
      // The inputs aimed at the faulty code are searched as well as those aimed at the original.
      Suspect& suspect = suspects.emplace_back(Suspect{&mutants[i], &job});
      const InputSpec own = job.kernel->spec();
      searches[own].push_back(&suspect);
      if (const InputSpec other = kernel_for(mutants[i].actual).spec(); other != own)
        searches[other].push_back(&suspect);
    }
  }

  Progress progress(context.progress, "searching for differences", searches.size());
  for (const auto& search_entry : searches) {
    const Columns cases =
        Cases(search_entry.first, Seed{static_cast<std::uint64_t>(context.seed) + 1}, search_count / 4)
            .take(search_count);
    parallel_for(search_entry.second.size(),
                 [&](std::size_t s) { search(*search_entry.second[s], cases, context, device.info()); });
    progress.advance(1);
  }
  for (const Suspect& suspect : suspects) {
    if (!suspect.witness) {
      ++score.harmless;
      continue;
    }
    const Finding finding = finding_for(*suspect.job->kernel, *suspect.witness);
    score.survivors.push_back(fmt::format("{} {}: for {} want {}, got {}", suspect.mutant->op.id,
                                          suspect.mutant->fault, joined(finding.operands).bits,
                                          finding.expected.bits, finding.actual.bits));
  }
  return score;
}

}  // namespace intrincheck
