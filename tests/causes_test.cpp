// Known defects are told by their cause: patterns, examples, exact wrong results and cures.
#include <algorithm>

#include "generators/random.hpp"
#include "harness/search/search.hpp"
#include "harness/tier/examples.hpp"
#include "harness/toolchain/options.hpp"
#include "tests/support/corrupting_gpu.hpp"
#include "tests/support/flawed_assembler.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

bool fits(std::string_view pattern, std::string_view kernel) {
  return !Pattern(pattern).matches(kernel_of(kernel)).empty();
}

TEST_CASE("self.causes.a-pattern-ignores-order-and-spelling") {
  const std::string_view pattern = "max.s32(max.s32(_, neg.s32), _)";
  for (const char* text : {"max.s32(max.s32(a,neg.s32(b)),c)", "max.s32(a,max.s32(neg.s32(b),c))",
                           "popc.b32(max.s32(max.s32(a,sub.u32(0x0,b)),c))@branch",
                           "max.s32(xor.b32(max.s32(a,mul.lo.s32(b,0xffffffff)),0x0),c)",
                           "not.b32(a)+++max.s32(max.s32(a,neg.s32(b)),c)"}) {
    CAPTURE(text);
    CHECK(fits(pattern, text));
  }
  CHECK(fits("popc.b32(brev.b32)", "__popc(__brev(a))"));
  CHECK(fits("smax.i32(_, neg.s32)", "smax.i32(sub.i32(0x0,a),b)"));
  CHECK_FALSE(fits(pattern, "max.s32(max.s32(a,sub.u32(0x1,b)),c)"));
  CHECK_FALSE(fits(pattern, "max.s32(not.b32(max.s32(a,neg.s32(b))),c)"));
  CHECK_FALSE(fits("sub.u32(popc.b32)", "sub.u32(a,popc.b32(b))"));
  CHECK(fits("sub.u32{popc.b32}", "sub.u32(a,popc.b32(b))"));
  CHECK_FALSE(fits("sub.u32(a, a)", "sub.u32(a,b)"));
  CHECK(fits("sub.u32(_, 0x3)", "sub.u32(a,popc.b32(0x7))"));
  CHECK_FALSE(fits("sub.u32@call|@branch", "sub.u32(a,b)@parameters"));
}

TEST_CASE("self.causes.a-damaged-pattern-is-read-or-refused") {
  const std::string whole = "cvt.*|set*{!x=add.?32(a, const), 0x1f}!@branch|@call";
  const Kernel kernel = kernel_of("set.eq.u32.u32(add.u32(a,0x1),0x1f)@call");
  REQUIRE(Pattern(whole).matches(kernel).size() == 1);
  std::array<int, 2> outcomes{};
  for (std::uint64_t trial = 0; trial < 3000; ++trial) {
    Random random(Seed{31}, trial);
    std::string text = whole;
    text.replace(random.below(text.size()), random.below(4),
                 whole.substr(random.below(whole.size()), random.below(4)));
    ++outcomes.at(error_of([&] { Pattern(text).matches(kernel); }) == "no error" ? 1 : 0);
  }
  CHECK(outcomes[0] > 300);
  CHECK(outcomes[1] > 300);
}

constexpr std::string_view lost_negation = R"toml(format_version = 2
[[issue]]
id = "lost"
summary = "s"
evidence = "e"
stage = "ptxas"
kind = "wrong-code"
reach = "ptx"
workaround = "w"
example = "popc.b32(neg.s32(a))"
pattern = "popc.b32(!neg.s32)"
)toml";

/// A negation is lost where the next instruction counts its bits.
const std::string negation_before_popc =
    R"(neg\.s32 (%\w+), ([^;]*;[^;]*?(?:\.reg [^;]*;[^;]*?)?popc\.b32 %\w+, \1\b))";

Verdict verdict_on(const std::unique_ptr<Device>& device, const std::string& entry, std::string_view kernel) {
  Context context(suites::catalog());
  context.known.add(entry, "the test", context.catalog);
  return run_kernels({kernel_of(kernel)}, *device, context).front().verdict;
}

TEST_CASE("self.causes.known-takes-the-example-the-cure-and-no-fix") {
  const auto device = flawed_assembler(negation_before_popc, "mov.b32 $1, $2");
  const std::string entry(lost_negation);
  const std::string_view variant = "xor.b32(popc.b32(neg.s32(not.b32(a))),b)+++";
  const std::string packed = replace_all(entry, "(a))\"", "(a))+++\"");
  CHECK(verdict_on(device, packed, variant) == Verdict::known);
  CHECK(verdict_on(device, packed + "since = '99'\nseen_on = 'sm_75'", variant) == Verdict::known);
  CHECK(verdict_on(device, packed + "fixed_in = '12.0'", variant) == Verdict::fail);
  CHECK(verdict_on(device, packed + "when = 'setp.eq.u32(a, 0x1)'", variant) == Verdict::fail);
  // An example that this compiler gets right.
  CHECK(verdict_on(device, replace_all(entry, "neg.s32(a))\"", "sub.u32(0x0,a))\""), variant) ==
        Verdict::fail);
  // A fault of either op alone outlasts the cure.
  CHECK(verdict_on(flawed_assembler(R"(neg\.s32)", "not.b32"), packed, variant) == Verdict::fail);
  CHECK(verdict_on(flawed_assembler(R"(popc\.b32)", "clz.b32"), packed, variant) == Verdict::fail);
}

