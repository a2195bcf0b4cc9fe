// The judging of bounded ops.
#include <bit>
#include <cmath>

#include "generators/shaped.hpp"
#include "harness/judge/prefilter.hpp"
#include "harness/result/findings.hpp"
#include "harness/support/parallel.hpp"
#include "tests/support/fake_gpu.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

using State = Assessment::State;

State state_of(std::string_view op, const std::vector<Bits>& inputs, Bits result) {
  const Kernel kernel = kernel_of(op);
  Rows row{.count = 1};
  for (const Bits& input : inputs) row.columns.emplace_back(&input, 1);
  const Counts counts =
      Judge(kernel, {}, false).judge(row, {{{&result, 1}}, 1}, Engine::multiprecision).counts;
  return counts.mismatched > 0 ? State::wrong : (counts.checked > 0 ? State::right : State::unjudged);
}

/// The screen must put the edge of the bound exactly where multiprecision does. Returns the cases where it
/// does not.
std::string misplaced_edges(const Op& op, std::size_t count) {
  const Kernel kernel = plain_kernel(op);
  const BoundJudge judge(kernel);
  const Format format = op.results.front().format;
  const Columns cases = shaped_cases(kernel.spec(), Seed{3}, count, count / 4);
  std::string problems;
  for (std::size_t row = 0; row < count; ++row) {
    std::vector<Bits> words;
    for (const Column& column : cases) words.push_back(column[row]);
    const Arguments x = judge.arguments_of(words, 0);
    const Assessor& assessor = judge.assessor(op.results.size() - 1);
    const auto [nearest, bound, is_special] = assessor.target(x);
    if (bound.unit == Bound::Unit::outside || bound.unit == Bound::Unit::undocumented) continue;
    bool holds = assessor.screen(x, nearest).state == State::right;
    const Bits size = nearest & format.magnitude_mask();
    const auto steps = static_cast<Bits>(std::min(bound.amount, 1e9));
    if (!is_special && bound.unit == Bound::Unit::ulps && size > format.min_normal() + steps &&
        size + steps + 1 < format.overflow()) {
      for (const Bits direction : {Bits{1}, ~Bits{0}}) {
        holds = holds && assessor.screen(x, nearest + (direction * steps)).state == State::right &&
                assessor.measure(x, nearest + (direction * steps)).error == bound.amount;
        // Next to a tie, either neighbour may be taken for the nearest.
        holds = holds && (assessor.screen(x, nearest + (direction * (steps + 1))).state == State::wrong ||
                          assessor.measure(x, nearest).severity * (bound.amount + 0.5) > 0.4999);
      }
    }
    if (!holds)
      problems += " " + op.id + " " + hex_of({&words.front(), 1}) + ".." + hex_of({&words.back(), 1});
  }
  return problems;
}

TEST_CASE("self.bounds.the-screen-agrees-with-multiprecision") {
  std::vector<const Op*> ops;
  for (const Op& op : suites::catalog().ops()) {
    if (op.approximation && op.results.front().lanes == 1) ops.push_back(&op);
  }
  const std::size_t count = std::stoul(environment_variable("INTRINCHECK_TEST_CASES").value_or("96"));
  std::vector<std::string> problems(ops.size());
  parallel_for(ops.size(), [&](std::size_t i) { problems[i] = misplaced_edges(*ops[i], count); });
  REQUIRE(ops.size() > 150);
  for (const std::string& problem : problems) {
    INFO(problem.substr(0, 200));
    CHECK(problem.empty());
  }
}

TEST_CASE("self.bounds.special-values-domains-and-flushing") {
  constexpr Bits one = 0x3f800000;
  constexpr Bits infinity = 0x7f800000;
  CHECK(state_of("expf", {0}, one) == State::right);
  CHECK(state_of("expf", {0}, one + 1) == State::wrong);
  CHECK(state_of("expf", {0x33000000}, one + 2) == State::right);
  CHECK(state_of("expf", {0x33000000}, 0x7fffffff) == State::wrong);
  CHECK(state_of("sinf", {0x80000000}, 0) == State::wrong);
  CHECK(state_of("logf", {0xbf800000}, 0xffc00001) == State::right);
  CHECK(state_of("logf", {0xbf800000}, infinity) == State::wrong);
  CHECK(state_of("logf", {one}, 1) == State::wrong);
  CHECK(state_of("powf", {0x7fc00000, 0}, one) == State::right);
  CHECK(state_of("hypotf", {0x7fc00000, infinity}, infinity) == State::right);
  CHECK(state_of("sin.approx.f32", {0x44000000}, 0) == State::unjudged);
  CHECK(state_of("sin.approx.f32", {0x43000000}, 0) == State::wrong);
  CHECK(state_of("__tanf", {one}, 0) == State::unjudged);
  CHECK(state_of("ex2.approx.ftz.f32", {0xc3020000}, 0) == State::right);
  CHECK(state_of("ex2.approx.ftz.f32", {0xc3020000}, 0x80000) == State::wrong);
  CHECK(state_of("ex2.approx.f32", {0xc3020000}, 0) == State::wrong);
  CHECK(state_of("div.approx.f32", {one, 0x7f000000}, 0) == State::right);
  CHECK(state_of("div.approx.f32", {one, 0x7f000000}, 0x400000) == State::wrong);
  CHECK(state_of("rcp.approx.ftz.f64", {0x4008000000000000}, 0x3fd5555555555555) == State::wrong);
  CHECK(state_of("h2sqrt.f16x2", {0x44003c00}, 0x40003c00) == State::right);
  CHECK(state_of("h2sqrt.f16x2", {0x44003c00}, 0x40013c00) == State::wrong);
  CHECK(evaluate_case(kernel_of("sin"), {0x7fe0000000000000}).allowed.front().bits ==
        "0x3fe205248cbdb760, within 2 ulp");
}

