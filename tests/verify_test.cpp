#include "harness/vectors/verify.hpp"

#include "harness/result/conclusion.hpp"
#include "harness/result/findings.hpp"
#include "suites/data.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

std::vector<Result> verified(std::string_view text, std::optional<Arch> arch = std::nullopt) {
  return verify(text, "file", *shipped_context(), all_paths(), arch);
}

Verdict verdict_on(std::string_view line) { return verified(line).front().verdict; }

TEST_CASE("self.verify.each-path-has-its-own-contract") {
  CHECK(verdict_on("cvt.rni.s32.f32 0x7f800000 -> 0x7fffffff") == Verdict::pass);
  CHECK(verdict_on("cvt.rni.s32.f32 0x7f800000 -> 0x0") == Verdict::fail);
  CHECK(verdict_on("__float2int_rn 0x7f800000 -> 0x0") == Verdict::not_run);
  CHECK(verdict_on("__float2int_rn 0xcf000000 -> 0x0") == Verdict::fail);
  CHECK(verdict_on("prmt.b32 0x80 0x0 0x4448 -> 0xff") == Verdict::pass);
  CHECK(verdict_on("__byte_perm 0x80 0x0 0x4448 -> 0x80") == Verdict::pass);
  CHECK(verdict_on("rem.s32 0xfffffff9 0x2 -> 0x1") == Verdict::pass);
  CHECK(verdict_on("operator%.s32 0xfffffff9 0x2 -> 0x1") == Verdict::fail);
}

TEST_CASE("self.verify.special-values-and-nans-are-held-to-their-documents") {
  for (const auto& [question, right, wrong] : std::vector<std::array<std::string, 3>>{
           {"copysignf 0x7fc00000 0xc0000000", "0xffc00000", "0x7fc00000"},
           {"mul.rn.f64 0x7ff8000000000042 0x4000000000000000", "0x7ff8000000000042", "0x7ff8000000000000"},
           {"mul.rn.f64 0x7ff0000000000042 0x3ff0000000000000", "0x7ff8000000000042", "0x7ff0000000000042"},
           {"mul.f64 0x7ff0000000000042 0x3ff0000000000000", "0x7ff0000000000042", "0x7ff0000000000001"},
           {"fadd.f32 0x7fc00000 0x0", "0x7fffffff", "0x7f800001"},
           {"fadd.ftz.f32 0x00800000 0x0", "0x00800000", "0x0"},
           {"jn 0x3 0x7ff8000000000000", "0x7ff8000000000000", "0x0"},
           {"jnf 0x3 0x7f800000", "0x0", "0x3f800000"},
           {"ynf 0x3 0x0", "0xff800000", "0x7fffffff"},
           {"ynf 0x3 0xbf800000", "0x7fffffff", "0x0"}}) {
    CAPTURE(question);
    CHECK(verdict_on(question + " -> " + right) == Verdict::pass);
    CHECK(verdict_on(question + " -> " + wrong) == Verdict::fail);
  }
}

TEST_CASE("self.verify.a-rounded-tensor-product-has-an-error-bound") {
  const auto all_lanes = [](const std::string& half) {
    std::string text = " 0x";
    for (int lane = 0; lane < 16; ++lane) text += half;
    return text;
  };
  // 16 * (1 + 2^-10)^2 + 0.1 is 16.131265..., which needs rounding.
  const std::string question = "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32" + all_lanes("3c01") +
                               all_lanes("3c01") + " 0x3dcccccd -> ";
  for (const char* near : {"0x41810cd4", "0x41810cd5"}) CHECK(verdict_on(question + near) == Verdict::pass);
  for (const char* far : {"0x41811000", "0x0", "0x7f800000", "0x7fffffff"})
    CHECK(verdict_on(question + far) == Verdict::fail);
}

TEST_CASE("self.verify.freedom-goes-no-further-than-the-documents") {
  CHECK(verdict_on("add.f32 0x7fc00000 0x0 -> 0xffc00123") == Verdict::pass);
  CHECK(verdict_on("add.f32 0x7fc00000 0x0 -> 0x7f800000") == Verdict::fail);
  CHECK(verdict_on("add.f32 0x0 0x80000000 -> 0x80000000") == Verdict::fail);
  CHECK(verdict_on("min.NaN.f16 0x7e00 0x3c00 -> 0x7e00") == Verdict::fail);
  CHECK(verdict_on("add.f16x2 0x7e003c00 0x3c003c00 -> 0xfe014000") == Verdict::pass);
  CHECK(verdict_on("add.f16x2 0x7e003c00 0x3c003c00 -> 0xfe014001") == Verdict::fail);
  CHECK(verdict_on("setp.eq.b32 0x1 0x1 -> 0x3") == Verdict::fail);
  CHECK(verdict_on("add.cc.u32 0xffffffff 0x1 -> 0x0 0x0") == Verdict::fail);
  CHECK(verified("div.u32 0x1 0x0 -> 0x5", sm(90)).front().counts == Counts{.unjudged = 1, .drifted = 1});
  CHECK(verified("div.u32 0x1 0x0 -> 0x5", sm(80)).front().counts == Counts{.unjudged = 1});
}

