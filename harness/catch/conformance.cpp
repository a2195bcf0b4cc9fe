// The suite as Catch2 tests: for each family and path, one that compiles it and one that runs it.
//
// INTRINCHECK_TIER=full makes the hardware tests sweep, and INTRINCHECK_KNOWN_ISSUES names a file of more
// issues.
#include <iostream>
#include <set>

#include <catch2/catch_session.hpp>
#include <catch2/interfaces/catch_interfaces_test_invoker.hpp>

#include "harness/catch/hardware.hpp"
#include "harness/device/relay.hpp"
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

class FamilyTest final : public Catch::ITestInvoker {
 public:
  FamilyTest(std::string_view family, Path path, bool on_hardware)
      : family_(family), path_(path), on_hardware_(on_hardware) {}

  void invoke() const override {
    const std::unique_ptr<Device> gpu = on_hardware_ ? gpu_or_skip() : nullptr;
    const std::unique_ptr<Device> relay =
        gpu && family_ == chains_family ? std::make_unique<Relay>(*gpu, BuildSettings{}.time_limit) : nullptr;
    Device* const device = relay ? relay.get() : gpu.get();
    const auto start = std::chrono::steady_clock::now();
    Context context(suites::catalog());
    configure(context);
    const std::vector<Arch> archs =
        device != nullptr ? std::vector{device->info().arch.value()} : default_archs();
    Report report{{.command = on_hardware_ ? "run" : "compile"}, results_of(device, archs, context)};
    if (context.tier == Tier::full) report.environment.flags = {"--tier", "full"};
    report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    name_known_issues(report, context.known);
    std::cout << report_text(report);
    const Summary summary = summarize(report.results);
    if (summary.count(Verdict::unsupported) == report.results.size()) SKIP("this GPU has none of these ops");
    CHECK(summary.failures() == 0);
    CHECK_FALSE((device != nullptr && device->is_lost()));
    CHECK(summary.count(Verdict::pass) + summary.count(Verdict::known) > 0);
  }

 private:
  std::vector<Result> results_of(Device* device, const std::vector<Arch>& archs, Context& context) const {
    const std::vector<Toolchain> toolchains = make_toolchains({}, {&path_, 1}, context.build.cache);
    if (family_ == chains_family)
      return search({context.catalog.select({}, {&path_, 1}), archs, toolchains}, *device, context);
    Plan plan = make_plan(suites::select_programs({&family_, 1}, {&path_, 1}), archs, toolchains);
    if (device != nullptr) {
      run_plan(plan, *device, context);
    } else {
      check_compilation(plan, context);
    }
    return plan.results();
  }

  std::string family_;
  Path path_;
  bool on_hardware_;
};

/// Names each test "gpu.f16.asm" or "compile.f16.asm", and tags it with the three words.
void register_tests() {
  // Catch2 keeps only references to the names.
  static std::set<std::string> texts;
  auto families = suites::families();
  families.insert(families.end(), {{chains_family, Path::inline_asm}, {chains_family, Path::builtin}});
  for (const auto& [family, path] : families) {
    for (const std::string kind : {"compile", "gpu"}) {
      if (path == Path::ir || (family == chains_family && kind == "compile")) continue;
      const std::string& name =
          *texts.insert(kind + "." + std::string(family) + "." + std::string(name_of(path))).first;
      const std::string& tags = *texts.insert("[" + replace_all(name, ".", "][") + "]").first;
      const Catch::AutoReg registered(Catch::Detail::make_unique<FamilyTest>(family, path, kind == "gpu"),
                                      CATCH_INTERNAL_LINEINFO, {}, {name, tags});
    }
  }
}

}  // namespace
}  // namespace intrincheck

int main(int argc, char** argv) {
  intrincheck::register_tests();
  return Catch::Session().run(argc, argv);
}
