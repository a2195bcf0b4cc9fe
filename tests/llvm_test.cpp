// The ir path, through real releases of LLVM and the model.
#include <algorithm>

#include "harness/result/conclusion.hpp"
#include "harness/result/json.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

Report run_on_model(const std::string& llc, const Command& more) {
  const ScratchDirectory scratch;
  Command words{"run", "--device", "model", "--path", "ir", "--llc", llc, "--json", scratch / "r.json"};
  words.insert(words.end(), more.begin(), more.end());
  const Finished finished = cli(words);
  CAPTURE(finished.output);
  REQUIRE(finished.status < 2);
  return read_report(scratch / "r.json");
}

TEST_CASE("self.llvm.two-releases-show-their-known-defects-and-no-others") {
  for (const auto& [llc, has_bf16_ftz_defect] : {std::pair("llc-19", true), std::pair("llc-22", false)}) {
    const Report report = run_on_model(tool_or_skip(llc), {});
    const Summary summary = summarize(report.results);
    CAPTURE(llc, summary.stopped_failing);
    CHECK(summary.failures() == 0);
    CHECK(summary.stopped_failing.empty());
    CHECK(summary.count(Verdict::pass) > 6000);
    CHECK(summary.known.contains("llvm-frem-inexact"));
    CHECK(summary.known.contains("llvm-bf16-ftz-modifier") == has_bf16_ftz_defect);
    CHECK_FALSE(summary.judged_hardware);
  }
}

TEST_CASE("self.llvm.the-report-says-what-came-out") {
  const Report report =
      run_on_model(tool_or_skip("llc-22"), {"--opt", "none", "--arch", "sm_75,sm_90", "fmuladd.f32",
                                            "fadd.bf16", "nvvm.idp4a.s.u", "asm.dp4a.s32.u32"});
  std::map<std::string, Result> results;
  for (const Result& result : report.results) results[result.program + " " + result.arch] = result;
  CHECK(results["fmuladd.f32 sm_90"].note == "fused");
  CHECK(results["fadd.bf16 sm_75"].code.lowering == "emulated");
  CHECK(results["fadd.bf16 sm_90"].code.lowering == "native");
  for (const char* dot : {"nvvm.idp4a.s.u sm_90", "asm.dp4a.s32.u32 sm_90"}) {
    CHECK(results[dot].verdict == Verdict::pass);
    CHECK(results[dot].code.instructions == std::vector<std::string>{"dp4a.s32.u32"});
  }
  CHECK(run_on_model(tool_or_skip("llc-19"), {"nvvm.idp4a.s.u", "xor.i32"}).results.back().note ==
        "needs LLVM 20 or later");
}

TEST_CASE("self.llvm.planted-faults-in-byte-vectors-are-caught") {
  // Each is an llc that first rewrites its input, as a faulty lowering would.
  const std::vector<std::pair<std::string, std::string>> faults{
      {"s/= srem <4 x i8>/= urem <4 x i8>/", "srem.v4i8"},
      {"s/= sext <4 x i1>/= zext <4 x i1>/", "sext.v4i8.v4i1(icmp.ugt.v4i8(a,b))"},
      {"s/<i8 128, i8 128, i8 128, i8 128>/<i8 128, i8 255, i8 255, i8 255>/", "xor.v4i8(a,0x80808080)"},
      {"s/align 1$/align 4/", "load.align1.v4i8"},
      {"s/align 1$/align 4/", "store.align1.v4i8"}};
  const std::string llc = tool_or_skip("llc-22");
  const ScratchDirectory scratch;
  for (const auto& [rewrite, program] : faults) {
    CAPTURE(program);
    const fs::path faulty =
        write_script(scratch / ("llc" + std::to_string(rewrite.size())),
                     "[ -f module.ll ] && sed -i '" + rewrite + "' module.ll\nexec " + llc + " \"$@\"");
    const Report report = run_on_model(faulty, {"--opt", "none", "--llc", llc, "*.v4i8"});
    std::vector<Verdict> verdicts;
    for (const Result& result : report.results) {
      if (result.program == program) verdicts.push_back(result.verdict);
    }
    CHECK(verdicts == std::vector{Verdict::fail, Verdict::pass});
  }
}

TEST_CASE("self.llvm.cuda-source-with-and-without-fmad") {
  const ScratchDirectory scratch;
  REQUIRE(cli({"run", "--device", "model", "contraction", "__fadd_rn(__fmul_rn(a,b),c)",
               "--nvrtc-flags=--fmad=true", "--nvrtc-flags=--fmad=false", "--json", scratch / "r.json"})
              .status == 0);
  std::vector<std::string> notes;
  for (const Result& result : read_report(scratch / "r.json").results) {
    CHECK(result.verdict == Verdict::pass);
    if (result.program == "contract.f32") notes.push_back(result.note);
  }
  CHECK(notes == std::vector<std::string>{"fused", "unfused"});
}

}  // namespace
}  // namespace intrincheck::test