// No GPU here has these, so the values are worked by hand from the ISA.
TEST_CASE("self.verify.forms-of-sm-100-follow-the-isa") {
  const Summary summary = summarize(verified(R"(
    min.f32 0x40000000 0x7fc00000 0xbf800000 -> 0xbf800000
    max.abs.f32 0x3f800000 0xc0400000 0x40000000 -> 0x40400000
    add.rz.f32x2 0x3f8000003f800000 0x33c0000040000000 -> 0x3f80000040400000
    fma.rn.f32.bf16 0x4000 0x4040 0x3f800000 -> 0x40e00000
    sub.f32.f16 0x3c00 0x40000000 -> 0xbf800000
    cvt.rn.satfinite.e2m1x2.f32 0x40200000 0xc2c80000 -> 0x4f
    cvt.rn.satfinite.e2m3x2.f32 0xffc00000 0x3e000000 -> 0x1f01
    cvt.rn.f16x2.e3m2x2 0x1f21 -> 0x4f00ac00
    cvt.rp.satfinite.ue8m0x2.f32 0x3f800001 0x7f800000 -> 0x80fe
    cvt.rn.bf16x2.ue8m0x2 0x007f -> 0x00403f80
    cvt.rn.satfinite.tf32.f32 0x7f7fffff -> 0x7f7fe000
    cvt.rs.bf16x2.f32 0x3f808000 0x3f808000 0x80007fff -> 0x3f813f80
    cvt.rs.satfinite.e4m3x4.f32 0x3f800000 0x40000000 0x0 0x43e00000 0x12345678 -> 0x3840007e)"));
  CHECK(summary.count(Verdict::pass) == 13);
}

TEST_CASE("self.verify.files-as-people-save-them") {
  const ScratchDirectory scratch;
  write_file(scratch / "v",
             "\xef\xbb\xbf# mine\r\n\r\n  add.u16\t0X7FFF  0x1\t->\t0x8000 # wraps\r\nsetp.eq.b16 1 1->1");
  const Finished finished = cli({"verify", scratch / "v"});
  CHECK(finished.status == 0);
  CHECK(contains(finished.output, "2 cases checked"));
}

TEST_CASE("self.verify.an-unreadable-line-is-named") {
  const auto error_for = [](const std::string& line) {
    return error_of([&] { verified("not.b16 0x0 -> 0xffff\n" + line); });
  };
  CHECK(contains(error_for("nope.b16 0x0 -> 0x0"), "file, line 2: no op matches 'nope.b16'"));
  CHECK(contains(error_for("not.b16 0x10000 -> 0x0"), "line 2: 0x10000 is too wide"));
  CHECK(contains(error_for("not.b64 0x10000000000000000 -> 0x0"), "too wide"));
  CHECK(contains(error_for("not.b16 10 -> 0x0"), "not a bit pattern"));
  CHECK(contains(error_for("not.b16 0x1 0x2 -> 0x0"), "takes 1 operand, not 2"));
  CHECK(contains(error_for("not.b16 0x1 ->"), "expected 'op operand... -> result'"));
  CHECK(contains(error_for("__hadd 0x1 0x1 -> 0x1"), "overloaded"));
  CHECK(contains(error_for(std::string(5000, 'x')), "limit"));
  CHECK(contains(error_of([] { verified("# nothing\n\n"); }), "holds no cases"));
}

TEST_CASE("self.verify.the-reference-matches-a-recording-of-an-h100") {
  const std::string recording = read_text(source_directory / "tests/data/h100.txt", vector_file_limit);
  const std::vector<Result> right = verified(recording, observed_arch);
  const Summary summary = summarize(right);
  CHECK(summary.counts.checked > 20000);
  CHECK(summary.failures() == 0);
  CHECK(summary.counts.drifted == 0);

  // With the lowest bit of each result flipped, no op whose bits are all observed may go unnoticed.
  std::string flipped;
  for (std::string_view rest = recording; !rest.empty();) {
    std::string line(take_line(rest));
    if (line.starts_with('#')) continue;
    constexpr std::string_view digits = "0123456789abcdef";
    line.back() = digits[digits.find(line.back()) ^ 1U];
    flipped += line + "\n";
  }
  const std::vector<Result> wrong = verified(flipped, observed_arch);
  REQUIRE(wrong.size() == right.size());
  std::vector<std::string> unnoticed;
  for (std::size_t i = 0; i < wrong.size(); ++i) {
    const Counts& each = wrong[i].counts;
    // A flip may also hit the one wrong result that a known issue names, or undo it.
    if (each.mismatched + each.drifted + each.known + right[i].counts.known < each.checked + each.unjudged &&
        kernel_of(wrong[i].program).is_observed())
      unnoticed.push_back(wrong[i].program);
  }
  CAPTURE(unnoticed);
  CHECK(unnoticed.empty());
  const Counts counts = summarize(wrong).counts;
  CHECK(counts.mismatched > counts.checked * 9 / 10);
}

}  // namespace
}  // namespace intrincheck::test
