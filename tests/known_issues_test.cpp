#include "harness/result/conclusion.hpp"
#include "harness/vectors/verify.hpp"
#include "suites/data.hpp"
#include "tests/support/fake_gpu.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

constexpr std::string_view odd_entry = R"toml(format_version = 1
[[issue]]
id = "odd"
summary = "not.b16 of 7 is one too low"
stage = "ptxas"
programs = ["not.b16"]
when = "setp.eq.b16(a, 0x7)"
gives = "0xfff7"
evidence = "planted"
)toml";

Result run_with(const std::string& toml, Bits input, Bits result) {
  Context context(suites::catalog());
  context.tier = Tier::full;
  context.known.add(toml, "test", context.catalog);
  const Flaw flaw{[=](const Terms& x, const Term& right) { return select(x[0] == input, result, right); }};
  return run_kernels({kernel_of("not.b16")}, *fake_gpu(flaw), context).front();
}

TEST_CASE("self.known-issues.an-entry-covers-only-its-own-fault") {
  const std::string toml(odd_entry);
  const Result known = run_with(toml, 7, 0xfff7);
  CHECK(known.verdict == Verdict::known);
  CHECK(known.counts.mismatched == 0);
  CHECK(known.findings.at(0).known == "odd");

  CHECK(run_with(toml, 7, 0xfff6).verdict == Verdict::fail);
  CHECK(run_with(toml, 9, 0xfff7).verdict == Verdict::fail);
  for (const char* restriction : {"versions = \"1.0-2.5\"", "archs = [\"sm_80\"]", "paths = [\"builtin\"]"}) {
    CHECK(run_with(toml + restriction, 7, 0xfff7).verdict == Verdict::fail);
  }
  CHECK(run_with(toml + "versions = \"12.0 - 99\"", 7, 0xfff7).verdict == Verdict::known);
}

TEST_CASE("self.known-issues.one-that-stops-failing-is-reported") {
  const Result result = run_with(std::string(odd_entry), 7, 0xfff8);
  CHECK(result.verdict == Verdict::pass);
  CHECK(summarize({&result, 1}).stopped_failing == std::vector<std::string>{"odd"});
}

TEST_CASE("self.known-issues.a-bad-file-names-its-fault") {
  const auto error_for = [](std::string_view from, std::string_view to) {
    return error_of(
        [&] { KnownIssues().add(replace_all(odd_entry, from, to), "mine.toml", suites::catalog()); });
  };
  CHECK(error_for("\n", "\r\n") == "no error");
  CHECK(contains(error_for("when", "whne"), "mine.toml, line 2: unknown key 'whne'"));
  CHECK(contains(error_for("evidence = \"planted\"", ""), "evidence is missing"));
  CHECK(contains(error_for("gives = \"0xfff7\"", ""), "exactly one of gives"));
  CHECK(contains(error_for("setp.eq.b16", "setp.eq.b17"), "no op matches"));
  CHECK(contains(error_for("= 1", "= 3"), "format_version"));
  CHECK(contains(error_for("[[issue]]", "[issue]"), "[[issue]]"));
  CHECK(contains(error_for("\"odd\"", "odd"), "line 3"));
  CHECK(contains(error_for("when = \"setp.eq.b16(a, 0x7)\"\ngives = \"0xfff7\"", "gives = \"anything\""),
                 "needs when"));
}

TEST_CASE("self.known-issues.deeply-dotted-keys-are-refused") {
  const ScratchDirectory scratch;
  std::string key;
  for (int i = 0; i < 1'000'000; ++i) key += "a.";
  for (const std::string& text : {key + "a = 1", "[" + key + "a]"}) {
    write_file(scratch / "k.toml", "format_version = 1\n" + text + "\n");
    check_refusal({"eval", "not.b16", "0x1", "--known-issues", scratch / "k.toml"}, "k.toml");
  }
}

TEST_CASE("self.known-issues.strict-fails-on-them") {
  const ScratchDirectory scratch;
  write_file(scratch / "v", "abs.f64 0xfff0000000000001 -> 0xfff8000000000001\n");
  const Finished lenient = cli({"verify", "--arch", "sm_90", scratch / "v"});
  CHECK(lenient.status == 0);
  CHECK(contains(lenient.output, "0 new failures, 1 known defect"));
  CHECK(cli({"verify", "--arch", "sm_90", "--strict", scratch / "v"}).status == 1);
  CHECK(cli({"verify", scratch / "v"}).status == 1);
}

}  // namespace
}  // namespace intrincheck::test
