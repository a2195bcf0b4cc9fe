#include "harness/tier/samples.hpp"

#include "generators/shaped.hpp"
#include "harness/result/findings.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/progress.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t chunk_cases = std::size_t{1} << 14U;

/// The model of the tensor cores' rounding gets the most.
std::size_t chunk_count(const InputSpec& spec) {
  const Format format = spec.operands.front().format;
  return spec.shape == Shape::dot && format.is_float() && format != f64 ? 64 : 16;
}

struct Member {
  explicit Member(LoadedJob& each) : loaded(each) {}

  LoadedJob& loaded;
  std::mutex mutex;
  Tally tally;
  std::optional<Observation> mishap;
};

void run_chunk(Member& member, const Rows& inputs) {
  const LoadedJob& loaded = member.loaded;
  Observation seen = observe(*loaded.kernel.unit->module, loaded.kernel.position, *loaded.job->kernel,
                             {inputs, loaded.issues, loaded.notes_drift});
  const std::scoped_lock lock(member.mutex);
  if (const Judged* const judged = judged_in(seen))
    member.tally += judged->tallies.front();
  else
    member.mishap = std::move(seen);
}

}  // namespace

void run_samples(std::vector<LoadedJob>& pending, const Context& context, Recorder& recorder) {
  std::map<InputSpec, std::deque<Member>> groups;
  for (LoadedJob& each : pending) groups[each.job->kernel->spec()].emplace_back(each);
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
      recorder.record_and_diagnose(member.loaded, member.tally);
      if (member.mishap) recorder.record_mishap(job, *member.mishap);
      recorder.finish(job);
    }
  }
}

}  // namespace intrincheck
