// run.
#include "harness/flow/run.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/setup.hpp"
#include "harness/device/gpu.hpp"
#include "harness/device/relay.hpp"
#include "harness/flow/bundle.hpp"
#include "harness/flow/journal.hpp"
#include "harness/flow/search.hpp"
#include "harness/flow/shards.hpp"
#include "harness/report/json.hpp"
#include "harness/report/text.hpp"
#include "harness/support/hash.hpp"
#include "harness/support/process.hpp"
#include "harness/support/text.hpp"
#include "suites/suites.hpp"

namespace intrincheck::cli {
namespace {

Plan bundled_plan(const Arguments& arguments) {
  for (const auto* chosen : {&arguments.tools.programs, &arguments.tools.flags}) {
    if (!arguments.tools.toolkits.empty() ||
        std::ranges::any_of(*chosen, [](const auto& entry) { return !entry.second.empty(); })) {
      throw UserError("a bundle is already compiled, so --bundle does not go with the options for tools");
    }
  }
  const std::vector<Path> paths = named_paths(arguments);
  const std::vector<Target> archs = named_targets(arguments);
  std::set<std::pair<Path, std::string>> chosen;
  if (!arguments.words.empty()) {
    for (const Program& program : chosen_programs(arguments, paths))
      chosen.emplace(program.path(), program.name());
  }
  return read_bundle(arguments.bundle, suites::catalog(), [&](const Program& program, Target arch) {
    return std::ranges::count(paths, program.path()) > 0 &&
           (archs.empty() || std::ranges::count(archs, arch) > 0) &&
           (arguments.words.empty() || chosen.contains({program.path(), program.name()}));
  });
}

/// A run's work on one device.
struct Part {
  /// Empty unless there are several.
  std::string name;
  std::unique_ptr<Device> device;
  Plan plan;
};

std::deque<Part> make_parts(const Arguments& arguments, const Context& context) {
  const bool is_bundled = !arguments.bundle.empty();
  // Bad usage is named before a missing GPU is.
  std::optional<Plan> bundle;
  if (is_bundled) bundle.emplace(bundled_plan(arguments));
  const std::vector<Program> programs =
      is_bundled ? std::vector<Program>() : chosen_programs(arguments, compiled_paths(arguments));
  named_targets(arguments);

  const bool on_all = arguments.device == "all";
  std::deque<Part> parts(on_all ? std::max(gpu_count(), 1) : 1);
  for (std::size_t ordinal = 0; Part& part : parts) {
    if (on_all) part.name = std::to_string(ordinal++);
    part.device = device_named(on_all ? part.name : arguments.device, arguments);
    if (is_bundled) {
      part.plan = &part == &parts.front() ? std::move(*bundle) : bundled_plan(arguments);
    } else {
      part.plan = make_plan(programs, targets_for(arguments, part.device->info()),
                            chosen_toolchains(arguments, programs, context));
    }
    for (Job& job : part.plan.jobs) job.result.device = part.name;
    skip_what_cannot_run(part.plan, part.device->info());
    skip_what_proves_nothing(part.plan, part.device->info());
  }
  return parts;
}

std::string plan_hash(const std::deque<Part>& parts, const Arguments& arguments, const Context& context) {
  std::string text = context.known.fingerprint();
  for (const Part& part : parts) {
    for (const Job& job : part.plan.jobs) text += key_of(job.result);
  }
  if (!arguments.bundle.empty()) text += read_file(arguments.bundle / "manifest.json", 1024 * mebibyte);
  return hash_text(text);
}

/// Whether the run has work, and all of it is other shards'.
bool is_empty_shard(const std::deque<Part>& parts, Shard shard, Tier tier) {
  bool has_work = false;
  for (const Part& part : parts) {
    const std::vector<bool> is_own = jobs_of(part.plan, shard, tier);
    for (std::size_t j = 0; j < is_own.size(); ++j) {
      if (is_own[j] && !part.plan.jobs[j].done) return false;
      has_work = has_work || !part.plan.jobs[j].done;
    }
  }
  return has_work;
}

/// Beside the JSON report, or else in the cache. Empty if there is neither.
fs::path journal_file(const Arguments& arguments, const std::string& identity, const Cache& cache) {
  std::error_code ignored;
  const bool is_file =
      !arguments.json.empty() && (fs::is_regular_file(fs::symlink_status(arguments.json, ignored)) ||
                                  !fs::exists(arguments.json, ignored));
  if (is_file) return arguments.json.string() + ".journal";
  return cache.directory().empty() ? fs::path() : cache.directory() / ("journal-" + hash_text(identity));
}

/// The driver does not recover from a fault or a hang, but a new process does.
void start_again_if_possible(const Arguments& arguments, const Journal& journal) {
  constexpr int restart_limit = 100;
  constexpr const char* counter = "INTRINCHECK_RESTARTS";
  const std::string restarts = environment_variable(counter).value_or("");
  if (!journal.is_whole() || restarts.size() >= restart_limit) return;
  fmt::print(stderr, "A kernel has left the GPU unusable, so the run goes on in a new process.\n");
  Command command = arguments.typed;
  if (!arguments.resume) command.insert(command.begin() + 2, "--resume");
  replace_process(command, counter, restarts + "|");
}

/// Returns false if the device was lost.
bool run_part(Part& part, const Arguments& arguments, Context& context, Journal& journal, Report& report) {
  const Shard shard = report.environment.shard;
  const std::vector<bool> is_own = jobs_of(part.plan, shard, context.tier);
  for (std::size_t j = 0; Job& job : part.plan.jobs) {
    const std::vector<Result>* const earlier = journal.find(key_of(job.result));
    if (earlier != nullptr) job.result = earlier->at(0);
    job.done = !is_own[j++] || job.done || earlier != nullptr;
  }
  context.finished = [&](const Job& job) {
    if (job.result.verdict != Verdict::not_run) journal.add(key_of(job.result), {&job.result, 1});
  };
  run_plan(part.plan, *part.device, context);
  context.finished = nullptr;
  if (part.device->is_lost()) start_again_if_possible(arguments, journal);
  for (std::size_t j = 0; Job& job : part.plan.jobs) {
    if (is_own[j++]) report.results.push_back(std::move(job.result));
  }
  if (!wants_chains(arguments) || part.device->is_lost()) return !part.device->is_lost();

  Relay relay(*part.device, context.build.time_limit);
  const std::string key = "chains " + part.name;
  const std::vector<Result>* const earlier = journal.find(key);
  std::vector<Result> found = earlier != nullptr
                                  ? *earlier
                                  : search({context.catalog.select({}, compiled_paths(arguments)),
                                            targets_for(arguments, part.device->info()),
                                            {part.plan.toolchains.begin(), part.plan.toolchains.end()},
                                            std::nullopt,
                                            shard},
                                           relay, context);
  for (Result& result : found) result.device = part.name;
  if (!relay.is_lost()) journal.add(key, found);
  std::ranges::move(found, std::back_inserter(report.results));
  // The other GPUs need the driver too.
  const bool blocks_others = part.device->is_lost() && !part.name.empty();
  if (blocks_others && !relay.is_lost()) start_again_if_possible(arguments, journal);
  return !relay.is_lost() && !blocks_others;
}

}  // namespace

Exit run_command(const Arguments& arguments) {
  Context context(suites::catalog());
  configure(context, arguments);
  const Shard shard = parse_shard(arguments.shard);
  std::deque<Part> parts = make_parts(arguments, context);
  if (context.tier == Tier::full) load_ledger(context, arguments);

  Report report{describe_environment(arguments, parts.front().plan.toolchains)};
  for (const Part& part : parts) describe_device(report.environment, part.device->info());
  report.environment.shard = shard;
  report.is_empty_shard = is_empty_shard(parts, shard, context.tier) && !wants_chains(arguments);
  report.environment.plan = plan_hash(parts, arguments, context);
  std::string identity = to_json(report);
  for (const Toolchain& toolchain : parts.front().plan.toolchains) identity += toolchain.stamp();
  Journal journal(journal_file(arguments, identity, context.build.cache), identity, arguments.resume);
  print(heading_text(report.environment));
  if (arguments.resume) print(fmt::format("Resuming with {} finished.\n", counted(journal.kept(), "result")));

  for (Part& part : parts)
    report.complete = report.complete && run_part(part, arguments, context, journal, report);
  if (!arguments.save_ledger.empty())
    write_file(arguments.save_ledger, context.ledger.text_for(context.ledger.observed()));
  const Exit status = deliver(report, arguments, context.known);
  if (report.complete) journal.discard();
  return status;
}

}  // namespace intrincheck::cli
