// The machine-word engines against the multiprecision one, and the term language against plain Boost
// integers.
#include <boost/multiprecision/cpp_int.hpp>

#include "generators/cases.hpp"
#include "harness/judge/judge.hpp"
#include "harness/support/parallel.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

using Big =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

TEST_CASE("self.reference.engines-agree-on-every-op") {
  const auto& ops = suites::catalog().ops();
  std::vector<std::string> differing(ops.size());
  parallel_for(ops.size(), [&](std::size_t i) {
    const Kernel kernel = plain_kernel(ops[i]);
    const Expectation expectation(kernel, kernel.input_terms());
    // Not a multiple of any vector's length.
    const Columns cases = Cases(kernel.spec(), Seed{i}, 100).take(kernel.input_words() > 4 ? 67 : 301);
    Terms whole = expectation.observed();
    for (const Outcome& word : expectation.words()) whole.insert(whole.end(), {word.other, word.open});
    // The values alone may fit a narrower word, which is the one that sweeps use.
    for (const Formula& formula : {Formula(whole), Formula(expectation.observed())}) {
      const Columns exact = formula.evaluate(rows_of(cases), Engine::multiprecision);
      for (const Engine engine : available_engines().subspan(1)) {
        if (formula.evaluate(rows_of(cases), engine) != exact) differing[i] = ops[i].id;
      }
    }
  });
  std::erase(differing, "");
  CHECK(ops.size() > 7000);
  CAPTURE(differing);
  CHECK(differing.empty());
}

/// A term, beside its value in each of some cases.
struct Sample {
  Term term;
  std::vector<Big> values;
};

Sample combine(Random& random, const Sample& a, const Sample& b, const Sample& c) {
  const auto each = [&](Term term, const auto& function) {
    Sample sample{std::move(term), {}};
    for (std::size_t i = 0; i < a.values.size(); ++i)
      sample.values.emplace_back(function(a.values[i], b.values[i], c.values[i]));
    return sample;
  };
  using B = const Big&;
  const int position = random.between(0, 40);
  const int width = random.between(1, 40);
  const Big range = Big(1) << width;
  switch (random.below(16)) {
    case 0: return each(a.term + b.term, [](B x, B y, B) { return x + y; });
    case 1: return each(a.term - b.term, [](B x, B y, B) { return x - y; });
    case 2: return each(a.term * b.term, [](B x, B y, B) { return x * y; });
    case 3: return each(a.term & b.term, [](B x, B y, B) { return x & y; });
    case 4: return each(a.term | b.term, [](B x, B y, B) { return x | y; });
    case 5: return each(a.term ^ b.term, [](B x, B y, B) { return x ^ y; });
    case 6:
      return each(a.term << field(b.term, 0, 6), [](B x, B y, B) { return x << static_cast<int>(y & 63); });
    case 7:
      return each(a.term >> field(b.term, 0, 7), [](B x, B y, B) { return x >> static_cast<int>(y & 127); });
    case 8: return each(min(a.term, b.term), [](B x, B y, B) { return x < y ? x : y; });
    case 9: return each(max(a.term, b.term), [](B x, B y, B) { return x < y ? y : x; });
    case 10:
      return each(select(a.term < b.term, b.term, c.term), [](B x, B y, B z) { return x < y ? y : z; });
    case 11:
      return each(select(a.term == b.term, a.term, c.term), [](B x, B y, B z) { return x == y ? x : z; });
    case 12:
      return each(field(a.term, position, width), [&](B x, B, B) { return (x >> position) & (range - 1); });
    case 13:
      return each(wrap(a.term, signed_format(width)),
                  [&](B x, B, B) { return ((x + (range / 2)) & (range - 1)) - (range / 2); });
    case 14: return each(bit_length(abs(a.term)), [](B x, B, B) { return x == 0 ? 0 : msb(abs(x)) + 1; });
    default:
      return each(quotient(abs(a.term), abs(b.term) + 1), [](B x, B y, B) { return abs(x) / (abs(y) + 1); });
  }
}

TEST_CASE("self.reference.terms-compute-what-unbounded-integers-do") {
  constexpr std::size_t count = 19;
  for (std::uint64_t trial = 0; trial < 1500; ++trial) {
    Random random(Seed{7}, trial);
    Columns inputs;
    std::vector<Sample> samples;
    for (int i = 0; i < 3; ++i) {
      const int width = random.pick(std::array{1, 8, 15, 16, 31, 32, 63, 64});
      Column& column = inputs.emplace_back(count);
      for (Bits& bits : column)
        bits = (random.one_in(3) ? random.pick(std::array<Bits, 3>{0, ~Bits{0}, Bits{1} << (width - 1)})
                                 : random.bits()) &
               low_mask(width);
      samples.push_back({Term::input(i, width), {column.begin(), column.end()}});
      const int constant = random.between(-2, 3);
      samples.push_back({constant, std::vector<Big>(count, constant)});
    }
    for (int step = 0; step < 5; ++step) {
      const std::array picks{random.below(samples.size()), random.below(samples.size()),
                             random.below(samples.size())};
      samples.push_back(combine(random, samples[random.one_in(2) ? samples.size() - 1 : picks[0]],
                                samples[picks[1]], samples[picks[2]]));
    }
    const int width = random.one_in(2) ? 32 : 64;
    Column expected;
    for (const Big& value : samples.back().values)
      expected.push_back(static_cast<Bits>(value & low_mask(width)));
    const Formula formula({field(samples.back().term, 0, width)});
    for (const Engine engine : available_engines()) {
      CAPTURE(trial, engine);
      REQUIRE(formula.evaluate(rows_of(inputs), engine).front() == expected);
    }
  }
}

TEST_CASE("self.reference.engines-sum-products-alike") {
  const Formula formula({field(Term::index() * 0x9e3779b1U, 0, 32), field(Term::index() * 77, 0, 32), 0, 1,
                         Term::index() < 5000, 1});
  const Rows rows{.count = 1003, .first = 4321};
  Bits expected = 0;
  for (Bits i = rows.first; i < rows.first + rows.count; ++i)
    expected += ((i * 0x9e3779b1U) & low_mask(32)) * (i * 77);
  for (const Engine engine : available_engines())
    CHECK(formula.sum_products(rows, engine) == std::vector<Bits>{expected, 0, 679});
}

}  // namespace
}  // namespace intrincheck::test