TEST_CASE("self.bounds.the-prefilter-passes-only-what-the-judge-would") {
  constexpr std::size_t count = 4 * Assessor::run_length;
  std::uint64_t wrong = 0;
  for (const char* name :
       {"exp2f", "logf", "sinf", "tanf", "tgammaf", "erfcf", "acosf", "j1f", "y0f", "cospif",
        "lg2.approx.ftz.f32", "cos.approx.f32", "ex2.approx.ftz.f32", "h2log.f16x2"}) {
    const Kernel kernel = kernel_of(name);
    const Judge judge(kernel, {}, false);
    const Type type = kernel.results().front();
    Prefilter prefilter(kernel, judge);
    for (std::uint64_t trial = 0; trial < 48; ++trial) {
      Random random(Seed{5}, trial);
      // Binades end at these inputs, or at their results.
      const auto first = static_cast<std::uint32_t>(
          ((random.one_in(2) ? random.bits(9) : static_cast<Bits>(random.between(120, 136))) << 23U) +
          (random.one_in(2) ? random.bits(13) * count : 0) - (count * random.below(2)));
      Column inputs(count);
      std::vector<std::uint32_t> results(count);
      for (std::uint32_t row = 0; row < count; ++row) {
        inputs[row] = std::uint32_t{first + row};
        for (int lane = 0; lane < type.lanes; ++lane) {
          results[row] |= static_cast<std::uint32_t>(
              judge.bounds()
                  ->assessor(0)
                  .target(judge.bounds()->arguments_of({&inputs[row], 1}, lane), false)
                  .nearest
              << (16 * lane));
        }
      }
      results[random.below(count)] += static_cast<std::uint32_t>(random.between(-7, 7));
      const Column words(results.begin(), results.end());
      const Tally slow = judge.judge({{inputs}, count}, {{words}, count}, fastest_engine());
      CAPTURE(name, first);
      CHECK(prefilter.judge(first, {{results}}).counts == slow.counts);
      wrong += slow.counts.mismatched;
    }
  }
  CHECK(wrong > 100);
}

/// A correctly rounded square root, which is wrong by some ulps for one input.
Flaw square_root(Bits input, int error) {
  return {.in_results =
              [=](const Terms& x, const Term& result) {
                return field(result + select(x[0] == input, error, 0), 0, 16);
              },
          .computes = kernel_of("cvt.rn.f16.f32(sqrt.rn.f32(cvt.f32.f16(a)))")};
}

TEST_CASE("self.bounds.the-ledger-vouches-for-checked-bits-and-shows-drift") {
  Op op = op_named("hsqrt.f16");
  op.approximation = std::make_shared<Approximation>(
      Approximation{{Function::sqrt}, [](const Arguments&) { return ulps(1); }, false, "1 ulp"});
  Context context(suites::catalog());
  context.tier = Tier::full;
  const auto result_with = [&](int error) {
    return run_kernels({plain_kernel(op)}, *fake_gpu(square_root(0x4321, error)), context).front();
  };

  const Result first = result_with(1);
  CHECK(first.verdict == Verdict::pass);
  CHECK(first.accuracy.value().worst == "1 ulp");
  CHECK(first.accuracy.value().at.front().starts_with("0x4321"));
  CHECK(context.ledger.observed().size() == 2);
  CHECK(result_with(1) == first);

  const Result changed = result_with(0);
  CHECK(changed.verdict == Verdict::pass);
  CHECK(changed.counts.drifted == 1);
  CHECK(changed.accuracy.value().worst == "0 ulp");

  const Result wrong = result_with(3);
  REQUIRE(wrong.verdict == Verdict::fail);
  CHECK(wrong.findings.front().operands.front().bits == "0x4321");
  CHECK(result_with(3).verdict == Verdict::fail);

  context.known.add(
      "format_version = 1\n[[issue]]\nid = 'far'\nsummary = 's'\nevidence = 'e'\nstage = "
      "'hardware'\nprograms = 'hsqrt.f16'\nmax_error = 3",
      "test", context.catalog);
  CHECK(result_with(3).verdict == Verdict::known);
  CHECK(result_with(4).verdict == Verdict::fail);
}

}  // namespace
}  // namespace intrincheck::test
