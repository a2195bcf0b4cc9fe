// Digests and the ledger, against a fake GPU.
#include "harness/tier/sweeps.hpp"

#include "harness/judge/prediction.hpp"
#include "suites/data.hpp"
#include "tests/support/fake_gpu.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

Result sweep(std::string_view name, Flaw flaw, Context& context) {
  context.tier = Tier::full;
  return run_kernels({kernel_of(name)}, *fake_gpu(std::move(flaw)), context).front();
}

Result sweep(std::string_view name, Flaw flaw) {
  Context context(suites::catalog());
  return sweep(name, std::move(flaw), context);
}

Flaw flipping(Bits input, Bits bit) {
  return {[=](const Terms& x, const Term& result) { return result ^ select(x[0] == input, bit, 0); }};
}

TEST_CASE("self.sweeps.one-wrong-bit-in-four-billion-is-found") {
  Context context(suites::catalog());
  for (const std::string_view text : suites::ledgers()) context.ledger.add(text, "the shipped ledger");
  const Result result = sweep("not.b32", flipping(0xdeadbeef, 0x80000000), context);
  REQUIRE(result.verdict == Verdict::fail);
  CHECK(result.counts.mismatched == 1);
  CHECK(result.counts.checked > Bits{1} << 32U);
  REQUIRE(result.findings.size() == 1);
  CHECK(result.findings[0].operands[0].bits == "0xdeadbeef");
  CHECK(result.findings[0].expected.bits == "0x21524110");
  CHECK(result.findings[0].actual.bits == "0xa1524110");
}

TEST_CASE("self.sweeps.every-bit-of-a-wide-result-is-digested") {
  CHECK(sweep("cvt.f64.f16", {}).verdict == Verdict::pass);
  for (const int bit : {0, 31, 32, 63})
    CHECK(sweep("cvt.f64.f16", flipping(0x1235, Bits{1} << bit)).counts.mismatched >= 1);
}

TEST_CASE("self.sweeps.structured-cases-reach-beyond-the-quick-ones") {
  const Flaw rare{
      [](const Terms& x, const Term& result) { return result ^ (field(x[0], 8, 20) == 0x5a3c1); }};
  const Result result = sweep("add.u32", rare);
  CHECK(result.verdict == Verdict::fail);
  CHECK(result.counts.checked > Bits{1} << 24U);
}

TEST_CASE("self.sweeps.a-wrong-digest-with-right-results-fails") {
  const Result result = sweep("not.b16", {.in_digest = 3});
  REQUIRE(result.verdict == Verdict::fail);
  CHECK(result.counts.mismatched == 0);
  CHECK(contains(result.findings.front().message, "1 block"));
}

TEST_CASE("self.sweeps.another-nan-is-drift-and-no-failure") {
  const Result result =
      sweep("neg.f16", {[](const Terms&, const Term& bits) { return select(bits == 0x7fff, 0x7e00, bits); }});
  CHECK(result.verdict == Verdict::pass);
  CHECK(result.counts.drifted >= 2046);
  CHECK(result.drift->expected.bits == "0x7fff");
}

TEST_CASE("self.sweeps.a-wrong-ledger-entry-is-replaced") {
  const Kernel kernel = kernel_of("not.b16");
  const LedgerKey key = Prediction(kernel, {}).key();
  Context context(suites::catalog());
  context.ledger.store(key, {1, 0});
  CHECK(sweep("not.b16", {}, context).verdict == Verdict::pass);
  CHECK(context.ledger.find(key) != Sums{1, 0});
}

TEST_CASE("self.sweeps.keys-follow-the-meaning") {
  const auto key = [](std::string_view name) { return Prediction(kernel_of(name), {}).key(); };
  CHECK(key("add.f16") == key("add.rn.f16"));
  CHECK(key("add.f16") != key("add.ftz.f16"));
  CHECK(key("add.rn.f32") != key("add.rz.f32"));
}

TEST_CASE("self.sweeps.a-damaged-ledger-line-is-dropped") {
  Ledger ledger;
  ledger.store(LedgerKey{1}, {0xabc, 5});
  ledger.store(LedgerKey{2}, {0xdef, 6});
  Ledger reread;
  reread.add(
      replace_all(replace_all(ledger.text_for({LedgerKey{1}, LedgerKey{2}}), "abc 5", "abc 4"), "\n", "\r\n"),
      "test");
  CHECK_FALSE(reread.find(LedgerKey{1}));
  CHECK(reread.find(LedgerKey{2}) == Sums{0xdef, 6});
  CHECK(contains(error_of([&] { reread.add("intrincheck-ledger 2\n", "new.txt"); }), "new.txt"));
}

TEST_CASE("self.sweeps.the-shipped-ledger-is-whole-and-a-sample-is-right") {
  const Finished check = cli({"ledger", "--check", "8"});
  INFO("Rebuild it with: build/intrincheck ledger -o suites/ledger.txt\n" << check.output);
  CHECK(check.status == 0);
  CHECK(suites::ledgers().front().size() < 2'000'000);
}

}  // namespace
}  // namespace intrincheck::test
