// Kernels that fault or hang, on the mock driver.
#include "harness/report/json.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

Report run_with_driver(const std::string& mode) {
  const ScratchDirectory scratch;
  const Finished finished = cli({with_mock_driver(), "MOCK_DRIVER=" + mode, "run", "brev.*", "--path", "asm",
                                 "-j1", "--time-limit", "3", "--json", scratch / "r.json"});
  CHECK(finished.status == 1);
  return read_report(scratch / "r.json");
}

TEST_CASE("self.device.the-run-goes-on-after-a-fault") {
  const Report report = run_with_driver("fault");
  CHECK(contains(report.results.at(0).findings.at(0).message, "the kernel failed: MOCK_ERROR"));
  CHECK(report.results.at(1).counts.checked > 0);
  CHECK(report.complete);
}

TEST_CASE("self.device.a-lost-gpu-keeps-the-report-and-passes-nothing") {
  for (const auto& [mode, message] :
       {std::pair("lost", "the kernel failed"), std::pair("hang", "did not finish in 3 s")}) {
    const Report report = run_with_driver(mode);
    CHECK(contains(report.results.at(0).findings.at(0).message, message));
    CHECK(report.results.at(1).verdict == Verdict::not_run);
    CHECK_FALSE(report.complete);
  }
}

}  // namespace
}  // namespace intrincheck::test
