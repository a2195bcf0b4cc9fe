#include "harness/judge/sweep.hpp"

#include <algorithm>
#include <numeric>

#include "harness/judge/prefilter.hpp"
#include "harness/judge/verified_digest.hpp"
#include "harness/support/parallel.hpp"

namespace intrincheck {
namespace {

/// How many results one fetch brings, and how many are judged at a time.
constexpr std::size_t fetch_rows = std::size_t{1} << 20U;
constexpr std::size_t judge_rows = std::size_t{1} << 12U;

Sums row_of(const Columns& columns, std::size_t row) {
  Sums values;
  for (const Column& column : columns) values.push_back(column[row]);
  return values;
}

/// The result words of some cases, from their pieces.
Columns words_of(const Kernel& kernel, const Fetched& fetched, std::size_t offset, std::size_t count) {
  Columns words;
  auto piece = fetched.pieces.begin();
  for (const Type type : kernel.result_words()) {
    const auto low = piece++->subspan(offset, count);
    Column& column = words.emplace_back(low.begin(), low.end());
    if (type.width <= 32) continue;
    std::ranges::transform(column, piece++->subspan(offset, count), column.begin(),
                           [](Bits bits, Bits high) { return bits | (high << 32U); });
  }
  return words;
}

Formula digest_of_results(const Kernel& kernel) {
  const std::vector<Type> types = kernel.result_words();
  Terms words;
  for (const Type type : types)
    words.push_back(Term::input(static_cast<int>(words.size()), std::max(storage_bits(type), 32)));
  return Formula(digest_factors(digest_pieces(types, words)));
}

/// Judges fetched blocks. Any thread may call it.
class BlockJudge {
 public:
  BlockJudge(const SweepKernel& sweep_kernel, const SweepLayout& layout, StructuredInputs& inputs)
      : kernel_(*sweep_kernel.kernel),
        layout_(layout),
        inputs_(inputs),
        judge_(kernel_, sweep_kernel.issues, sweep_kernel.notes_drift),
        operands_(layout.exhaustive ? layout.exhaustive->operands : Terms{}),
        digest_(digest_of_results(kernel_)),
        step_(std::min<std::size_t>(judge_rows, layout.block_size)) {
    if (Prefilter::takes(kernel_)) prefilter_.emplace(kernel_, judge_);
  }

  Tally tally(Blocks blocks, const Fetched& fetched) {
    const std::uint64_t first = std::uint64_t{blocks.first} * layout_.block_size;
    if (prefilter_) return prefilter_->judge(static_cast<std::uint32_t>(first), fetched);
    Tally tally;
    for (std::size_t done = 0; done < fetched.pieces.front().size(); done += step_) {
      Rows rows = sweep_rows(layout_, inputs_, first + done, step_);
      const Columns made = operands_.evaluate(rows, fastest_engine());
      if (layout_.exhaustive) rows = {{made.begin(), made.end()}, step_, first + done};
      tally += judge_.judge(rows, rows_of(words_of(kernel_, fetched, done, step_)), fastest_engine());
    }
    return tally;
  }

  /// How many blocks' results are not the ones that were digested. Where the host's own digests would take
  /// longer than the judging, it makes one in sixteen, and trusts the device's for the others.
  std::uint64_t unexplained(Blocks blocks, const Fetched& fetched, const Columns& digests) const {
    std::uint64_t count = 0;
    for (std::uint32_t block = 0; block < blocks.count; ++block) {
      const Sums expected = row_of(digests, blocks.first + block);
      const bool is_sampled = !prefilter_ || (blocks.first + block) % 16 == 0;
      if (row_of(fetched.digests, block) != expected ||
          (is_sampled && host_digests(blocks, block, fetched) != expected))
        ++count;
    }
    return count;
  }

