// Ledger entries for results that a device gave and the host checked one by one. A later sweep with the same
// digests gave the same results, so it has the same tally.
#pragma once

#include "harness/judge/judge.hpp"
#include "harness/judge/ledger.hpp"

namespace intrincheck {

class VerifiedDigest {
 public:
  /// `cases` is the fingerprint of the sweep's inputs.
  VerifiedDigest(const Kernel& kernel, const Judge& judge, const std::string& cases, const Sums& digests);

  LedgerKey key() const { return key_; }
  std::optional<Tally> find(const Ledger& ledger, std::uint64_t cases, std::size_t issues) const;
  /// Stores nothing for a tally that has a new failure or drift, whose witnesses each run must show.
  bool store(Ledger& ledger, const Tally& tally, std::size_t issues) const;

 private:
  const Kernel& kernel_;
  LedgerKey key_;
};

}  // namespace intrincheck
