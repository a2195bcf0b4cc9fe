#include "harness/tier/run.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/device/gpu/gpu.hpp"
#include "harness/execute/bundle.hpp"
#include "harness/execute/journal.hpp"
#include "harness/execute/shards.hpp"
#include "harness/report/text.hpp"
#include "harness/result/json.hpp"
#include "harness/search/search.hpp"
#include "harness/support/hash.hpp"
#include "harness/support/text.hpp"
#include "suites/suites.hpp"

namespace intrincheck::cli {
namespace {

struct RunOptions {
  Selection selection;
  Settings settings;
  ReportOptions reports;
  Shard shard;
  bool resumes = false;
  fs::path bundle;
  fs::path ledger;
  fs::path saved_ledger;

  bool has_chains() const { return bundle.empty() && selection.has_chains(); }
  std::vector<Path> paths() const { return selection.compiled_paths(settings.tools); }
};

Plan bundled_plan(const RunOptions& options) {
  const ToolOptions& tools = options.settings.tools;
  for (const auto* chosen : {&tools.programs, &tools.flags}) {
    if (!tools.toolkits.empty() ||
        std::ranges::any_of(*chosen, [](const auto& entry) { return !entry.second.empty(); }))
      throw UserError("a bundle is already compiled, so --bundle does not go with the options for tools");
  }
  const Selection& selection = options.selection;
  const std::vector<Path> paths = selection.paths_or_all();
  std::set<std::pair<Path, std::string>> chosen;
  if (!selection.patterns.empty()) {
    for (const Kernel& kernel : suites::select_kernels(selection.patterns, paths))
      chosen.emplace(kernel.path(), kernel.name());
  }
  return read_bundle(options.bundle, suites::catalog(), [&](const Kernel& kernel, Target target) {
    return std::ranges::count(paths, kernel.path()) > 0 &&
           (selection.targets.empty() || std::ranges::count(selection.targets, target) > 0) &&
           (selection.patterns.empty() || chosen.contains({kernel.path(), kernel.name()}));
  });
}

/// A run's work on one device.
struct Part {
  /// Empty unless there are several.
  std::string name;
  std::unique_ptr<Device> device;
  Plan plan;
};

std::deque<Part> make_parts(const RunOptions& options, Session& session) {
  // Bad usage is named before a missing GPU is.
  std::optional<Plan> bundle;
  if (!options.bundle.empty()) bundle.emplace(bundled_plan(options));
  const std::vector<Kernel> kernels =
      bundle ? std::vector<Kernel>() : options.selection.kernels_beside_chains(options.paths());

  const bool on_all = options.settings.device.kind == DeviceChoice::Kind::all_gpus;
  std::deque<Part> parts(on_all ? std::max<std::size_t>(describe_gpus().size(), 1) : 1);
  for (int ordinal = 0; Part& part : parts) {
    if (on_all) part.name = std::to_string(ordinal);
    part.device = session.open_device(on_all ? DeviceChoice{.ordinal = ordinal++} : options.settings.device);
    if (bundle) {
      part.plan = &part == &parts.front() ? std::move(*bundle) : bundled_plan(options);
    } else {
      part.plan = make_plan(
          kernels, options.selection.targets_on(part.device->info()),
          toolchains_for(session, kernels, options.has_chains() ? options.paths() : std::vector<Path>()));
    }
    for (Job& job : part.plan.jobs) job.result.device = part.name;
    skip_what_cannot_run(part.plan, part.device->info());
    skip_what_proves_nothing(part.plan, part.device->info());
  }
  return parts;
}

std::string plan_hash(const std::deque<Part>& parts, const RunOptions& options, const Context& context) {
  std::string text = context.known.fingerprint();
  for (const Part& part : parts) {
    for (const Job& job : part.plan.jobs) text += key_of(job.result);
  }
  if (!options.bundle.empty()) text += read_file(options.bundle / "manifest.json", 1024 * mebibyte);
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
fs::path journal_file(const RunOptions& options, const std::string& identity, const Cache& cache) {
  std::error_code ignored;
  const bool is_file = !options.reports.json.empty() &&
                       (fs::is_regular_file(fs::symlink_status(options.reports.json, ignored)) ||
                        !fs::exists(options.reports.json, ignored));
  if (is_file) return options.reports.json.string() + ".journal";
  return cache.directory().empty() ? fs::path() : cache.directory() / ("journal-" + hash_text(identity));
}

void run_part(Part& part, const RunOptions& options, Context& context, Journal& journal, Report& report) {
  const std::vector<bool> is_own = jobs_of(part.plan, options.shard, context.tier);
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
  for (std::size_t j = 0; Job& job : part.plan.jobs) {
    if (is_own[j++]) report.results.push_back(std::move(job.result));
  }
  if (!options.has_chains() || part.device->is_lost()) return;

  const std::string key = "chains " + part.name;
  const std::vector<Result>* const earlier = journal.find(key);
  const SearchScope scope{context.catalog.select({}, options.paths()),
                          options.selection.targets_on(part.device->info()),
                          {part.plan.toolchains.begin(), part.plan.toolchains.end()},
                          std::nullopt,
                          options.shard};
  std::vector<Result> found = earlier != nullptr ? *earlier : search(scope, *part.device, context);
  for (Result& result : found) result.device = part.name;
  if (!part.device->is_lost()) journal.add(key, found);
  std::ranges::move(found, std::back_inserter(report.results));
}

std::vector<Subcommand::File> other_files(const RunOptions& options) {
  const fs::path& json = options.reports.json;
  std::vector<Subcommand::File> files{{"the journal", json.empty() ? "" : json.string() + ".journal", true}};
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(options.bundle, ignored)) {
    const fs::path& file = entry.path();
    if (file.filename() == "manifest.json" || file.extension() == ".ptx" || file.extension() == ".cubin")
      files.push_back({"a file of the bundle", file});
  }
  return files;
}

Exit run_command(const RunOptions& options) {
  Session session(options.settings);
  Context& context = session.context();
  std::deque<Part> parts = make_parts(options, session);
  if (context.tier == Tier::full) session.load_ledger(options.ledger);
  const std::vector<Toolchain> toolchains(parts.front().plan.toolchains.begin(),
                                          parts.front().plan.toolchains.end());

  Report report = session.begin_report("run", toolchains);
  Environment& environment = report.environment;
  if (!options.bundle.empty())
    environment.flags.insert(environment.flags.end(), {"--bundle", options.bundle});
  for (const Part& part : parts) describe_device(environment, part.device->info());
  environment.patterns = options.selection.patterns;
  environment.shard = options.shard;
  environment.plan = plan_hash(parts, options, context);
  report.is_empty_shard = is_empty_shard(parts, options.shard, context.tier) && !options.has_chains();
  std::string identity = to_json(report);
  for (const Toolchain& toolchain : toolchains) identity += toolchain.stamp();
  Journal journal(journal_file(options, identity, context.build.cache), identity, options.resumes);
  print(heading_text(environment));
  if (options.resumes) print(fmt::format("Resuming with {} finished.\n", counted(journal.kept(), "result")));

  for (Part& part : parts) {
    run_part(part, options, context, journal, report);
    report.complete = report.complete && !part.device->is_lost();
  }
  if (!options.saved_ledger.empty())
    write_file(options.saved_ledger, context.ledger.text_for(context.ledger.observed()));
  session.complete(report, toolchains);
  const Exit status = options.reports.publish(report);
  if (report.complete) journal.discard();
  return status;
}

}  // namespace

void add_run(CommandLine& line) {
  const auto [command, to] = line.add("run", "Compile, run and judge ops", run_command);
  command.patterns(to.selection)
      .scope(to.selection)
      .tier(to.settings, "full adds exhaustive and structured sweeps")
      .device(to.settings, "A GPU's number, all to run on each")
      .seed(to.settings)
      .value("--shard", "I/N", "Run the Ith of N parts of about equal cost; merge joins their reports",
             [&shard = to.shard](const std::string& text) { shard = parse_shard(text); })
      .flag("--resume", to.resumes, "Keep what an interrupted run with the same options had finished")
      .folder("--bundle", to.bundle, "Run the kernels of a bundle, and compile nothing")
      .input("--ledger", to.ledger, "Use this ledger in place of the shipped one")
      .output("--save-ledger", to.saved_ledger,
              "Write the verified digests of this GPU's sweeps of bounded ops")
      .known_issues(to.settings)
      .reports(to.reports)
      .tools(to.settings)
      .touches(std::bind_front(other_files, std::cref(to)));
}

}  // namespace intrincheck::cli
