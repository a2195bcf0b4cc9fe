// Comparing reports.
#include <algorithm>

#include "harness/result/comparison.hpp"
#include "harness/result/json.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

using enum Change::Kind;

std::vector<Change::Kind> changes_after(const Report& old, const std::function<void(Result&)>& change) {
  Report now = old;
  change(now.results.front());
  std::vector<Change::Kind> kinds;
  for (const Change& each : compare(old, now).changes) kinds.push_back(each.kind);
  return kinds;
}

TEST_CASE("self.diff.every-step-down-is-a-regression") {
  for (const Verdict old : all_verdicts) {
    for (const Verdict now : all_verdicts) {
      const auto is_wrong = [](Verdict each) { return is_failure(each) || each == Verdict::known; };
      const auto is_idle = [](Verdict each) {
        return each == Verdict::unsupported || each == Verdict::not_run;
      };
      const bool changes_kind = (old == Verdict::compile_error) != (now == Verdict::compile_error);
      const bool is_worse = is_idle(now) ? !is_idle(old) : is_wrong(now) && (!is_wrong(old) || changes_kind);
      const Report before = report_with("12.4", old);
      const Report after = report_with("13.0", now);
      CAPTURE(name_of(old), name_of(now));
      CHECK(compare(before, after).has_regression() == is_worse);
      CHECK(compare(before, after).environment ==
            std::vector<std::string>{"tools: nvrtc 12.4 -> nvrtc 13.0"});
    }
  }
}

TEST_CASE("self.diff.tells-its-kinds-of-change-apart") {
  const Report old = report_with("13.0", Verdict::pass);
  CHECK(changes_after(old, [](Result&) {}).empty());
  CHECK(changes_after(old, [](Result& r) { r.fingerprint = "bb"; }) == std::vector{drift});
  CHECK(changes_after(old, [](Result& r) { r.code.instructions = {"prmt.b32"}; }) == std::vector{selection});
  CHECK(changes_after(old, [](Result& r) { r.execution = Execution::model; }) == std::vector{lost_coverage});
  CHECK(changes_after(old, [](Result& r) { r.counts.checked = 10; }) == std::vector{lost_coverage});
  CHECK(changes_after(old, [](Result& r) { r.program = "popc.b32"; }) == std::vector{lost_coverage, added});
  CHECK(changes_after(report_with("13.0", Verdict::known), [](Result& r) {
          std::tie(r.findings.front().known, r.fingerprint) = std::pair("another", "bb");
        }) == std::vector{new_failure, drift});
  Report cut = old;
  cut.complete = false;
  CHECK(compare(old, cut).has_regression());
}

TEST_CASE("self.diff.a-known-defect-that-outlives-its-entry-is-no-regression") {
  const auto unlisted = [](Result& r) {
    r.verdict = Verdict::fail;
    r.counts.mismatched = std::exchange(r.counts.known, 0);
    r.findings.front().known.clear();
  };
  const Report old = report_with("13.0", Verdict::known);
  CHECK(changes_after(old, unlisted).empty());
  CHECK(changes_after(old, [&](Result& r) {
          unlisted(r);
          r.fingerprint = "bb";
        }) == std::vector{new_failure});
  CHECK(changes_after(old, [&](Result& r) {
          unlisted(r);
          r.digest = "cc";
        }) == std::vector{new_failure});

  Report searched = old;
  searched.results.front().family = chains_family;
  searched.results.front().program = "shl.b32(brev.b32(a),0x1)";
  searched.results.front().findings.front().variants = {"not.b32(brev.b32(a))"};
  const auto found_as = [&](const std::string& program) {
    return changes_after(searched, [&](Result& r) {
      unlisted(r);
      r.program = program;
    });
  };
  CHECK(found_as("shl.b32(brev.b32(a),0x7)").empty());
  CHECK(found_as("neg.s32(brev.b32(a))") == std::vector{new_failure});
}

/// The status of a diff between two runs, each with its own edit of the PTX.
int diff_of_edits(const std::string& old_edit, const std::string& new_edit, const Command& words) {
  const ScratchDirectory scratch;
  for (const auto& [name, edit] : {std::pair("old", old_edit), std::pair("new", new_edit)}) {
    Command run{"run",    "--device",    "sass", "--ptxas", editing_ptxas(scratch / "ptxas", edit),
                "--json", scratch / name};
    run.insert(run.end(), words.begin(), words.end());
    REQUIRE(cli(run).status < 2);
  }
  return cli({"diff", scratch / "old", scratch / "new"}).status;
}

TEST_CASE("self.diff.any-new-way-of-failing-is-a-regression") {
  tool_or_skip("nvdisasm");
  const Command op{"mul.rn.f32", "--path", "asm"};
  const std::string misrounded = "s/mul.rn.f32/mul.rz.f32/";
  CHECK(diff_of_edits(misrounded, misrounded, op) == 0);
  CHECK(diff_of_edits(misrounded, "", op) == 0);
  CHECK(diff_of_edits(misrounded, "s/mul.rn.f32/add.rn.f32/", op) == 1);
  CHECK(diff_of_edits("s/mul.rn.f32/add.rn.f32/", misrounded, op) == 1);
  CHECK(diff_of_edits(misrounded, "s/mul.rn.f32/frob.f32/", op) == 1);
  CHECK(diff_of_edits("s/mul.rn.f32/frob.f32/", misrounded, op) == 1);
}

TEST_CASE("self.diff.a-new-fault-cannot-hide-behind-an-old-one") {
  Report old = report_with("13.0", Verdict::known);
  old.results.front().counts.known = 10;
  CHECK(changes_after(old, [](Result& r) { r.findings.front().actual.bits = "0x2"; }) ==
        std::vector{new_failure});
  CHECK(changes_after(old, [](Result& r) { r.counts.known = 500; }) == std::vector{new_failure});

  old.results.front().family = chains_family;
  old.results.front().program = "shl.b32(brev.b32(a),0x1)";
  CHECK(changes_after(old, [](Result&) {}).empty());
  CHECK(changes_after(old, [](Result& r) { r.findings.front().variants = {"popc.b32(not.b32(a))"}; }) ==
        std::vector{new_failure});
}

TEST_CASE("self.diff.fewer-chains-are-lost-coverage") {
  Report old = report_with("13.0", Verdict::pass);
  Result& search = old.results.front();
  search.family = search.program = chains_family;
  search.chains.count = 12000;
  CHECK(changes_after(old, [](Result& r) { r.chains.count = 1000; }) == std::vector{lost_coverage});
}

}  // namespace
}  // namespace intrincheck::test
