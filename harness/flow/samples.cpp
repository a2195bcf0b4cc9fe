#include "harness/flow/samples.hpp"

#include "generators/shaped.hpp"
#include "harness/report/findings.hpp"
#include "harness/report/progress.hpp"
#include "harness/support/parallel.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t chunk_cases = std::size_t{1} << 14U;

/// The model of the tensor cores' rounding gets the most.
std::size_t chunk_count(const InputSpec& spec) {
  const Format format = spec.operands.front().format;
  return spec.shape == Shape::dot && format.is_float() && format != f64 ? 64 : 16;
}

struct Member {
  explicit Member(PendingSweep& each)
      : loaded(each), judge(*each.kernel.program, each.kernel.issues, each.kernel.notes_drift) {}

  PendingSweep& loaded;
  Judge judge;
  std::mutex mutex;
  Tally tally;
  std::exception_ptr problem;
};

void run_chunk(Member& member, const Rows& inputs) {
  const SweepKernel& kernel = member.loaded.kernel;
  try {
    const Tally tally = member.judge.judge(
        inputs, rows_of(kernel.module->run(kernel.position, *kernel.program, inputs)), fastest_engine());
    const std::scoped_lock lock(member.mutex);
    member.tally += tally;
  } catch (const std::runtime_error&) {
    const std::scoped_lock lock(member.mutex);
    if (!member.problem) member.problem = std::current_exception();
  }
}

}  // namespace

void run_samples(std::vector<PendingSweep>& pending, const Context& context) {
  std::map<InputSpec, std::deque<Member>> groups;
  for (PendingSweep& each : pending) groups[each.kernel.program->spec()].emplace_back(each);
  std::vector<std::pair<decltype(groups)::value_type*, std::size_t>> chunks;
  for (auto& group : groups) {
    for (std::size_t chunk = 0; chunk < chunk_count(group.first); ++chunk) chunks.emplace_back(&group, chunk);
  }
  {
    Progress progress(context.progress, "sampling", chunks.size());
    parallel_for(chunks.size(), [&](std::size_t c) {
      const auto [group, chunk] = chunks[c];
      const Columns columns =
          shaped_cases(group->first, Seed{Random(context.seed, chunk).bits()}, chunk_cases, 1);
      for (Member& member : group->second)
        run_chunk(member, {{columns.begin(), columns.end()}, chunk_cases, chunk * chunk_cases});
      progress.advance(1);
    });
  }
  for (auto& [spec, members] : groups) {
    for (Member& member : members) {
      Job& job = *member.loaded.job;
      record(job.result, *job.program, member.loaded.kernel.issues, member.tally);
      name_stage(job.result, member.loaded, member.tally);
      if (member.problem) attempt(job, context, [&] { std::rethrow_exception(member.problem); });
      finish(job, context);
    }
  }
}

}  // namespace intrincheck
