// Faults in real kernels, compiled by NVRTC, on the model and on a GPU. Each must be caught with a true
// witness.
#include <algorithm>

#include "harness/catch/hardware.hpp"
#include "harness/device/ptx/model.hpp"
#include "harness/result/findings.hpp"
#include "suites/data.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

/// An op whose kernel runs other code. Its own instruction stays, unused, so that only values can give it
/// away.
Op planted(std::string_view name, const std::string& code) {
  Op op = op_named(name);
  op.code += " " + code;
  op.selection.helpers = {"*"};
  return op;
}

Shown reference_for(std::string_view kernel, const Finding& finding) {
  std::vector<Bits> words;
  words.reserve(finding.operands.size());
  for (const Shown& operand : finding.operands) words.push_back(parse_hex(operand.bits).value().front());
  return evaluate_case(kernel_of(kernel), words).observed.front();
}

void check_planted_faults(Device& device) {
  struct Planted {
    std::string_view op;
    std::string code;
    std::string_view computes;
  };
  const std::vector<Planted> faults{{"dp4a.s32.u32", "dp4a.u32.s32 @0, $0, $1, $2;", "dp4a.u32.s32"},
                                    {"div.s32", "div.u32 @0, $0, $1;", "div.u32"},
                                    {"fma.rn.f32", ".reg .f32 p; mul.rn.f32 p, $0, $1; add.rn.f32 @0, p, $2;",
                                     "add.rn.f32(mul.rn.f32(a,b),c)"},
                                    {"fma.rn.f16", ".reg .b16 p; mul.rn.f16 p, $0, $1; add.rn.f16 @0, p, $2;",
                                     "add.rn.f16(mul.rn.f16(a,b),c)"},
                                    {"min.NaN.f16", "min.f16 @0, $0, $1;", "min.f16"},
                                    {"add.rn.f16x2", "add.rn.ftz.f16x2 @0, $0, $1;", "add.rn.ftz.f16x2"}};
  for (const Planted& fault : faults) {
    CAPTURE(fault.op);
    Context context(suites::catalog());
    const Op op = planted(fault.op, fault.code);
    const std::vector<Result> results = run_kernels({plain_kernel(op), kernel_of(fault.op)}, device, context);
    CHECK(results[1].verdict == Verdict::pass);
    REQUIRE(results[0].verdict == Verdict::fail);
    REQUIRE(results[0].counts.mismatched > 0);
    for (const Finding& finding : results[0].findings) {
      CHECK(finding.actual == reference_for(fault.computes, finding));
      CHECK(finding.actual != reference_for(fault.op, finding));
    }
  }

  Context context(suites::catalog());
  const Op silent = planted("brev.b32", "exit;");
  const Op trapping = planted("brev.b32", "trap;");
  const std::vector<Result> results = run_kernels({plain_kernel(silent)}, device, context);
  REQUIRE(results[0].verdict == Verdict::fail);
  CHECK(results[0].findings.front().actual.bits == "0xa5a5a5a5");
  CHECK(results[0].counts.mismatched + 2 > results[0].counts.checked);
  const std::vector<Result> trapped = run_kernels({plain_kernel(trapping)}, device, context);
  REQUIRE(trapped[0].verdict == Verdict::fail);
  CHECK(trapped[0].findings.front().symptom == Symptom::fault);
  CHECK(run_kernels({kernel_of("popc.b32")}, device, context).at(0).verdict == Verdict::pass);
}

TEST_CASE("self.faults.planted-faults-are-caught-on-the-model") {
  check_planted_faults(*open_model(suites::catalog()));
}

std::unique_ptr<Device> gpu_or_skip() { return open_gpu(allotted_gpu_or_skip(), std::chrono::seconds(30)); }

TEST_CASE("gpu.self.planted-faults-are-caught") { check_planted_faults(*gpu_or_skip()); }

TEST_CASE("gpu.self.one-wrong-bit-in-a-sweep-is-caught") {
  const std::unique_ptr<Device> gpu = gpu_or_skip();
  Context context(suites::catalog());
  context.tier = Tier::full;
  for (const std::string_view text : suites::ledgers()) context.ledger.add(text, "the shipped ledger");
  const Op op = planted("brev.b32", ".reg .pred q; setp.eq.u32 q, $0, 0xdeadbeef; @q xor.b32 @0, @0, 0x100;");
  const Result result = run_kernels({plain_kernel(op)}, *gpu, context).front();
  REQUIRE(result.verdict == Verdict::fail);
  CHECK(result.counts.mismatched == 1);
  REQUIRE(result.findings.size() == 1);
  CHECK(result.findings[0].operands[0].bits == "0xdeadbeef");
  CHECK(result.findings[0].expected.bits == "0xf77db57b");
  CHECK(result.findings[0].actual.bits == "0xf77db47b");
}

TEST_CASE("self.faults.selection-shows-emulation-and-a-lost-route") {
  Op emulated = op_named("__dp4a.u32");
  emulated.code = "@0 = $2; for (int k = 0; k < 32; k += 8) @0 += ($0 >> k & 255) * ($1 >> k & 255);";
  Op padded = op_named("add.rn.f32");
  padded.code += " mul.rn.f32 @0, @0, 0f3f800000;";
  Op rerouted = op_named("__brev");
  rerouted.code = R"(asm("/* intrincheck */ brev.b32 %0, %1;" : "=r"(@0) : "r"($0));)";

  Context context(suites::catalog());
  const std::vector<Result> results =
      run_kernels({plain_kernel(emulated), plain_kernel(padded), plain_kernel(rerouted)},
                  *open_model(suites::catalog()), context);
  const std::array<std::string_view, 3> reasons{"expected dp4a.u32.u32", "mul.rn.f32",
                                                "the suite's own inline PTX"};
  for (std::size_t i = 0; i < results.size(); ++i) {
    REQUIRE(results[i].verdict == Verdict::fail);
    CHECK(results[i].counts.mismatched == 0);
    CHECK(contains(results[i].findings.front().message, reasons.at(i)));
  }
}

}  // namespace
}  // namespace intrincheck::test
