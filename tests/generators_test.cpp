#include <algorithm>
#include <set>

#include "generators/cases.hpp"
#include "generators/exhaustive.hpp"
#include "harness/judge/judge.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

Column results_of(std::string_view text, const Columns& cases) {
  const Kernel kernel = kernel_of(text);
  return Formula(Expectation(kernel, kernel.input_terms()).observed())
      .evaluate(rows_of(cases), fastest_engine())
      .front();
}

/// In how many of the first program's quick cases the two differ.
std::size_t differences(std::string_view first, std::string_view second) {
  const Columns cases = quick_cases(kernel_of(first).spec(), Seed{1});
  const Column a = results_of(first, cases);
  const Column b = results_of(second, cases);
  std::size_t count = 0;
  for (std::size_t i = 0; i < a.size(); ++i) count += a[i] != b[i] ? 1 : 0;
  return count;
}

TEST_CASE("self.generators.a-case-depends-only-on-seed-and-index") {
  for (const char* name : {"fma.rn.f16x2", "cvt.rn.f32.s64", "bfi.b64", "div.rn.f64"}) {
    const Cases cases(kernel_of(name).spec(), Seed{5}, 100);
    const Columns whole = cases.take(400);
    Columns pieces(cases.column_count(), Column(400, 1));
    cases.fill(pieces, 250, 150);
    cases.fill(pieces, 0, 250);
    CHECK(pieces == whole);
    CHECK(Cases(kernel_of(name).spec(), Seed{6}, 100).take(400) != whole);
  }
}

TEST_CASE("self.generators.operands-fit-their-types") {
  std::set<InputSpec> specs;
  for (const Op& op : suites::catalog().ops()) specs.insert(plain_kernel(op).spec());
  for (const InputSpec& spec : specs) {
    const Columns cases = Cases(spec, Seed{2}, 64).take(256);
    auto column = cases.begin();
    for (const Type type : spec.operands) {
      for (int word = 0; word < type.words(); ++word) REQUIRE(std::ranges::max(*column++) <= type.mask());
    }
  }
}

TEST_CASE("self.generators.dot-products-get-their-edges") {
  const Columns cases = quick_cases(kernel_of("dp4a.s32.s32").spec(), Seed{1});
  CHECK(cases[0].size() > 4608);
  std::set<std::array<Bits, 3>> seen;
  for (std::size_t i = 0; i < cases[0].size(); ++i) seen.insert({cases[0][i], cases[1][i], cases[2][i]});
  for (const Bits a : {0x0U, 0x7f7f7f7fU, 0x81818181U, 0x80808080U, 0xffffffffU}) {
    for (const Bits b : {0x7f7f7f7fU, 0x80808080U, 0xffffffffU}) {
      for (const Bits c : {0x0U, 0x7fffffffU, 0x80000000U, 0xffffffffU}) CHECK(seen.contains({a, b, c}));
    }
  }
}

TEST_CASE("self.generators.inputs-tell-fused-from-unfused") {
  CHECK(differences("fma.rn.f16", "add.rn.f16(mul.rn.f16(a,b),c)") > 200);
  CHECK(differences("fma.rn.bf16", "add.rn.bf16(mul.rn.bf16(a,b),c)") > 200);
  CHECK(differences("fma.rn.f32", "add.rn.f32(mul.rn.f32(a,b),c)") > 200);
  CHECK(differences("fma.rn.f64", "add.rn.f64(mul.rn.f64(a,b),c)") > 200);
}

TEST_CASE("self.generators.inputs-show-double-rounding-and-ties") {
  CHECK(differences("fma.rn.f32",
                    "cvt.rn.f32.f64(fma.rn.f64(cvt.f64.f32(a),cvt.f64.f32(b),cvt.f64.f32(c)))") > 50);
  CHECK(differences("fma.rn.f16",
                    "cvt.rn.f16.f32(fma.rn.f32(cvt.f32.f16(a),cvt.f32.f16(b),cvt.f32.f16(c)))") > 50);
  CHECK(differences("cvt.rn.f16.f64", "cvt.rn.f16.f32(cvt.rn.f32.f64(a))") > 20);
  CHECK(differences("cvt.rn.bf16.s32", "cvt.rn.bf16.f32(cvt.rn.f32.s32(a))") > 20);
  CHECK(differences("cvt.rn.tf32.f32", "cvt.rna.tf32.f32") > 100);
}

TEST_CASE("self.generators.small-spaces-are-exhausted") {
  for (const char* name : {"cvt.s16.s8", "and.pred", "cvt.rn.f16x2.e2m3x2"}) {
    const Exhaustive space = exhaustive(kernel_of(name).inputs()).value();
    const Columns cases = Formula(space.operands).evaluate({.count = space.count}, fastest_engine());
    std::set<std::pair<Bits, Bits>> distinct;
    for (std::size_t i = 0; i < space.count; ++i) distinct.emplace(cases.front()[i], cases.back()[i]);
    CHECK(distinct.size() == space.count);
  }
  CHECK(exhaustive(kernel_of("cvt.rn.f16x2.e2m3x2").inputs())->count == 4096);
  CHECK(exhaustive(kernel_of("add.f16").inputs())->count == Bits{1} << 32U);
  CHECK_FALSE(exhaustive(kernel_of("add.f32").inputs()));
}

TEST_CASE("self.generators.each-lane-of-a-pair-meets-every-pair-of-values") {
  // Counts, over all 2^32 cases, how often each lane holds some chosen pairs.
  const Exhaustive space = exhaustive(kernel_of("fma.rn.f16x2").inputs()).value();
  Terms factors;
  for (const int position : {0, 16}) {
    const Term pair = field(space.operands[0], position, 16) | (field(space.operands[1], position, 16) << 16);
    for (const Bits wanted : {0x0U, 0x7e003c00U}) factors.insert(factors.end(), {pair == wanted, 1});
  }
  CHECK(Formula(factors).sum_products({.count = space.count}, fastest_engine()) == std::vector<Bits>(4, 1));
}

}  // namespace
}  // namespace intrincheck::test
