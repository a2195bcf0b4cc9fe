// JUnit files, web pages and reproducers.
#include "harness/report/pages.hpp"

#include <algorithm>

#include "harness/repro/reproducer.hpp"
#include "harness/result/findings.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

/// A compiler's message that would be markup.
Report hostile_report() {
  Report report = report_with("13.0", Verdict::compile_error);
  report.environment.tools = {"<b id=injected>{{data}}"};
  report.results.front().findings.front().message =
      "nvrtc: </script><script>document.title='ran'</script> \x01 & <!--";
  Result bounded = report_with("13.0", Verdict::pass).results.front();
  bounded.program = "expf";
  bounded.accuracy = {"2 ulp", "1 ulp", {"0x1"}, true, 0.5, std::vector<int>(Errors::bin_count, 50)};
  report.results.push_back(bounded);
  return report;
}

TEST_CASE("self.pages.junit-counts-and-escapes") {
  const std::string xml = to_junit(hostile_report(), false);
  CHECK(contains(xml, R"(tests="2" failures="1")"));
  CHECK(contains(xml, "&#60;/script&#62;"));
  CHECK_FALSE(xml.contains('\x01'));
  CHECK(contains(to_junit(report_with("13.0", Verdict::known), false), R"(failures="0")"));
  CHECK(contains(to_junit(report_with("13.0", Verdict::known), true), R"(failures="1")"));
}

TEST_CASE("self.pages.a-browser-draws-the-page-and-runs-no-text-of-the-report") {
  const ScratchDirectory scratch;
  write_file(scratch / "r.html", to_html(hostile_report(), false, suites::catalog()));
  const auto drawn = [&](const std::string& filter) {
    std::string page =
        run_process({tool_or_skip("chromium"), "--headless", "--no-sandbox", "--disable-gpu",
                     "--disable-background-networking", "--user-data-dir=" + (scratch / "profile").string(),
                     "--dump-dom", "file://" + (scratch / "r.html").string() + filter},
                    std::chrono::seconds(90))
            .output;
    return page.substr(0, page.find("<script id="));
  };
  const std::string page = drawn("");
  CHECK(contains(page, "<title>intrincheck: Fail: 1 new failure, 0 known defects</title>"));
  CHECK(contains(page, ">1 compile-error<"));
  CHECK(contains(page, "&lt;/script&gt;&lt;script&gt;"));
  CHECK(contains(page, "==&gt; repro.cu &lt;=="));
  CHECK(contains(page, "<svg"));
  CHECK_FALSE(contains(page, "<b id"));
  const std::string filtered = drawn("#expf");
  CHECK(contains(filtered, ">1 pass<"));
  CHECK_FALSE(contains(filtered, ">1 compile-error<"));
}

TEST_CASE("self.pages.the-reproducer-of-any-op-is-at-most-40-lines") {
  const Report report = report_with("13.0", Verdict::pass);
  for (const Op* op : suites::catalog().select({}, std::array{Path::inline_asm, Path::builtin})) {
    if (op->declaration.empty() && op->threads == 1 && op->operands.size() < 4) continue;
    const Kernel kernel = kernels_for(*op).front();
    Result result = blank_result(kernel);
    std::tie(result.arch, result.toolchain) = std::tuple("sm_90", "nvrtc 13.0");
    Finding finding = finding_for(
        kernel, {std::vector<Bits>(kernel.input_words()), std::vector<Bits>(kernel.result_words().size())});
    finding.stage = Stage::ptxas;
    const std::string source =
        reproducer_for(report, result, finding, suites::catalog()).value().files.at(0).text;
    CAPTURE(op->id);
    REQUIRE(contains(source, "scramble<<<") == (op->threads == 1));
    REQUIRE(std::ranges::count(source, '\n') <= 40);
  }
}

TEST_CASE("self.pages.a-reproducer-builds-and-says-whether-its-defect-exists") {
  const ScratchDirectory scratch;
  const std::string llc = tool_or_skip("llc-19");
  REQUIRE(cli({"run", "--device", "model", "--llc", llc, "--opt", "none", "maxnum.ftz.bf16", "frem.f32",
               "__nv_cvt_double_to_e8m0.nosat.rz", "--json", scratch / "r.json"})
              .status == 0);
  CHECK(contains(
      cli({"repro", scratch / "r.json", "-o", scratch / "out", "--llc", tool_or_skip("llc-22")}).output,
      "give repro the tool options"));
  const Finished written =
      cli({"repro", scratch / "r.json", "-o", scratch / "out", "--llc", llc, "--opt", "none"});
  REQUIRE(written.status == 0);
  const std::vector<std::string_view> folders = split(written.output, "\n");
  REQUIRE(folders.size() >= 3);
  for (const fs::path folder : folders) {
    CAPTURE(folder);
    const auto status_with = [&](const std::string& tool) {
      return run_process({"env", "LLC=" + tool, "CUDA_VISIBLE_DEVICES=", "sh", folder / "run.sh"},
                         std::chrono::minutes(2))
          .status;
    };
    CHECK(contains(read_file(folder / "README.md", mebibyte), "## The rules"));
    CHECK(fs::exists(folder / "kernel.ptx"));
    if (contains(folder.string(), "ftz-modifier")) {
      CHECK(status_with(llc) == 1);
      CHECK(status_with(tool_or_skip("llc-22")) == 0);
      CHECK(status_with("/no/llc") == 2);
      CHECK(status_with(write_script(scratch / "full", "echo 'No space left on device'; exit 1")) == 2);
      CHECK(status_with(write_script(scratch / "my llc", "exec " + llc + " \"$@\"")) == 1);
    } else {
      tool_or_skip("nvcc");
      CHECK(status_with(llc) == 2);
      CHECK(fs::exists(folder / "repro"));
    }
  }
}

}  // namespace
}  // namespace intrincheck::test
