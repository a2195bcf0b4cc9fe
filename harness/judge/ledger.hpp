// The digests that the reference has already worked out. docs/sweeps.md gives the format.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "harness/support/cache.hpp"
#include "reference/format.hpp"

namespace intrincheck {

/// A hash of everything that an entry depends on: its formula, its inputs, and the code behind both.
enum class LedgerKey : std::uint64_t {};

/// A sweep's digests, then its counts.
using Sums = std::vector<Bits>;

/// Any thread may call it.
class Ledger {
 public:
  /// Adds the entries of a ledger's text. A damaged line is left out, so its entry is made again.
  /// Throws UserError if the text is not a ledger of a known version.
  void add(std::string_view text, std::string_view origin);
  /// Adds the entries that the cache holds, and from now on appends new ones there.
  void keep_in(const Cache& cache);

  std::optional<Sums> find(LedgerKey key) const;
  void store(LedgerKey key, const Sums& sums);

  /// Notes that a run has used or made an entry that came from a device.
  void note_observed(LedgerKey key);
  std::vector<LedgerKey> observed() const;

  /// The text of a ledger with these entries, in a fixed order.
  std::string text_for(std::vector<LedgerKey> keys) const;

 private:
  void add_lines(std::string_view lines);

  mutable std::mutex mutex_;
  std::map<LedgerKey, Sums> entries_;
  std::vector<LedgerKey> observed_;
  fs::path journal_;
};

}  // namespace intrincheck
