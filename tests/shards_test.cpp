// Sharding and merging.
#include "harness/execute/shards.hpp"

#include <algorithm>
#include <future>

#include <nlohmann/json.hpp>

#include "generators/random.hpp"
#include "harness/result/json.hpp"
#include "harness/result/merge.hpp"
#include "harness/toolchain/options.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

TEST_CASE("self.shards.cover-each-job-once-at-about-equal-cost") {
  const Plan plan =
      make_plan(suites::select_kernels({}, std::array{Path::inline_asm}), std::array{Target{observed_arch}},
                make_toolchains({}, std::array{Path::inline_asm}, {}));
  for (std::uint64_t trial = 0; trial < 6; ++trial) {
    const std::size_t count = Random(Seed{4}, trial).between(2, 12);
    std::vector<int> owners(plan.jobs.size());
    for (std::size_t number = 1; number <= count; ++number) {
      const std::vector<bool> own = jobs_of(plan, {number, count}, Tier::quick);
      std::ranges::transform(owners, own, owners.begin(), std::plus<int>{});
      CHECK(std::cmp_less(std::ranges::count(own, true), 2 * own.size() / count));
    }
    CHECK(std::ranges::count(owners, 1) == std::ssize(owners));
  }
  CHECK(parse_shard("0/4") == parse_shard("4/4"));
  for (const char* bad : {"5/4", "1/0", "1", "1/", "/2", "1/2x", "-1/2", "1/99999"})
    CHECK(contains(error_of([&] { parse_shard(bad); }), "--shard takes"));
}

TEST_CASE("self.shards.merge-refuses-what-is-not-one-whole-run") {
  const ScratchDirectory scratch;
  // At the same time, and with one cache.
  const auto shard = [&](const std::string& part, const std::string& seed) {
    return std::async(std::launch::async, [&scratch, part, seed] {
      const fs::path file = scratch / (part.substr(0, 1) + seed + part.substr(2) + ".json");
      cli({"INTRINCHECK_CACHE=" + (scratch / "cache").string(), "run", "--device", "model", "dot", "bit",
           "--shard", part, "--seed", seed, "--json", file});
      return file.string();
    });
  };
  std::array runs{shard("1/2", "1"), shard("2/2", "1"), shard("2/2", "7"), shard("1/1", "1")};
  const std::array<std::string, 4> files{runs[0].get(), runs[1].get(), runs[2].get(), runs[3].get()};
  REQUIRE(cli({"merge", files[1], files[0], "--json", scratch / "merged.json"}).status == 0);
  CHECK(read_report(scratch / "merged.json").results == read_report(files[3]).results);
  CHECK(cli({"diff", files[3], files[0]}).status == 1);
  for (const auto& [words, message] : std::vector<std::pair<Command, std::string>>{
           {{"merge", files[0]}, "shard 2 of 2 is missing"},
           {{"merge", files[0], files[1], files[1]}, "are both shard 2"},
           {{"merge", files[0], files[2]}, "seed: 1 -> 7"},
           {{"merge", files[0], files[3]}, "not shards of one run"}}) {
    const Finished refused = cli(words);
    CHECK(refused.status == 2);
    CHECK(contains(refused.output, message));
  }
}

TEST_CASE("self.shards.a-stored-report-of-version-1-comes-through-merge-whole") {
  const ScratchDirectory scratch;
  const fs::path stored = source_directory / "tests/data/report-v1.json";
  REQUIRE(cli({"merge", stored, "--json", scratch / "again.json"}).status == 1);
  const auto json_in = [](const fs::path& file) { return nlohmann::json::parse(read_text(file, mebibyte)); };
  for (const nlohmann::json& change :
       nlohmann::json::diff(json_in(stored), json_in(scratch / "again.json"))) {
    CAPTURE(change.dump());
    CHECK(change.at("op") == "add");
  }
  CHECK(read_report(scratch / "again.json").results == read_report(stored).results);
}

TEST_CASE("self.shards.one-defect-of-two-shards-keeps-the-programs-of-both") {
  std::vector<NamedReport> parts;
  for (const std::string program : {"brev.b32(not.b32(a))", "brev.b32(neg.s32(a))"}) {
    Report report = report_with("13.0", Verdict::known);
    report.environment.shard = {parts.size() + 1, 2};
    Result& result = report.results.front();
    std::tie(result.family, result.program, result.chains.count) = std::tuple(chains_family, program, 3);
    parts.push_back({program, report});
  }
  const std::vector<Result> results = merge(parts).results;
  REQUIRE(results.size() == 1);
  CHECK(results[0].chains.count == 6);
  CHECK(results[0].findings.at(0).variants == std::vector<std::string>{"brev.b32(neg.s32(a))"});
}

TEST_CASE("self.shards.hunts-merge-if-their-seeds-differ") {
  const auto hunt = [](std::uint64_t seed, const std::string& release) {
    Report report = report_with(release, Verdict::pass);
    std::tie(report.environment.command, report.environment.seed) = std::pair("hunt", seed);
    Result& result = report.results.front();
    std::tie(result.family, result.program, result.chains.count) =
        std::tuple(chains_family, chains_family, 100 * seed);
    return NamedReport{std::to_string(seed), report};
  };
  const Report both = merge({hunt(1, "13.0"), hunt(2, "13.0")});
  REQUIRE(both.results.size() == 1);
  CHECK(both.results[0].chains.count == 300);
  CHECK(merge({hunt(4, "13.0"), {"both", both}}).results.at(0).chains.count == 700);
  CHECK(contains(error_of([&] { merge({{"both", both}, hunt(2, "13.0")}); }), "both hunted with seed 2"));
  CHECK(contains(error_of([&] { merge({hunt(1, "13.0"), hunt(2, "12.4")}); }), "not hunts of one kind"));
}

}  // namespace
}  // namespace intrincheck::test
