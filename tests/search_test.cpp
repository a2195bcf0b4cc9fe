// Chains: drawing, screening, reducing, grouping, and naming the stage.
#include "harness/search/search.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "harness/device/ptx/model.hpp"
#include "harness/fuzz/chains.hpp"
#include "harness/repro/reproducer.hpp"
#include "harness/search/defects.hpp"
#include "harness/search/screen.hpp"
#include "harness/toolchain/options.hpp"
#include "harness/triage/grouping.hpp"
#include "harness/triage/reduce.hpp"
#include "tests/support/flawed_assembler.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

OpSampler sampler_of(Path path) {
  std::vector<const Op*> ops = suites::catalog().select({}, {&path, 1});
  std::erase_if(ops, [](const Op* op) { return !can_chain(*op) || !op->targets.includes(observed_arch); });
  return OpSampler(ops);
}

Toolchain nvrtc() { return make_toolchains({}, std::array{Path::inline_asm}, {}).front(); }

TEST_CASE("self.search.chains-and-their-reductions-are-valid-and-repeatable") {
  for (const Path path : all_paths()) {
    const OpSampler sampler = sampler_of(path);
    for (std::uint64_t index = 0; index < 400; ++index) {
      const auto draw = std::array{random_context, random_chain, random_nest, random_chain}.at(index % 4);
      const Kernel chain = draw(sampler, Seed{9}, index);
      CAPTURE(chain.text());
      REQUIRE(draw(sampler, Seed{9}, index).text() == chain.text());
      REQUIRE(kernel_named(chain.text(), suites::catalog(), {&path, 1}) == chain);
      std::vector<Candidate> steps = smaller_than({chain, {}}, sampler);
      std::ranges::move(pieces_of({chain, {}}), std::back_inserter(steps));
      for (const Candidate& step : steps) {
        REQUIRE(size_of(step.kernel) < size_of(chain));
        REQUIRE(step.hint.size() == step.kernel.input_words());
      }
    }
  }
}

TEST_CASE("self.search.surroundings-change-no-result") {
  std::vector<Kernel> kernels;
  for (const char* text :
       {"__byte_perm(a,b,c)", "__hlt.f16(a,b)", "__dadd_rn(a,__int2double_rn(b))", "__nv_bswap16(a)"}) {
    const Kernel bare = kernel_of(text);
    for (const Surroundings each : unusual_surroundings) {
      if (each.suit(bare.inputs(), bare.results().front())) kernels.emplace_back(bare.program(), each);
    }
  }
  REQUIRE(kernels.size() > 24);
  Context context(suites::catalog());
  for (const Result& result : run_kernels(kernels, *open_model(suites::catalog()), context)) {
    CAPTURE(result.program, result.note);
    CHECK(result.verdict == Verdict::pass);
  }
}

TEST_CASE("self.search.a-planted-miscompile-becomes-one-reduced-finding") {
  // A negation is lost where the next instruction is a maximum of it.
  const auto device = flawed_assembler(
      R"(neg\.s32 (%\w+), ([^;]*;[^;]*?(?:\.reg [^;]*;[^;]*?)?max\.s32 %\w+, (?:%\w+, )?\1\b))",
      "mov.b32 $1, $2");
  Context context(suites::catalog());
  const std::vector<std::string> names{"neg.s32", "max.s32", "xor.b32", "add.u32", "popc.b32"};
  const std::vector<Result> results = search({suites::catalog().select(names, std::array{Path::inline_asm}),
                                              {{observed_arch}},
                                              {nvrtc()},
                                              std::chrono::seconds(1)},
                                             *device, context);
  REQUIRE(results.size() == 2);
  CHECK(results[0].chains.count > results[1].chains.count);
  REQUIRE(results[1].verdict == Verdict::fail);
  REQUIRE(results[1].findings.size() == 1);
  const Finding& finding = results[1].findings.front();
  CHECK(finding.ops == std::vector<std::string>{"neg.s32", "max.s32"});
  CHECK(finding.stage == Stage::ptxas);
  CHECK(finding.count > 1);
  CHECK(std::ranges::all_of(finding.operands,
                            [](const Shown& each) { return each.meaning == "0" || each.meaning == "1"; }));
}

TEST_CASE("self.search.a-hunt-leaves-out-what-is-known-to-fault") {
  const auto device = flawed_assembler(R"(popc\.b32)", "clz.b32");
  const std::vector<std::string> names{"popc.b32", "xor.b32"};
  const auto results_with = [&](std::string_view diagnostic) {
    Context context(suites::catalog());
    add_issue(context, "faults",
              fmt::format("stage = 'ptxas'\nprograms = ['*popc.b32(*']\ndiagnostic = '{}'", diagnostic));
    return search({suites::catalog().select(names, std::array{Path::inline_asm}),
                   {{observed_arch}},
                   {nvrtc()},
                   std::chrono::seconds(1)},
                  *device, context)
        .size();
  };
  CHECK(results_with("CUDA_ERROR_ILLEGAL_INSTRUCTION") == 1);
  CHECK(results_with("signal 11") > 1);
}

