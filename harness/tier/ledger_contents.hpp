// The making of the ledger.
#pragma once

#include "harness/judge/prediction.hpp"

namespace intrincheck {

/// The sweeps that a ledger for these programs holds: each as documented, and each with its known issues.
class LedgerContents {
 public:
  LedgerContents(std::span<const Kernel> kernels, const KnownIssues& known);

  std::vector<LedgerKey> keys() const;
  std::size_t missing_from(const Ledger& ledger) const;
  void add_missing_to(Ledger& ledger, std::FILE* progress) const;
  /// Works out a seeded sample again, and returns the names of the programs whose entries differ.
  std::vector<std::string> recheck(const Ledger& ledger, std::size_t count, Seed seed) const;

 private:
  std::vector<const Kernel*> kernels_;
  std::vector<std::optional<Prediction>> predictions_;
};

}  // namespace intrincheck
