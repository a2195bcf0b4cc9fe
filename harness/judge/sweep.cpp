#include "harness/judge/sweep.hpp"

#include <algorithm>
#include <numeric>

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

Rows part_of(const Columns& columns, std::size_t offset, std::size_t count, std::uint64_t first) {
  Rows rows{{}, count, first};
  for (const Column& column : columns) rows.columns.push_back(std::span(column).subspan(offset, count));
  return rows;
}

Formula digest_of_results(const Program& program) {
  const std::vector<Type> types = program.result_words();
  Terms words;
  for (const Type type : types)
    words.push_back(Term::input(static_cast<int>(words.size()), std::max(storage_bits(type), 32)));
  return Formula(digest_factors(digest_pieces(types, words)));
}

}  // namespace

SweepTally judge_blocks(const SweepKernel& kernel, const SweepLayout& layout, std::span<const Blocks> runs,
                        const Columns& digests, StructuredInputs& inputs) {
  const Program& program = *kernel.program;
  const Judge judge(program, kernel.issues, kernel.notes_drift);
  const Formula operands(layout.exhaustive ? layout.exhaustive->operands : Terms{});
  const Formula digest = digest_of_results(program);
  const std::size_t step = std::min<std::size_t>(judge_rows, layout.block_size);

  SweepTally total;
  std::mutex mutex;
  parallel_for(runs.size(), [&](std::size_t r) {
    const Columns actual = kernel.module->fetch(kernel.position, program, layout, runs[r]);
    SweepTally found;
    for (std::size_t block = 0; block < runs[r].count; ++block) {
      const std::size_t offset = block * layout.block_size;
      const std::uint64_t first = (runs[r].first + block) * layout.block_size;
      for (std::size_t done = 0; done < layout.block_size; done += step) {
        Rows rows = sweep_rows(layout, inputs, first + done, step);
        const Columns made = operands.evaluate(rows, fastest_engine());
        if (layout.exhaustive) rows = part_of(made, 0, step, first + done);
        found.tally += judge.judge(rows, part_of(actual, offset + done, step, 0), fastest_engine());
      }
      // Otherwise the results just judged are not the ones that were digested.
      if (digest.sum_products(part_of(actual, offset, layout.block_size, first), fastest_engine()) !=
          row_of(digests, runs[r].first + block)) {
        ++found.unexplained_blocks;
      }
    }
    const std::scoped_lock lock(mutex);
    total.tally += found.tally;
    total.unexplained_blocks += found.unexplained_blocks;
  });
  return total;
}

SweepTally judge_sweep(const SweepKernel& kernel, const Prediction& prediction, Ledger& ledger,
                       StructuredInputs& inputs) {
  const SweepLayout& layout = prediction.layout();
  const Columns digests = kernel.module->digest(kernel.position, *kernel.program, layout);
  Sums totals;
  for (const Column& column : digests) totals.push_back(std::reduce(column.begin(), column.end()));
  const auto entry = ledger.find(prediction.key());
  if (entry && Prediction::matches(*entry, totals)) return {prediction.tally(*entry, layout.count)};

  // The entry is missing or wrong, or the device is. Only the reference itself can say which.
  const std::vector<Sums> expected = block_sums(std::array{&prediction}, inputs);
  if (const Sums total = total_of(expected); entry != total) ledger.store(prediction.key(), total);

  Tally agreed;
  std::vector<Blocks> runs;
  for (std::uint32_t block = 0; block < layout.block_count; ++block) {
    if (Prediction::matches(expected[block], row_of(digests, block))) {
      agreed += prediction.tally(expected[block], layout.block_size);
    } else if (!runs.empty() && runs.back().first + runs.back().count == block &&
               std::size_t{runs.back().count} * layout.block_size < fetch_rows) {
      ++runs.back().count;
    } else {
      runs.push_back({block, 1});
    }
  }
  SweepTally result = runs.empty() ? SweepTally{} : judge_blocks(kernel, layout, runs, digests, inputs);
  result.tally += agreed;
  return result;
}

}  // namespace intrincheck
