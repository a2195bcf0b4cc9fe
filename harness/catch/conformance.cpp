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
#include "harness/device/relay.hpp"
#include "harness/device/sass/evaluator.hpp"
#include "harness/flow/compilation.hpp"
#include "harness/flow/run.hpp"
#include "harness/flow/search.hpp"
#include "harness/report/text.hpp"
#include "harness/support/text.hpp"
#include "harness/toolchain/options.hpp"
#include "suites/data.hpp"
#include "suites/suites.hpp"

namespace intrincheck {
namespace {

void configure(Context& context) {
  for (const std::string_view text : suites::known_issues())
    context.known.add(text, "the shipped known issues", context.catalog);
  if (const auto file = environment_variable("INTRINCHECK_KNOWN_ISSUES"))
    context.known.add_file(*file, context.catalog);
  context.build.cache = Cache::standard();
  const std::string tier = environment_variable("INTRINCHECK_TIER").value_or("quick");
  if (tier != "quick" && tier != "full")
    throw UserError("INTRINCHECK_TIER must be quick or full, not " + printable(tier));
  if (tier == "quick") return;
  context.tier = Tier::full;
  for (const std::string_view text : suites::ledgers()) context.ledger.add(text, "the shipped ledger");
  context.ledger.keep_in(context.build.cache);
}

std::vector<Result> run_on(Device& device, Target target, std::span<const std::string> families, Path path,
                           Context& context) {
  const std::vector<Toolchain> toolchains = make_toolchains({}, {&path, 1}, context.build.cache);
  if (std::ranges::count(families, chains_family) > 0) {
    Relay relay(device, context.build.time_limit);
    std::vector<Result> results =
        search({context.catalog.select({}, {&path, 1}), {target}, toolchains}, relay, context);
    CHECK_FALSE(relay.is_lost());
    return results;
  }
  Plan plan = make_plan(suites::select_programs(families, {&path, 1}), {&target, 1}, toolchains);
  run_plan(plan, device, context);
  CHECK_FALSE(device.is_lost());
  return plan.results();
}

void compile_family(const std::string& family, Path path, Context& context, Report& report) {
  const std::vector<Toolchain> toolchains = make_toolchains({}, {&path, 1}, context.build.cache);
  Plan plan = make_plan(suites::select_programs({&family, 1}, {&path, 1}), default_targets_of(toolchains),
                        toolchains);
  check_compilation(plan, context);
  report.environment.command = "compile";
  report.results = plan.results();
}

void run_family(const std::string& family, Path path, Context& context, Report& report) {
  const std::unique_ptr<Device> gpu = gpu_or_skip();
  if (auto nvdisasm = find_nvdisasm({}, context.build.cache))
    context.evaluator = open_evaluator(std::move(*nvdisasm));
  if (context.tier == Tier::full) report.environment.flags = {"--tier", "full"};
  report.results = run_on(*gpu, {gpu->info().arch.value()}, {&family, 1}, path, context);
}

void evaluate_target(Target target, Path path, Context& context, Report& report) {
  if (!find_nvdisasm({}, context.build.cache) && !environment_variable("INTRINCHECK_REQUIRE_TOOLS"))
    SKIP("nvdisasm is not installed");
  if (make_toolchains({}, {&path, 1}, context.build.cache).front().lacking(target.arch) != nullptr)
    SKIP("the toolkit has no " + target.name());
  ConfirmedForms confirmed;
  confirmed.add(suites::confirmed_forms(), "the shipped forms");
  const std::unique_ptr<Device> device =
      open_evaluator(required_nvdisasm({}, context.build.cache), confirmed);
  describe_device(report.environment, device->info());
  report.environment.flags = {"--device", "sass"};
  report.results = run_on(*device, target, {}, path, context);
  std::ranges::move(run_on(*device, target, std::array{std::string(chains_family)}, path, context),
                    std::back_inserter(report.results));
}

class ConformanceTest final : public Catch::ITestInvoker {
 public:
  using Body = std::function<void(Context&, Report&)>;

  explicit ConformanceTest(Body body) : body_(std::move(body)) {}

  void invoke() const override {
    const auto start = std::chrono::steady_clock::now();
    Context context(suites::catalog());
    configure(context);
    Report report{{.command = "run"}};
    body_(context, report);
    report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    name_known_issues(report, context.known);
    std::cout << report_text(report);
    // A GPU that the tools cannot compile for has thrown by now.
    if (summarize(report.results).count(Verdict::unsupported) == report.results.size())
      SKIP("the GPU or the toolkit has none of these ops");
    CHECK(conclude(report, false) == Conclusion::pass);
  }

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
