// Kernels that fault or hang, runs that are killed, and several GPUs, on the mock driver.
#include <algorithm>

#include "harness/result/json.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

/// The mock's kernels write nothing, so each result that ran is a failure with cases.
Finished run_with_driver(const std::string& mode, const fs::path& report, const Command& more = {}) {
  Command words{with_mock_driver(),
                "MOCK_DRIVER=" + mode,
                "MOCK_GPUS=2",
                "MOCK_FILE=" + (report.parent_path() / "lock").string(),
                "run",
                "brev.*",
                "popc.*",
                "--path",
                "asm",
                "-j1",
                "--time-limit",
                "2",
                "--json",
                report};
  words.insert(words.end(), more.begin(), more.end());
  return cli(words);
}

TEST_CASE("self.device.the-run-goes-on-after-a-fault-or-a-hang") {
  for (const auto& [mode, symptom] :
       {std::pair("fault", Symptom::fault), std::pair("exclusive", Symptom::fault),
        std::pair("hang", Symptom::kernel_hang)}) {
    CAPTURE(mode);
    const ScratchDirectory scratch;
    const Finished finished = run_with_driver(mode, scratch / "r.json");
    CHECK(finished.status == 1);
    const Report report = read_report(scratch / "r.json");
    REQUIRE(report.results.size() == 4);
    CHECK(report.results.front().findings.at(0).symptom == symptom);
    CHECK(report.results.back().counts.mismatched > 0);
    CHECK(report.complete);
    CHECK_FALSE(fs::exists(scratch / "r.json.journal"));
  }
}

TEST_CASE("self.device.a-jit-that-hangs-or-crashes-costs-only-its-ops") {
  for (const auto& [mode, symptom] :
       {std::pair("jit-hang", Symptom::compiler_hang), std::pair("jit-crash", Symptom::compiler_crash)}) {
    CAPTURE(mode);
    const ScratchDirectory scratch;
    CHECK(run_with_driver(mode, scratch / "r.json", {"--ptxas", "jit"}).status == 1);
    const Report report = read_report(scratch / "r.json");
    CHECK(report.complete);
    REQUIRE(report.results.size() == 4);
    for (const Result& result : report.results) {
      const Finding& finding = result.findings.at(0);
      CHECK(finding.symptom == (result.op.starts_with("brev") ? symptom : Symptom::wrong_result));
      if (finding.symptom == symptom) CHECK(finding.stage == Stage::driver_jit);
    }
  }
}

TEST_CASE("self.device.a-known-fault-of-the-hardware-or-the-jit-matches") {
  for (const auto& [mode, keys] :
       {std::pair("fault", "stage = 'hardware'\ndiagnostic = 'MOCK_ERROR'"),
        std::pair("fault", "stage = 'driver-jit'\ndiagnostic = 'MOCK_ERROR'"),
        std::pair("jit-crash", "stage = 'driver-jit'\ndiagnostic = 'signal 11'")}) {
    CAPTURE(mode, keys);
    const ScratchDirectory scratch;
    write_file(scratch / "k.toml", std::string("format_version = 1\n[[issue]]\nid = 'i'\nsummary = "
                                               "'s'\nevidence = 'e'\nprograms = 'brev.b32'\n") +
                                       keys);
    Command words{with_mock_driver(),
                  std::string("MOCK_DRIVER=") + mode,
                  "run",
                  "brev.b32",
                  "--path",
                  "asm",
                  "--ptxas",
                  "jit"};
    CHECK(cli(words).status == 1);
    words.insert(words.end(), {"--known-issues", scratch / "k.toml"});
    CHECK(reported(words).report.results.at(0).verdict == Verdict::known);
  }
}

TEST_CASE("self.device.a-ctest-test-goes-on-after-a-fault") {
  const Finished finished = run_process({"env", with_mock_driver(), "MOCK_DRIVER=seldom",
                                         program_directory() / "intrincheck-ctest", "gpu.bit.asm"},
                                        std::chrono::minutes(5));
  CHECK(finished.status != 0);
  CHECK(contains(finished.output, "the kernel failed: MOCK_ERROR"));
  CHECK_FALSE(contains(finished.output, "was lost"));
}

TEST_CASE("self.device.a-hunt-goes-on-after-faults") {
  const ScratchDirectory scratch;
  CHECK(cli({with_mock_driver(), "MOCK_DRIVER=seldom", "hunt", "brev.b32", "popc.b32", "--path", "asm",
             "--seconds", "2", "--json", scratch / "r.json"})
            .status == 1);
  const Report report = read_report(scratch / "r.json");
  CHECK(report.complete);
  // More than two processes' worth of launches.
  CHECK(report.results.at(0).chains.count > 100);
  const auto has = [&](const auto& is_wanted) {
    return std::ranges::any_of(
        report.results, [&](const Result& each) { return std::ranges::any_of(each.findings, is_wanted); });
  };
  CHECK(has([](const Finding& each) { return contains(each.message, "the kernel failed: MOCK_ERROR"); }));
  CHECK(has([](const Finding& each) { return each.actual.bits == "0xa5a5a5a5"; }));
}

TEST_CASE("self.device.a-lost-gpu-keeps-the-report-and-passes-nothing") {
  const ScratchDirectory scratch;
  CHECK(run_with_driver("lost", scratch / "r.json").status == 1);
  const Report report = read_report(scratch / "r.json");
  CHECK(report.results.at(0).verdict == Verdict::fail);
  CHECK(report.results.at(1).verdict == Verdict::not_run);
  CHECK_FALSE(report.complete);
}

TEST_CASE("self.device.a-killed-run-resumes") {
  const ScratchDirectory scratch;
  const fs::path file = scratch / "r.json";
  REQUIRE(run_with_driver("", scratch / "whole.json").status == 1);
  REQUIRE(run_with_driver("killed", file).status > 128);
  REQUIRE_FALSE(fs::exists(file));
  const Finished other = run_with_driver("", file, {"--resume", "--seed", "2"});
  CHECK(other.status == 2);
  CHECK(contains(other.output, "cannot resume"));

  const std::string journal = read_file(scratch / "r.json.journal", mebibyte);
  CHECK(contains(run_with_driver("", file, {"--resume"}).output, "Resuming with 1 result finished"));
  CHECK(read_report(file).results == read_report(scratch / "whole.json").results);

  write_file(scratch / "r.json.journal", replace_all(journal, "\"fail\"", "\"pass\""));
  CHECK(contains(run_with_driver("", file, {"--resume"}).output, "Resuming with 0 results finished"));
  CHECK(read_report(file).results == read_report(scratch / "whole.json").results);
}

TEST_CASE("self.device.all-runs-everything-on-each-gpu") {
  const ScratchDirectory scratch;
  CHECK(run_with_driver("", scratch / "r.json", {"--device", "all"}).status == 1);
  const Report report = read_report(scratch / "r.json");
  CHECK(report.environment.gpus.size() == 2);
  for (const char* device : {"0", "1"})
    CHECK(std::ranges::count(report.results, device, &Result::device) == 4);
}

}  // namespace
}  // namespace intrincheck::test
