#include "harness/flow/verify.hpp"

#include "harness/report/findings.hpp"
#include "suites/data.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

std::vector<Result> verified(std::string_view text, std::optional<Arch> arch = std::nullopt) {
  Context context(suites::catalog());
  for (const std::string_view file : suites::known_issues())
    context.known.add(file, "shipped", context.catalog);
  return verify(text, "file", context, all_paths(), arch);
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
        program_of(wrong[i].program).is_observed())
      unnoticed.push_back(wrong[i].program);
  }
  CAPTURE(unnoticed);
  CHECK(unnoticed.empty());
  const Counts counts = summarize(wrong).counts;
  CHECK(counts.mismatched > counts.checked * 9 / 10);
}

}  // namespace
}  // namespace intrincheck::test
