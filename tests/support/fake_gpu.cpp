#include "tests/support/fake_gpu.hpp"

#include "harness/judge/judge.hpp"
#include "harness/support/parallel.hpp"

namespace intrincheck::test {
namespace {

struct State {
  Flaw flaw;
  const Columns* staged = nullptr;
};

class FakeModule final : public Module {
 public:
  explicit FakeModule(const State& state) : state_(state) {}

  Column launch(const Launch& /*launch*/) override { throw CannotRun("the fake GPU runs no code"); }

  Columns run(std::size_t /*position*/, const Program& program, const Rows& inputs) override {
    return Formula(results(program, program.input_terms())).evaluate(inputs, fastest_engine());
  }

  Columns digest(std::size_t /*position*/, const Program& program, const SweepLayout& layout) override {
    const Formula formula(
        digest_factors(digest_pieces(program.result_words(), sweep_results(program, layout))));
    Columns digests(digest_count(program), Column(layout.block_count));
    parallel_for(layout.block_count, [&](std::size_t block) {
      const std::vector<Bits> sums =
          formula.sum_products(rows(layout, {static_cast<std::uint32_t>(block), 1}), fastest_engine());
      for (std::size_t d = 0; d < sums.size(); ++d)
        digests[d][block] = sums[d] + (state_.flaw.in_digest == block ? 1 : 0);
    });
    return digests;
  }

  Columns fetch(std::size_t /*position*/, const Program& program, const SweepLayout& layout,
                Blocks blocks) override {
    return Formula(sweep_results(program, layout)).evaluate(rows(layout, blocks), fastest_engine());
  }

 private:
  Terms results(const Program& program, const Terms& inputs) const {
    Terms words = Expectation(program, inputs).observed();
    if (state_.flaw.in_results) words.front() = state_.flaw.in_results(inputs, words.front());
    return words;
  }

  Terms sweep_results(const Program& program, const SweepLayout& layout) const {
    return results(program, layout.exhaustive ? layout.exhaustive->operands : program.input_terms());
  }

  Rows rows(const SweepLayout& layout, Blocks blocks) const {
    Rows part{
        {}, std::size_t{blocks.count} * layout.block_size, std::uint64_t{blocks.first} * layout.block_size};
    if (layout.exhaustive) return part;
    for (const Column& column : *state_.staged)
      part.columns.push_back(std::span(column).subspan(part.first, part.count));
    return part;
  }

  const State& state_;
};

class FakeGpu final : public Device {
 public:
  explicit FakeGpu(Flaw flaw) : state_{std::move(flaw)} {}

  const DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Module> load(const std::string& /*ptx*/, const std::string& /*cubin*/) override {
    return std::make_unique<FakeModule>(state_);
  }
  void stage(const Columns& inputs) override { state_.staged = &inputs; }

 private:
  DeviceInfo info_{"Fake GPU", observed_arch, "0.0", "13.0"};
  State state_;
};

}  // namespace

std::unique_ptr<Device> fake_gpu(Flaw flaw) { return std::make_unique<FakeGpu>(std::move(flaw)); }

}  // namespace intrincheck::test
