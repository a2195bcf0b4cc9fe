// The suite as Catch2 tests: for each family and path, one that compiles it and one that runs it; and for
// each target and path, one that evaluates the machine code.
//
// INTRINCHECK_TIER=full makes the hardware tests sweep, and INTRINCHECK_KNOWN_ISSUES names a file of more
// issues.
#include <algorithm>
#include <iostream>
#include <set>

#include <catch2/catch_session.hpp>
#include <catch2/interfaces/catch_interfaces_test_invoker.hpp>
#include <fmt/format.h>

#include "harness/catch/hardware.hpp"
#include "harness/execute/compilation.hpp"
#include "harness/report/text.hpp"
#include "harness/result/conclusion.hpp"
#include "harness/search/search.hpp"
#include "harness/setup/session.hpp"
#include "harness/support/text.hpp"
#include "harness/tier/run.hpp"
#include "harness/toolchain/options.hpp"
#include "suites/suites.hpp"

namespace intrincheck {
namespace {

Settings settings_of_environment() {
  Settings settings;
  if (const auto file = environment_variable("INTRINCHECK_KNOWN_ISSUES")) settings.known_issues = {*file};
  const std::string tier = environment_variable("INTRINCHECK_TIER").value_or("quick");
  if (tier != "quick" && tier != "full")
    throw UserError("INTRINCHECK_TIER must be quick or full, not " + printable(tier));
  settings.tier = tier == "full" ? Tier::full : Tier::quick;
  return settings;
}

/// One test's session, with the toolchain of its path.
struct Run {
  Run(Settings settings, std::string_view command, Path own_path)
      : session(std::move(settings)),
        path(own_path),
        toolchains(session.toolchains({&path, 1})),
        report(session.begin_report(command, toolchains)) {
    session.context().progress = nullptr;
    if (session.context().tier == Tier::full) session.load_ledger();
  }

  /// All ops if no family is named.
  void run_ops(Device& device, Target target, std::span<const std::string> families) {
    Plan plan = make_plan(suites::select_kernels(families, {&path, 1}), {&target, 1}, toolchains);
    run_plan(plan, device, session.context());
    std::ranges::move(plan.results(), std::back_inserter(report.results));
  }

  void run_chains(Device& device, Target target) {
    std::ranges::move(
        search({suites::catalog().select({}, {&path, 1}), {target}, toolchains}, device, session.context()),
        std::back_inserter(report.results));
  }

  void conclude() {
    session.complete(report, toolchains);
    std::cout << report_text(report);
    // A GPU that the tools cannot compile for has thrown by now.
    if (summarize(report.results).count(Verdict::unsupported) == report.results.size())
      SKIP("the GPU or the toolkit has none of these ops");
    CHECK(intrincheck::conclude(report, false) == Conclusion::pass);
  }

  Session session;
  Path path;
  std::vector<Toolchain> toolchains;
  Report report;
};

void compile_family(const std::string& family, Path path) {
  Run run(settings_of_environment(), "compile", path);
  Plan plan = make_plan(suites::select_kernels({&family, 1}, {&path, 1}), default_targets_of(run.toolchains),
                        run.toolchains);
  check_compilation(plan, run.session.context());
  run.report.results = plan.results();
  run.conclude();
}

void run_family(const std::string& family, Path path) {
  Settings settings = settings_of_environment();
  settings.device.ordinal = allotted_gpu_or_skip();
  Run run(settings, "run", path);
  const std::unique_ptr<Device> gpu = run.session.open_device();
  describe_device(run.report.environment, gpu->info());
  const Target target{gpu->info().arch.value()};
  if (family == chains_family)
    run.run_chains(*gpu, target);
  else
    run.run_ops(*gpu, target, {&family, 1});
  run.report.complete = !gpu->is_lost();
  run.conclude();
}

void evaluate_target(Target target, Path path) {
  Settings settings = settings_of_environment();
  settings.device.kind = DeviceChoice::Kind::sass;
  Run run(settings, "run", path);
  if (!find_nvdisasm({}, run.session.context().build.cache) &&
      !environment_variable("INTRINCHECK_REQUIRE_TOOLS"))
    SKIP("nvdisasm is not installed");
  if (run.toolchains.front().lacking(target.arch) != nullptr) SKIP("the toolkit has no " + target.name());
  const std::unique_ptr<Device> device = run.session.open_device();
  describe_device(run.report.environment, device->info());
  run.run_ops(*device, target, {});
  run.run_chains(*device, target);
  run.conclude();
}

class ConformanceTest final : public Catch::ITestInvoker {
 public:
  using Body = std::function<void()>;

  explicit ConformanceTest(Body body) : body_(std::move(body)) {}
  void invoke() const override { body_(); }

 private:
  Body body_;
};

/// Names a test as in "gpu.f16.asm", and tags it with the three words.
void add_test(std::string_view kind, std::string_view subject, Path path, ConformanceTest::Body body) {
  // Catch2 keeps only references to the names.
  static std::set<std::string> texts;
  const std::string& name = *texts.insert(fmt::format("{}.{}.{}", kind, subject, name_of(path))).first;
  const std::string& tags = *texts.insert("[" + replace_all(name, ".", "][") + "]").first;
  const Catch::AutoReg registered(Catch::Detail::make_unique<ConformanceTest>(std::move(body)),
                                  CATCH_INTERNAL_LINEINFO, {}, {name, tags});
}

void register_tests() {
  for (const Path path : {Path::inline_asm, Path::builtin}) {
    for (const auto& [family, own_path] : suites::families()) {
      if (own_path != path) continue;
      add_test("compile", family, path, std::bind_front(compile_family, std::string(family), path));
      add_test("gpu", family, path, std::bind_front(run_family, std::string(family), path));
    }
    add_test("gpu", chains_family, path, std::bind_front(run_family, std::string(chains_family), path));
    for (const int number : {75, 80, 86, 89, 90, 100, 103, 107, 110, 120, 121})
      add_test("sass", name_of(sm(number)), path, std::bind_front(evaluate_target, Target{sm(number)}, path));
  }
}

}  // namespace
}  // namespace intrincheck

int main(int argc, char** argv) {
  intrincheck::register_tests();
  return Catch::Session().run(argc, argv);
}
