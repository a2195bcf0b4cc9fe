// The built program, as users call it.
#include <algorithm>
#include <thread>

#include "harness/device/gpu/gpu.hpp"
#include "harness/result/json.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

TEST_CASE("self.cli.bad-input-gets-one-line-and-status-2") {
  check_refusal({}, "a command is needed");
  check_refusal({"run", "--frobnicate"}, "--frobnicate");
  check_refusal({"run", "--tier", "slow"}, "slow");
  check_refusal({"run", "--seed", "-1"}, "-1");
  check_refusal({"list", "dp4a.s32.u33"}, "dp4a.s32.u32");
  check_refusal({"compile", "--arch", "sm_61"}, "sm_61");
  check_refusal({"compile", "--path", "sass"}, "sass");
  check_refusal({"compile", "dp4a.s32.u32", "--path", "builtin"}, "on the asm path");
  check_refusal({"compile", "brev.b32", "--nvrtc", "/nowhere/libnvrtc.so"}, "cannot load NVRTC");
  check_refusal({"compile", "brev.b32", "--ptxas", "no-such-ptxas"}, "no-such-ptxas");
  check_refusal({"compile", "brev.b32", "--json", "/nowhere/out.json"}, "/nowhere/out.json");
  check_refusal({"eval", "add.f16", "0x10000", "0x0"}, "too wide");
  check_refusal({"eval", "add.f16", "0x1"}, "takes 2 operands");
  check_refusal({"verify", "/nowhere/vectors.txt"}, "No such file");
  check_refusal({with_mock_driver(), "MOCK_DRIVER=broken", "run"}, "could not start");
  check_refusal({with_mock_driver(), "run", "--device", "3"}, "no GPU 3");
  if (!driver_is_installed()) check_refusal({"run"}, "no NVIDIA driver");
}

TEST_CASE("self.cli.no-output-overwrites-an-input-or-another-output") {
  const ScratchDirectory scratch;
  const std::string stored = read_file(source_directory / "tests/data/report-v1.json", mebibyte);
  const std::string a = scratch / "a.json";
  write_file(a, stored);
  fs::create_symlink(a, scratch / "link");
  fs::create_hard_link(a, scratch / "twin");
  for (const char* name : {"a.json", "./a.json", "link", "twin"}) {
    check_refusal({"diff", a, a, "--json", scratch / name}, "would overwrite");
    check_refusal({"merge", a, "--html", scratch / name}, "would overwrite");
    check_refusal({"verify", a, "--junit", scratch / name}, "would overwrite");
    check_refusal({"compile", "brev.b32", "--known-issues", a, "--json", scratch / name}, "would overwrite");
  }
  CHECK(read_file(a, mebibyte) == stored);
  check_refusal({"compile", "brev.b32", "--json", scratch / "x", "--html", scratch / "x"},
                "which is also --json");
  CHECK(cli({"merge", a, "--json", "/dev/null", "--html", "/dev/null"}).status == 1);
}

TEST_CASE("self.cli.a-killed-run-leaves-no-temporary-folder") {
  const ScratchDirectory scratch;
  const fs::path temporary = scratch / "tmp";
  make_directories(temporary);
  const fs::path killer = write_script(
      scratch / "ptxas", "[ -f module.ptx ] && kill -KILL $PPID\nexec " + tool_or_skip("ptxas") + " \"$@\"");
  REQUIRE(cli({"TMPDIR=" + temporary.string(), "compile", "brev.b32", "--arch", "sm_90", "--ptxas", killer})
              .status > 128);
  for (int wait = 0; wait < 500 && !fs::is_empty(temporary); ++wait)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  CHECK(fs::is_empty(temporary));
}

