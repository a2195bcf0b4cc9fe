// Where the documents allow several results: open values in chains, and contraction.
#include <algorithm>

#include "harness/fuzz/chain_inputs.hpp"
#include "harness/fuzz/chains.hpp"
#include "harness/judge/interpreter.hpp"
#include "harness/result/findings.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

Counts judged(std::string_view text, const std::vector<Bits>& inputs, Bits result) {
  Columns columns;
  for (const Bits input : inputs) columns.push_back({input});
  const Columns results{{result}};
  return Judge(kernel_of(text), {}, false)
      .judge(rows_of(columns), rows_of(results), Engine::multiprecision)
      .counts;
}

bool allows(std::string_view text, const std::vector<Bits>& inputs, Bits result) {
  const Counts counts = judged(text, inputs, result);
  REQUIRE(counts.checked == 1);
  return counts.mismatched == 0;
}

TEST_CASE("self.choices.what-does-not-depend-on-an-open-value-is-judged") {
  CHECK(judged("not.b32(div.u32(a,b))", {1, 0}, 5).unjudged == 1);
  CHECK(allows("and.b32(div.u32(a,b),0x0)", {1, 0}, 0));
  CHECK_FALSE(allows("and.b32(div.u32(a,b),0x0)", {1, 0}, 1));
  CHECK(allows("and.b32(div.u32(a,b),0xf0)", {1, 0}, 0x30));
  CHECK_FALSE(allows("and.b32(div.u32(a,b),0xf0)", {1, 0}, 0x130));
  CHECK_FALSE(allows("selp.b32(div.u32(a,b),a,c)", {1, 0, 0}, 2));

  constexpr Bits nan = 0x7fc00001;
  CHECK(allows("add.rn.f32(mul.rn.f32(a,b),b)", {nan, 0}, 0xffc12345));
  CHECK_FALSE(allows("add.rn.f32(mul.rn.f32(a,b),b)", {nan, 0}, 0));
  CHECK_FALSE(allows("min.f32(mul.rn.f32(a,b),b)", {nan, 0x3f800000}, nan));
}

TEST_CASE("self.choices.a-product-may-be-fused-only-without-explicit-rounding") {
  // (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24, and 0 if the product is rounded first.
  const std::vector<Bits> inputs{0x3f800800, 0x3f800800, 0xbf801000};
  constexpr Bits fused = 0x33800000;
  for (const char* text :
       {"add.f32(mul.f32(a,b),c)", "add.f32(c,mul.f32(a,b))", "operator+.f32(operator*.f32(a,b),c)",
        "sub.f32(c,neg.f32(mul.f32(a,b)))", "fadd.f32(fmul.f32(a,b),c)"}) {
    CAPTURE(text);
    CHECK(allows(text, inputs, fused));
    CHECK(allows(text, inputs, 0));
    CHECK_FALSE(allows(text, inputs, fused + 1));
    CHECK_FALSE(allows(text, inputs, 0x33000000));
  }
  for (const char* text :
       {"add.rn.f32(mul.f32(a,b),c)", "add.f32(mul.rn.f32(a,b),c)", "__fadd_rn(__fmul_rn(a,b),c)"}) {
    CAPTURE(text);
    CHECK(allows(text, inputs, 0));
    CHECK_FALSE(allows(text, inputs, fused));
  }
}

TEST_CASE("self.choices.a-legal-fma-passes-on-machine-code") {
  tool_or_skip("nvdisasm");
  const Reported run = reported({"run", "add.f32(mul.f32(a,b),c)", "operator+.f32(operator*.f32(a,b),c)",
                                 "sub.f16x2(a,mul.f16x2(b,c))", "--device", "sass", "--arch", "sm_80,sm_120",
                                 "--cuda", toolkit_or_skip("13.5"), "--strict"});
  CHECK(run.status == 0);
  REQUIRE(run.report.results.size() == 6);
  for (const Result& result : run.report.results) CHECK(result.counts.unjudged * 100 < result.counts.checked);
}

TEST_CASE("self.choices.any-run-of-allowed-results-is-allowed") {
  std::vector<const Op*> ops = suites::catalog().select({}, std::array{Path::inline_asm});
  std::erase_if(ops, [](const Op* op) { return !can_chain(*op); });
  const OpSampler sampler(ops);
  std::uint64_t differing = 0;
  for (std::uint64_t index = 0; index < 1500; ++index) {
    const Kernel chain = random_chain(sampler, Seed{23}, index);
    if (chain.inputs().empty()) continue;
    CAPTURE(chain.text());
    Random random(Seed{24}, index);
    // Each call takes its other choice, with noise in the open bits, wherever that is allowed.
    const CallRule wayward = [&](const Op& op, const Terms& operands, const Term&) {
      Outcomes results;
      for (const Outcome& outcome : op.outcomes(operands)) {
        const Term tried =
            (random.below(2) == 0 ? outcome.value : outcome.other) ^ (outcome.open & random.bits(64));
        results.emplace_back(
            select(intrincheck::allows(op.results[results.size()], outcome, tried), tried, outcome.value));
      }
      return results;
    };
    const Columns inputs = chain_inputs(chain, 256, {});
    const auto results_by = [&](const CallRule& rule) {
      Terms words;
      for (const Outcome& word :
           in_words(chain, trace_of(chain.program(), chain.input_terms(), rule).outputs))
        words.push_back(word.value);
      return Formula(words).evaluate(rows_of(inputs), fastest_engine());
    };
    const Columns results = results_by(wayward);
    differing += results != results_by({}) ? 1 : 0;
    REQUIRE(Judge(chain, {}, false)
                .judge(rows_of(inputs), rows_of(results), fastest_engine())
                .counts.mismatched == 0);
  }
  CHECK(differing > 50);
}

}  // namespace
}  // namespace intrincheck::test