 private:
  Sums host_digests(Blocks blocks, std::uint32_t block, const Fetched& fetched) const {
    std::vector<Sums> parts;
    for (std::size_t done = 0; done < layout_.block_size; done += step_) {
      const Columns words =
          words_of(kernel_, fetched, (std::size_t{block} * layout_.block_size) + done, step_);
      const std::uint64_t first = (std::uint64_t{blocks.first + block} * layout_.block_size) + done;
      parts.push_back(digest_.sum_products({{words.begin(), words.end()}, step_, first}, fastest_engine()));
    }
    return total_of(parts);
  }

  const Kernel& kernel_;
  const SweepLayout& layout_;
  StructuredInputs& inputs_;
  Judge judge_;
  Formula operands_;
  Formula digest_;
  std::size_t step_;
  std::optional<Prefilter> prefilter_;
};

}  // namespace

SweepTally judge_blocks(const SweepKernel& sweep_kernel, const SweepLayout& layout,
                        std::span<const Blocks> runs, const Columns& digests, StructuredInputs& inputs) {
  BlockJudge judge(sweep_kernel, layout, inputs);
  SweepTally total;
  std::mutex mutex;
  parallel_for(runs.size(), [&](std::size_t r) {
    sweep_kernel.module->fetch(
        sweep_kernel.position, *sweep_kernel.kernel, layout, runs[r], [&](const Fetched& fetched) {
          const Tally tally = judge.tally(runs[r], fetched);
          const std::uint64_t unexplained = judge.unexplained(runs[r], fetched, digests);
          const std::scoped_lock lock(mutex);
          total.tally += tally;
          total.unexplained_blocks += unexplained;
        });
  });
  return total;
}

SweepTally judge_sweep(const SweepKernel& sweep_kernel, const Prediction& prediction, Ledger& ledger,
                       StructuredInputs& inputs) {
  const Kernel& kernel = *sweep_kernel.kernel;
  const SweepLayout& layout = prediction.layout();
  const Columns digests = sweep_kernel.module->digest(sweep_kernel.position, kernel, layout);
  Sums totals;
  for (const Column& column : digests) totals.push_back(std::reduce(column.begin(), column.end()));
  const bool is_predicted = kernel.approximation() == nullptr;
  const auto entry = is_predicted ? ledger.find(prediction.key()) : std::nullopt;
  if (entry && Prediction::matches(*entry, totals))
    return {.tally = prediction.tally(*entry, layout.count), .digests = totals};
  const VerifiedDigest verified(kernel, Judge(kernel, sweep_kernel.issues, sweep_kernel.notes_drift),
                                cases_fingerprint(kernel, layout), totals);
  if (auto tally = verified.find(ledger, layout.count, sweep_kernel.issues.size()))
    return {std::move(*tally), 0, totals, verified.key()};

  // The entry is missing or wrong, or the device is. Only the reference itself can say which.
  std::vector<Sums> expected;
  if (is_predicted) {
    expected = block_sums(std::array{&prediction}, inputs);
    if (const Sums total = total_of(expected); entry != total) ledger.store(prediction.key(), total);
  }
  // Structured cases take long to judge, so that their few blocks must be shared among the cores.
  const std::size_t most_rows = layout.exhaustive ? fetch_rows : fetch_rows / 16;
  Tally agreed;
  std::vector<Blocks> runs;
  for (std::uint32_t block = 0; block < layout.block_count; ++block) {
    if (is_predicted && Prediction::matches(expected[block], row_of(digests, block))) {
      agreed += prediction.tally(expected[block], layout.block_size);
    } else if (!runs.empty() && runs.back().first + runs.back().count == block &&
               std::size_t{runs.back().count} * layout.block_size < most_rows) {
      ++runs.back().count;
    } else {
      runs.push_back({block, 1});
    }
  }
  SweepTally result = runs.empty() ? SweepTally{} : judge_blocks(sweep_kernel, layout, runs, digests, inputs);
  result.tally += agreed;
  result.digests = totals;
  if (!runs.empty() && result.unexplained_blocks == 0 &&
      verified.store(ledger, result.tally, sweep_kernel.issues.size()))
    result.verified = verified.key();
  return result;
}

}  // namespace intrincheck