TEST_CASE("self.cli.list-and-eval") {
  CHECK(cli({"list", "__hmin_nan"}).output == "min.NaN.f16\t__hmin_nan\nmin.NaN.bf16\t__hmin_nan\n");
  CHECK(cli({"list", "add.bf16", "--path", "asm", "--arch", "sm_80"}).output.empty());
  CHECK(contains(cli({"eval", "fma.rn.f32", "0x3f800800", "0x3f800800", "0xbf801000"}).output,
                 "want 0x33800000"));
  CHECK(contains(cli({"eval", "max.s32", "-100", "5"}).output, "want 0x00000005 (5)"));
  CHECK(contains(cli({"eval", "add.f16", "1.5", "-0.25"}).output, "want 0x3d00 (1.25)"));
  const std::string by_zero = cli({"eval", "div.s32", "1", "0", "--arch", "sm_90"}).output;
  CHECK(contains(by_zero, "want unspecified"));
  CHECK(contains(by_zero, "observed on sm_90: 0xffffffff"));

  const std::string missing = cli({"list", "--missing"}).output;
  CHECK(contains(missing, "__nv_fp128_sqrt\t"));
  CHECK_FALSE(contains(missing, "__vadd4"));
  CHECK_FALSE(contains(missing, "__shfl"));
}

TEST_CASE("self.cli.compile-tells-native-from-emulated-from-absent") {
  const ScratchDirectory scratch;
  REQUIRE(cli({"compile", "add.bf16", "--arch", "sm_80,sm_90", "--json", scratch / "r.json"}).status == 0);
  std::map<std::string, std::string> found;
  for (const Result& result : read_report(scratch / "r.json").results)
    found[result.program + " " + result.arch] = result.code.lowering + result.note;
  CHECK(found["add.bf16 sm_80"] == "needs sm_90 or later");
  CHECK(found["add.bf16 sm_90"] == "native");
  CHECK(found["__hadd.bf16 sm_80"] == "emulated");
  CHECK(found["__hadd.bf16 sm_90"] == "native");
}

TEST_CASE("self.cli.a-gpu-that-writes-nothing-fails") {
  const ScratchDirectory scratch;
  const Finished finished = cli(
      {with_mock_driver(), "run", "brev.b32", "--arch", "sm_75,sm_90,sm_100", "--json", scratch / "r.json"});
  CHECK(finished.status == 1);
  CHECK(contains(finished.output, "again: intrincheck run __brev --path builtin --arch sm_90 --seed 1"));
  CHECK(contains(finished.output,
                 "The code for sm_75 was lowered by the driver's JIT and ran on sm_90 hardware."));
  const Report report = read_report(scratch / "r.json");
  CHECK(report.environment.gpus.at(0).name == "Mock GPU");
  REQUIRE(report.results.size() == 6);
  CHECK(report.results[0].execution == Execution::jit);
  CHECK(report.results[1].execution == Execution::native);
  CHECK(report.results[2].verdict == Verdict::not_run);
  CHECK(to_json(report) == read_text(scratch / "r.json", mebibyte));
}

TEST_CASE("self.cli.hardware-tests-skip-only-without-a-driver") {
  const auto status_with = [](Command words) {
    words.insert(words.begin(), {"env", "-u", "INTRINCHECK_REQUIRE_GPU"});
    words.insert(words.end(), {program_directory() / "intrincheck-ctest", "gpu.dot.asm"});
    return run_process(words, std::chrono::minutes(1)).status;
  };
  constexpr int skipped = 4;
  const auto fails = [&](const Command& words) {
    return status_with(words) != 0 && status_with(words) != skipped;
  };
  CHECK(fails({with_mock_driver(), "MOCK_DRIVER=broken"}));
  CHECK(fails({with_mock_driver()}));
  if (driver_is_installed()) return;
  CHECK(status_with({}) == skipped);
  CHECK(fails({"INTRINCHECK_REQUIRE_GPU=1"}));
}

TEST_CASE("self.cli.mutate-catches-its-faults") {
  const Finished finished =
      cli({"mutate", "--device", "model", "dot", "fma.rn*f16x2", "cvt.rn.f16.*", "setp.lt.*"});
  CAPTURE(finished.output);
  CHECK(finished.status == 0);
  CHECK(contains(finished.output, " 0 could not run"));
}

}  // namespace
}  // namespace intrincheck::test