TEST_CASE("self.search.distinct-defects-get-distinct-findings") {
  const std::vector<std::vector<const char*>> defects{
      {"cvt.s32.s16(abs.s16(a))", "mul.wide.s16(a,neg.s16(b))", "shr.s16(neg.s16(a),b)",
       "max.s16(abs.s16(a),b)"},
      {"max.s16(max.s16(a,neg.s16(b)),c)", "min.s32(a,min.s32(b,neg.s32(c)))"},
      {"cvt.s32.s16(set.eq.f16.f16(a,b))"},
      {"cvt.s16.s32(cnot.b32(a))"},
      {"shl.b64(a,min.f32(b,c))", "shr.u64(a,add.f32(b,c))"},
      {"__vibmin_u16x2(0x1,a)", "__vibmax_s16x2(0x1,a)"}};
  std::deque<Kernel> kernels;
  std::vector<Reduced> failures;
  std::vector<std::vector<std::size_t>> expected;
  for (const auto& texts : defects) {
    expected.emplace_back();
    for (const char* text : texts) {
      expected.back().push_back(failures.size());
      failures.push_back({&kernels.emplace_back(kernel_of(text)), ""});
    }
  }
  std::vector<std::vector<std::size_t>> groups = group_by_defect(failures);
  for (std::vector<std::size_t>& group : groups) std::ranges::sort(group);
  std::ranges::sort(groups);
  CHECK(groups == expected);
}

TEST_CASE("self.search.a-wrong-result-that-needs-a-neighbour-is-reported-with-it") {
  const auto device = flawed_assembler(R"((brev\.b32[^}]*?)popc\.b32)", "$1clz.b32");
  const Toolchain toolchain = nvrtc();
  std::vector<Candidate> chains;
  for (const char* text : {"not.b32(a)", "neg.s32(brev.b32(a))", "abs.s32(a)", "popc.b32(a)"})
    chains.push_back({kernel_of(text), {}});
  Context context(suites::catalog());
  const Trial trial = Screen(*device, toolchain, {observed_arch}, context, {}).try_all(chains).back();
  REQUIRE(trial.failure);
  const SearchFailure failure{*trial.failure, toolchain.label()};
  const std::vector<Result> results =
      report_defects({&failure, 1}, {observed_arch}, {toolchain}, *device, context);
  REQUIRE(results.size() == 1);
  CHECK(results[0].program == "brev.b32(a)+++popc.b32(a)");
  const Finding& finding = results[0].findings.at(0);
  CHECK(finding.stage == Stage::ptxas);
  CHECK(finding.operands.size() == 2);
  CHECK(split(finding.expected.bits, " ").front() == split(finding.actual.bits, " ").front());
  CHECK(finding.expected.bits != finding.actual.bits);
  CHECK(
      reproducer_for({.toolchains = {{toolchain.label(), toolchain}}}, results[0], finding, suites::catalog())
          ->files.size() == 2);

  add_issue(context, "spoils-others",
            "stage = 'ptxas'\nunstable = true\nprograms = ['brev.b32']\ngives = 'a'");
  CHECK(report_defects({&failure, 1}, {observed_arch}, {toolchain}, *device, context).at(0).verdict ==
        Verdict::known);
}

TEST_CASE("self.search.what-does-not-come-again-fails-unless-it-is-known-to-be-unstable") {
  const auto device = flawed_assembler("nothing", "");
  const Toolchain toolchain = nvrtc();
  Context context(suites::catalog());
  const SearchFailure failure{{{kernel_of("popc.b32(a)@branch"), {1}}}, toolchain.label()};
  const auto verdict_with = [&](std::string_view id, std::string_view unstable) {
    add_issue(
        context, id,
        fmt::format("stage = 'ptxas'\nunstable = {}\nprograms = ['popc*@branch']\ngives = 'a'", unstable));
    return report_defects({&failure, 1}, {observed_arch}, {toolchain}, *device, context).at(0).verdict;
  };
  CHECK(verdict_with("steady", "false") == Verdict::fail);
  CHECK(verdict_with("at-times", "true") == Verdict::known);
}

TEST_CASE("self.search.the-stage-follows-the-evidence") {
  const auto stage_with = [](Flawed when, const Op& op, Arch arch = observed_arch) {
    Context context(suites::catalog());
    Plan plan = make_plan({plain_kernel(op)}, std::array{Target{arch}}, {nvrtc()});
    run_plan(plan, *flawed_assembler(R"(popc\.b32)", "clz.b32", when), context);
    return plan.jobs.front().result.findings.at(0).stage;
  };
  const Op& popc = op_named("__popc");
  Op wrong = op_named("__clz");
  wrong.code = "@0 = __clz($0 | 1);";
  wrong.selection = {};
  CHECK(stage_with(Flawed::optimised, popc) == Stage::ptxas);
  CHECK(stage_with(Flawed::always, popc) == Stage::undetermined);
  CHECK(stage_with(Flawed::jit, popc, sm(80)) == Stage::driver_jit);
  CHECK(stage_with(Flawed::optimised, wrong) == Stage::front_end);
}

