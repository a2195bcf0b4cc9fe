#include "harness/tier/ledger_contents.hpp"

#include <algorithm>
#include <set>

#include "generators/random.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/progress.hpp"
#include "harness/tier/input_groups.hpp"

namespace intrincheck {

LedgerContents::LedgerContents(std::span<const Kernel> kernels, const KnownIssues& known) {
  std::vector<IssueList> issues;
  for (const Kernel& kernel : kernels) {
    if (!kernel.has_sweep() || kernel.approximation() != nullptr) continue;
    kernels_.push_back(&kernel);
    issues.emplace_back();
    IssueList found = known.for_results(kernel, {kernel.path(), observed_arch, observed_arch});
    if (found.empty()) continue;
    kernels_.push_back(&kernel);
    issues.push_back(std::move(found));
  }
  predictions_.resize(kernels_.size());
  parallel_for(kernels_.size(), [&](std::size_t i) { predictions_[i].emplace(*kernels_[i], issues[i]); });
}

std::vector<LedgerKey> LedgerContents::keys() const {
  std::set<LedgerKey> distinct;
  for (const auto& prediction : predictions_) distinct.insert(prediction->key());
  return {distinct.begin(), distinct.end()};
}

std::size_t LedgerContents::missing_from(const Ledger& ledger) const {
  return std::ranges::count_if(keys(), [&](LedgerKey key) { return !ledger.find(key); });
}

void LedgerContents::add_missing_to(Ledger& ledger, std::FILE* progress) const {
  Progress made(progress, "ledger entries", missing_from(ledger));
  for_each_group(kernels_, predictions_,
                 [&](const auto& /*members*/, const auto& shared, StructuredInputs& inputs) {
                   complete(ledger, shared, inputs, [&](std::size_t count) { made.advance(count); });
                 });
}

std::vector<std::string> LedgerContents::recheck(const Ledger& ledger, std::size_t count, Seed seed) const {
  std::vector<std::string> differing;
  Random random(seed, 0);
  Columns storage;
  for (std::size_t drawn = 0; drawn < count && !kernels_.empty(); ++drawn) {
    const std::size_t i = random.below(kernels_.size());
    StructuredInputs inputs(kernels_[i]->spec(), storage);
    const Prediction* const prediction = &*predictions_[i];
    if (ledger.find(prediction->key()) != total_of(block_sums({&prediction, 1}, inputs)))
      differing.push_back(kernels_[i]->name());
  }
  return differing;
}

}  // namespace intrincheck