TEST_CASE("self.causes.an-entry-needs-a-test-of-cause") {
  const auto error_for = [](std::string_view from, std::string_view to) {
    return error_of(
        [&] { KnownIssues().add(replace_all(lost_negation, from, to), "mine.toml", suites::catalog()); });
  };
  CHECK(error_for("\n", "\r\n") == "no error");
  CHECK(error_for("!neg", "neg").contains("exactly one test of cause"));
  CHECK(error_for("!neg.s32)\"", "neg.s32)\"\nwhen = '0x1'\ngives = 'anything'")
            .contains("would hide every fault"));
  CHECK(error_for("!neg.s32)\"", "neg.s32(a))\"\ngives = 'b'").contains("lacks the variable b"));
  CHECK(error_for("!neg.s32", "!abs.s32").contains("no pattern matches the example"));
  CHECK(error_for("!neg.s32)", "!neg.s32").contains("a ')' is missing"));
  CHECK(error_for("wrong-code", "bad").contains("kind must be one of"));
}

TEST_CASE("self.causes.an-op-with-a-known-defect-stays-in-the-search") {
  const std::string entry = replace_all(replace_all(lost_negation, "popc.b32(neg.s32(a))", "popc.b32"),
                                        "popc.b32(!neg.s32)\"", "popc.b32\"\ngives = 'clz.b32(a)'");
  const auto verdicts_with = [&](const std::string& pattern, const std::string& replacement) {
    Context context(suites::catalog());
    context.known.add(entry, "the test", context.catalog);
    const std::vector<std::string> names{"popc.b32", "neg.s32", "xor.b32"};
    std::set<Verdict> verdicts;
    for (const Result& result : search({.ops = suites::catalog().select(names, std::array{Path::inline_asm}),
                                        .targets = {{observed_arch}},
                                        .toolchains = make_toolchains({}, std::array{Path::inline_asm}, {}),
                                        .duration = std::chrono::minutes(1),
                                        .most_chains = 1000},
                                       *flawed_assembler(pattern, replacement), context))
      verdicts.insert(result.verdict);
    return verdicts;
  };
  CHECK(verdicts_with(R"(popc\.b32)", "clz.b32") == std::set{Verdict::pass, Verdict::known});
  CHECK(verdicts_with(negation_before_popc, "mov.b32 $1, $2").contains(Verdict::fail));
}

TEST_CASE("self.causes.no-shipped-entry-excuses-a-second-fault") {
  ToolOptions options;
  options.programs[ToolKind::llc] = {tool_or_skip("llc-19")};
  const std::vector<Toolchain> toolchains = make_toolchains(options, all_paths(), {});
  const std::unique_ptr<Context> context = shipped_context();
  std::vector<const Defect*> defects;
  for (const KnownIssue& issue : context->known.all()) {
    // A kernel that does not compile has no results to spoil.
    const auto fails_to_run = [&](const KnownIssue& way) {
      return way.id == issue.id && !way.diagnostic.empty() && !way.needs_cure();
    };
    if (!std::ranges::contains(defects, issue.id, &Defect::id) &&
        std::ranges::none_of(context->known.all(), fails_to_run))
      defects.push_back(&issue);
  }
  const auto shown_with = [&](const std::function<void(Column&)>& corrupt) {
    std::vector<std::string> ids;
    for (const DefectRow& row : measure_defects(defects, std::array{Target{observed_arch}}, toolchains,
                                                *corrupting_gpu(corrupt), *context)
                                    .rows) {
      if (!row.releases.empty() && !row.releases.front().shown.empty()) ids.push_back(row.defect->id);
    }
    return ids;
  };
  CHECK(shown_with([](Column&) {}).size() > 70);
  CHECK(shown_with([](Column& outputs) { std::ranges::fill(outputs, poison); }).empty());
  CHECK(shown_with([](Column& outputs) {
          for (std::size_t row = 3; row < outputs.size(); row += 16) outputs[row] = ~outputs[row];
        }).empty());
}

TEST_CASE("self.causes.each-shipped-entry-has-an-example-of-its-reach") {
  const std::unique_ptr<Context> context = shipped_context();
  for (const KnownIssue& issue : context->known.all()) {
    CAPTURE(issue.id);
    const auto has = [&](Path path) { return std::ranges::contains(issue.examples, path, &Kernel::path); };
    CHECK(issue.reach == (has(Path::builtin) ? SourceLevel::cuda
                                             : (has(Path::ir) ? SourceLevel::llvm_ir : SourceLevel::ptx)));
    CHECK_FALSE(issue.has_message("ptxas: another error"));
  }
}

TEST_CASE("self.causes.the-table-follows-the-releases") {
  tool_or_skip("nvdisasm");
  const Finished finished = cli({"defects", "max-of-max-*", "uniform-negation-*", "--device", "sass",
                                 "--arch", "sm_90,sm_120", "--cuda", toolkit_or_skip("13.5")});
  CHECK(finished.status == 0);
  CHECK(glob_matches(
      "*max-of-max-loses-negation *ptxas *none\nuniform-negation-loses-borrow *ptxas *13.5: sm_120\n*",
      finished.output));
  check_refusal({"defects", "no-such-*", "--device", "sass"}, "no known issue");
}

}  // namespace
}  // namespace intrincheck::test