TEST_CASE("self.search.one-bad-sm-is-named") {
  // The model takes each block for an SM.
  const auto device =
      flawed_assembler(R"(popc\.b32 (%\w+), %\w+;)",
                       "$& { .reg .pred q; setp.eq.u32 q, %smid, 5; @q xor.b32 $1, $1, 1; }", Flawed::always);
  Context context(suites::catalog());
  const Finding finding = run_kernels({kernel_of("popc.b32")}, *device, context).front().findings.at(0);
  CHECK(finding.stage == Stage::hardware);
  CHECK(contains(finding.evidence, "unstable"));
  CHECK(contains(finding.evidence, "only SM 5 "));
}

TEST_CASE("self.search.an-sm-is-not-blamed-for-what-is-right-unoptimised") {
  const auto device = flawed_assembler(R"(popc\.b32 (%\w+), %\w+;)",
                                       "$& { .reg .pred q; setp.eq.u32 q, %smid, 5; @q xor.b32 $1, $1, 1; }");
  Context context(suites::catalog());
  const Finding finding = run_kernels({kernel_of("popc.b32")}, *device, context).front().findings.at(0);
  CHECK(finding.stage == Stage::undetermined);
  CHECK(contains(finding.evidence, "right with ptxas -O0"));
}

TEST_CASE("self.search.a-kernel-that-ptxas-made-endless-is-not-launched") {
  std::vector<Candidate> chains;
  for (const char* text :
       {"lop3.or.b32(a,b,cvt.u32.s16(cvt.s8.s32(lop3.and.b32(c,d,b,0x41,e))),0x42,e)",
        "cnot.b64(cnot.b64(cvt.s64.u32(bfind.u64(brev.b64(a)))))",
        "shr.s16(cvt.rz.sat.f16.s64(cvt.s64.u32(cvt.u32.s16(cvt.sat.u8.u32(cnot.b32(a))))),cnot.b32(a))",
        "mad.lo.s64(and.b64(a,brev.b64(b)),c,0xffffffff)"})
    chains.push_back({kernel_of(text), {}});
  const Toolchain toolchain = nvrtc();
  if (std::is_neq(toolchain.stages.front().version.compare({{13, 0}})))
    SKIP("this needs the defect of ptxas 13.0");
  const auto device = flawed_assembler("nothing", "");
  const Context context(suites::catalog());
  Screen screen(*device, toolchain, {observed_arch}, context, {});
  CHECK_FALSE(screen.try_all(chains).back().failure);
  const std::vector<Failure> packs = screen.take_failed_packs(sampler_of(Path::inline_asm));
  REQUIRE(packs.size() == 1);
  CHECK(packs.front().problem.symptom == Symptom::endless_loop);
  CHECK(contains(packs.front().candidate.kernel.text(), "bfind.u64("));
}

/// What is left of these programs, with a ptxas that runs `mishap` on a packed kernel with popc and brev.
Failure failed_pack_with(const std::string& mishap, std::initializer_list<const char*> texts) {
  const ScratchDirectory scratch;
  ToolOptions options;
  options.programs[ToolKind::ptxas] = {
      write_script(scratch / "ptxas",
                   "grep -qs '%from' module.ptx && grep -q popc module.ptx && grep -q brev module.ptx && " +
                       mishap + "\nexec " + tool_or_skip("ptxas") + " \"$@\"")};
  const Toolchain toolchain = make_toolchains(options, std::array{Path::inline_asm}, {}).front();
  std::vector<Candidate> chains;
  for (const char* text : texts) chains.push_back({kernel_of(text), {}});
  const auto device = flawed_assembler("nothing", "");
  const Context context(suites::catalog());
  Screen screen(*device, toolchain, {observed_arch}, context, {});
  for (const Trial& trial : screen.try_all(chains)) CHECK((!trial.failure && trial.counts.checked > 0));
  const std::vector<Failure> packs = screen.take_failed_packs(sampler_of(Path::inline_asm));
  REQUIRE(packs.size() == 1);
  return packs.front();
}

TEST_CASE("self.search.a-crash-that-needs-two-programs-is-reduced-to-them") {
  const Failure pack = failed_pack_with(
      "kill -SEGV $$", {"not.b32(a)", "popc.b32(neg.s32(a))", "clz.b32(a)", "abs.s32(brev.b32(a))"});
  CHECK(pack.problem.symptom == Symptom::compiler_crash);
  CHECK(pack.candidate.kernel.text() == "popc.b32(a)+++brev.b32(a)");
}

TEST_CASE("self.search.a-hang-that-needs-two-programs-is-cut-down-to-them") {
  const Failure pack =
      failed_pack_with("exec sleep 60", {"not.b32(a)", "popc.b32(a)", "clz.b32(a)", "brev.b32(a)"});
  CHECK(pack.problem.symptom == Symptom::compiler_hang);
  CHECK(pack.candidate.kernel.program_count() == 2);
}

}  // namespace
}  // namespace intrincheck::test
