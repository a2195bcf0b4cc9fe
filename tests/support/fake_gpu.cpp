#include "tests/support/fake_gpu.hpp"

#include "harness/judge/judge.hpp"
#include "harness/support/parallel.hpp"

namespace intrincheck::test {
namespace {

struct FakeState {
  Flaw flaw;
  const Columns* staged = nullptr;
};

class FakeModule final : public Module {
 public:
  explicit FakeModule(const FakeState& state) : state_(state) {}

  Column launch(const Launch& /*launch*/) override { throw CannotRun("the fake GPU runs no code"); }

  Columns run(std::size_t /*position*/, const Kernel& kernel, const Rows& inputs) override {
    return Formula(results(kernel, kernel.input_terms())).evaluate(inputs, fastest_engine());
  }

  Columns digest(std::size_t /*position*/, const Kernel& kernel, const SweepLayout& layout) override {
    return digests_of(kernel, layout, {0, layout.block_count});
  }

  void fetch(std::size_t /*position*/, const Kernel& kernel, const SweepLayout& layout, Blocks blocks,
             const std::function<void(const Fetched&)>& use) override {
    std::vector<std::vector<std::uint32_t>> pieces;
    for (const Column& column :
         Formula(pieces_of(kernel, layout)).evaluate(rows(layout, blocks), fastest_engine()))
      pieces.emplace_back(column.begin(), column.end());
    use({{pieces.begin(), pieces.end()}, digests_of(kernel, layout, blocks)});
  }

 private:
  Terms results(const Kernel& kernel, const Terms& inputs) const {
    Terms words = Expectation(state_.flaw.computes ? *state_.flaw.computes : kernel, inputs).observed();
    if (state_.flaw.in_results) words.front() = state_.flaw.in_results(inputs, words.front());
    return words;
  }

  Terms sweep_results(const Kernel& kernel, const SweepLayout& layout) const {
    return results(kernel, layout.exhaustive ? layout.exhaustive->operands : kernel.input_terms());
  }

  Terms pieces_of(const Kernel& kernel, const SweepLayout& layout) const {
    return digest_pieces(kernel.result_words(), sweep_results(kernel, layout));
  }

  Columns digests_of(const Kernel& kernel, const SweepLayout& layout, Blocks blocks) const {
    const Formula formula(digest_factors(pieces_of(kernel, layout)));
    Columns digests(digest_count(kernel), Column(blocks.count));
    parallel_for(blocks.count, [&](std::size_t b) {
      const auto block = static_cast<std::uint32_t>(blocks.first + b);
      const std::vector<Bits> sums = formula.sum_products(rows(layout, {block, 1}), fastest_engine());
      for (std::size_t d = 0; d < sums.size(); ++d)
        digests[d][b] = sums[d] + (state_.flaw.in_digest == block ? 1 : 0);
    });
    return digests;
  }

  Rows rows(const SweepLayout& layout, Blocks blocks) const {
    Rows part{
        {}, std::size_t{blocks.count} * layout.block_size, std::uint64_t{blocks.first} * layout.block_size};
    if (layout.exhaustive) return part;
    for (const Column& column : *state_.staged)
      part.columns.push_back(std::span(column).subspan(part.first, part.count));
    return part;
  }

  const FakeState& state_;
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
  DeviceInfo info_{"Fake GPU", gpu_capabilities, observed_arch, "0.0", "13.0"};
  FakeState state_;
};

}  // namespace

std::unique_ptr<Device> fake_gpu(Flaw flaw) { return std::make_unique<FakeGpu>(std::move(flaw)); }

}  // namespace intrincheck::test
