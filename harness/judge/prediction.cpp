#include "harness/judge/prediction.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "generators/shaped.hpp"
#include "harness/judge/known_results.hpp"
#include "harness/support/hash.hpp"
#include "harness/support/parallel.hpp"

namespace intrincheck {

const Columns& StructuredInputs::get() {
  std::call_once(made_, [this] {
    constexpr std::size_t chunk = std::size_t{1} << 16U;
    const Cases cases = structured_cases(without_aim(spec_));
    columns_.resize(cases.column_count());
    parallel_for(columns_.size(), [&](std::size_t c) { columns_[c].resize(structured_count); });
    parallel_for(structured_count / chunk, [&](std::size_t part) {
      cases.fill(columns_, part * chunk, chunk);
      if (part * chunk >= cases.edge_count()) aim(spec_, Seed{0}, columns_, part * chunk, chunk);
    });
  });
  return columns_;
}

Rows sweep_rows(const SweepLayout& layout, StructuredInputs& inputs, std::uint64_t first, std::size_t count) {
  Rows rows{{}, count, first};
  if (layout.exhaustive) return rows;
  for (const Column& column : inputs.get()) rows.columns.push_back(std::span(column).subspan(first, count));
  return rows;
}

std::string cases_fingerprint(const Kernel& kernel, const SweepLayout& layout) {
  return std::to_string(layout.count) +
         (layout.exhaustive ? "" : structured_fingerprint(kernel.spec()) + aim_fingerprint(kernel.spec()));
}

Prediction::Prediction(const Kernel& kernel, const IssueList& issues)
    : layout_(kernel), issue_count_(issues.size()) {
  const Expectation expectation(kernel,
                                layout_.exhaustive ? layout_.exhaustive->operands : kernel.input_terms());
  Terms words = expectation.observed();
  Terms departures;
  Term taken = 0;
  for (const KnownIssue* issue : issues) {
    const Terms defect = wrong_words(*issue, kernel, expectation.inputs(), expectation.observed());
    const Term departs =
        condition_of(*issue, kernel, expectation.inputs()) & !expectation.allows(defect) & !taken;
    for (std::size_t w = 0; w < words.size(); ++w) words[w] = select(departs, defect[w], words[w]);
    departures.insert(departures.end(), {departs, 1});
    taken = taken | departs;
  }
  factors_ = digest_factors(digest_pieces(kernel.result_words(), words));
  factors_.insert(factors_.end(), {expectation.is_unspecified(), 1});
  factors_.insert(factors_.end(), departures.begin(), departures.end());

  const Formula formula(factors_);
  word_bits_ = formula.word_bits();
  key_ = LedgerKey{hash64(formula.fingerprint() + cases_fingerprint(kernel, layout_))};
}

bool Prediction::matches(const Sums& sums, const Sums& digests) {
  return sums.size() > digests.size() && std::equal(digests.begin(), digests.end(), sums.begin());
}

Tally Prediction::tally(const Sums& sums, std::uint64_t count) const {
  const std::size_t first_issue = sums.size() - issue_count_;
  Tally tally;
  tally.counts.unjudged = sums.at(first_issue - 1);
  tally.counts.checked = count - tally.counts.unjudged;
  for (std::size_t i = first_issue; i < sums.size(); ++i) {
    tally.issues.push_back({sums[i]});
    tally.counts.known += sums[i];
  }
  return tally;
}

std::vector<Sums> block_sums(std::span<const Prediction* const> predictions, StructuredInputs& inputs) {
  Terms factors;
  for (const Prediction* prediction : predictions)
    factors.insert(factors.end(), prediction->factors().begin(), prediction->factors().end());
  const Formula formula(factors);
  const SweepLayout& layout = predictions.front()->layout();
  if (!layout.exhaustive) inputs.get();
  std::vector<Sums> blocks(layout.block_count);
  parallel_for(blocks.size(), [&](std::size_t block) {
    blocks[block] = formula.sum_products(
        sweep_rows(layout, inputs, block * layout.block_size, layout.block_size), fastest_engine());
  });
  return blocks;
}

Sums total_of(const std::vector<Sums>& blocks) {
  Sums total(blocks.front().size(), 0);
  for (const Sums& block : blocks) std::ranges::transform(total, block, total.begin(), std::plus{});
  return total;
}

void complete(Ledger& ledger, std::span<const Prediction* const> predictions, StructuredInputs& inputs,
              const std::function<void(std::size_t)>& made) {
  // More would not fit their intermediate values in the first-level cache.
  constexpr std::size_t joint_limit = 16;
  std::set<LedgerKey> seen;
  std::map<std::pair<std::uint64_t, int>, std::vector<const Prediction*>> alike;
  for (const Prediction* prediction : predictions) {
    if (!seen.insert(prediction->key()).second || ledger.find(prediction->key())) continue;
    const int word_bits =
        static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(prediction->word_bits(), 32))));
    alike[{prediction->layout().count, word_bits}].push_back(prediction);
  }
  for (const auto& [kind, missing] : alike) {
    for (std::size_t first = 0; first < missing.size(); first += joint_limit) {
      const auto joint = std::span(missing).subspan(first, std::min(joint_limit, missing.size() - first));
      const Sums total = total_of(block_sums(joint, inputs));
      auto next = total.begin();
      for (const Prediction* prediction : joint) {
        const auto end = next + static_cast<std::ptrdiff_t>(prediction->factors().size() / 2);
        ledger.store(prediction->key(), {std::exchange(next, end), end});
      }
      if (made) made(joint.size());
    }
  }
}

}  // namespace intrincheck
