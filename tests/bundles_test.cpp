#include "harness/result/json.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

TEST_CASE("self.bundles.one-runs-as-its-source-would") {
  const ScratchDirectory scratch;
  REQUIRE(
      cli({"compile", "__vadd*", "__hfma.bf16", "--arch", "sm_75,sm_90", "-o", scratch / "bundle"}).status ==
      0);
  REQUIRE(cli({"run", "--device", "model", "--bundle", scratch / "bundle", "--json", scratch / "a.json"})
              .status == 0);
  REQUIRE(cli({"run", "--device", "model", "__vadd*", "__hfma.bf16", "--arch", "sm_75,sm_90", "--json",
               scratch / "b.json"})
              .status == 0);
  const auto by_name = [&](std::string_view file) {
    std::map<std::string, Result> results;
    for (const Result& result : read_report(scratch / file).results)
      results[result.program + result.arch] = result;
    return results;
  };
  CHECK(by_name("a.json").size() == 14);
  CHECK(by_name("a.json") == by_name("b.json"));
  CHECK(contains(cli({with_mock_driver(), "run", "--bundle", scratch / "bundle", "--tier", "full"}).output,
                 "no sweep kernels"));

  const fs::path module = scratch / "bundle/module-0000-0.ptx";
  write_file(module, read_file(module, mebibyte) + " ");
  const Finished damaged = cli({"run", "--device", "model", "--bundle", scratch / "bundle"});
  CHECK(damaged.status == 2);
  CHECK(contains(damaged.output, "damaged"));
}

TEST_CASE("self.bundles.a-folder-with-other-files-is-left-alone") {
  const ScratchDirectory scratch;
  write_file(scratch / "thesis.tex", "mine");
  CHECK(cli({"compile", "brev.b32", "-o", scratch.path()}).status == 2);
  CHECK(read_file(scratch / "thesis.tex", mebibyte) == "mine");
}

TEST_CASE("self.bundles.ptx-from-elsewhere-is-judged") {
  const ScratchDirectory scratch;
  fs::copy(source_directory / "examples/outside-ptx", scratch.path());
  const Command words{"run", "--device", "model", "--bundle", scratch.path()};
  const Finished right = cli(words);
  CHECK(right.status == 0);
  CHECK(contains(right.output, "pass  __vadd4"));
  CHECK(contains(right.output, "pass  fshl.i32(a,a,b)"));

  write_file(scratch / "kernels.ptx",
             replace_all(read_file(scratch / "kernels.ptx", mebibyte), "count, 31", "count, 63"));
  const Finished wrong = cli(words);
  CHECK(wrong.status == 1);
  CHECK(contains(wrong.output, "FAIL  fshl.i32(a,a,b)"));
}

}  // namespace
}  // namespace intrincheck::test
