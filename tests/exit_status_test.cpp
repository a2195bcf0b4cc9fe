// Status 0 means that something was judged, and status 2 that the machine is at fault.
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

TEST_CASE("self.status.judging-nothing-is-no-pass") {
  const ScratchDirectory scratch;
  write_file(scratch / "v", "div.u32 0x1 0x0 -> 0x5\n");
  for (Command words : std::vector<Command>{{with_mock_driver(), "run", "brev.b32", "--arch", "sm_100"},
                                            {with_mock_driver(), "MOCK_MAJOR=8", "run", "wgmma"},
                                            {"run", "--device", "model", "--path", "asm", "brev.b32"},
                                            {"hunt", "--device", "model", "--path", "asm", "--seconds", "1"},
                                            {"compile", "add.f32x2", "--arch", "sm_80"},
                                            {"verify", scratch / "v"}}) {
    const Finished finished = cli(words);
    CAPTURE(words, finished.output);
    CHECK(finished.status == 2);
    CHECK(contains(finished.output, "No verdict: nothing was judged."));
    words.emplace_back("--strict");
    CHECK(cli(words).status == 2);
  }
  CHECK(cli({with_mock_driver(), "MOCK_MAJOR=7", "run", "brev.b32"}).status != 0);
}

TEST_CASE("self.status.strict-fails-on-what-was-not-run") {
  CHECK(cli({"run", "--device", "model", "brev.b32"}).status == 0);
  CHECK(cli({"run", "--device", "model", "brev.b32", "--strict"}).status == 1);
  CHECK(cli({"run", "--device", "model", "brev.b32", "--path", "builtin", "--strict"}).status == 0);
}

TEST_CASE("self.status.an-op-that-the-compiler-makes-unjudgeable-is-no-pass") {
  const ScratchDirectory scratch;
  const auto run_with = [&](const std::string& instruction) {
    const fs::path llc =
        write_script(scratch / "llc", tool_or_skip("llc-22") +
                                          " \"$@\" || exit\n[ -f module.ptx ] && sed -i s/div.rn.f32/" +
                                          instruction + "/ module.ptx\nexit 0");
    return cli(
        {"run", "--device", "model", "--llc", llc, "--opt", "none", "--path", "ir", "fdiv.f32", "fadd.f32"});
  };
  CHECK(run_with("div.rn.f32").status == 0);
  CHECK(run_with("div.approx.f32").status == 1);
  const Finished unknown = run_with("frob.f32");
  CAPTURE(unknown.output);
  CHECK(unknown.status != 0);
}

TEST_CASE("self.status.only-an-empty-shard-is-left-for-merge") {
  const ScratchDirectory scratch;
  for (const auto& [path, status] : {std::pair("builtin", 0), std::pair("asm", 2)}) {
    Command merge{"merge"};
    for (const std::string shard : {"1", "2", "3"}) {
      merge.push_back(scratch / shard);
      CHECK(cli({"run", "--device", "model", "--path", path, "brev.b32", "--shard", shard + "/3", "--json",
                 merge.back()})
                .status == status);
    }
    CHECK(cli(merge).status == status);
  }
}

TEST_CASE("self.status.a-required-gpu-that-cannot-be-used-fails-its-tests") {
  const Finished finished =
      run_process({"env", with_mock_driver(), "MOCK_MAJOR=6", "INTRINCHECK_REQUIRE_GPU=1",
                   program_directory() / "intrincheck-ctest", "gpu.dot.asm"},
                  std::chrono::minutes(1));
  constexpr int skipped = 4;
  CHECK(finished.status != 0);
  CHECK(finished.status != skipped);
}

TEST_CASE("self.status.a-bad-environment-is-one-line-and-no-failing-op") {
  for (const char* mode : {"old", "full", "no-jit"})
    check_refusal({with_mock_driver(), std::string("MOCK_DRIVER=") + mode, "run", "brev.*", "popc.*"},
                  "could not");
}

TEST_CASE("self.status.the-driver-keeps-no-compiled-code") {
  CHECK(cli({with_mock_driver(), "MOCK_DRIVER=caching", "CUDA_CACHE_DISABLE=0", "run", "brev.b32", "--ptxas",
             "jit"})
            .status == 1);
}

TEST_CASE("self.status.a-sweep-fits-a-display-watchdog") {
  // The mock's kernels write nothing, and an op that is wrong in its quick cases gets no sweep.
  const ScratchDirectory scratch;
  write_file(scratch / "k.toml", R"(format_version = 1
[[issue]]
id = "mock"
summary = "writes nothing"
evidence = "planted"
stage = "hardware"
programs = ["abs.s32"]
gives = "0xa5a5a5a5"
)");
  const Reported run = reported({with_mock_driver(), "MOCK_DRIVER=watchdog", "run", "--tier", "full",
                                 "--path", "asm", "abs.s32", "--known-issues", scratch / "k.toml"});
  const Result& result = run.report.results.at(0);
  CAPTURE(run.output);
  CHECK_FALSE(result.digest.empty());
  CHECK_FALSE(contains(run.output, "the kernel failed"));
}

}  // namespace
}  // namespace intrincheck::test
