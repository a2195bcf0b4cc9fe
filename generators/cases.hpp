// The endless list of cases for a spec: every combination of edges, then random draws.
#pragma once

#include "generators/random.hpp"
#include "reference/formula.hpp"

namespace intrincheck {

class Cases {
 public:
  /// At most `edge_budget` cases go to combinations of edges.
  Cases(InputSpec spec, Seed seed, std::size_t edge_budget);

  std::size_t edge_count() const { return edge_count_; }
  /// One for each word of each operand.
  std::size_t column_count() const { return column_count_; }

  /// Writes cases `first` to `first + count` into the same rows of the columns.
  void fill(Columns& columns, std::size_t first, std::size_t count) const;
  Columns take(std::size_t count) const;

 private:
  void edge_lane(std::size_t index, int lane, std::span<Bits> values) const;

  InputSpec spec_;
  Seed seed_;
  int lanes_ = 1;
  std::vector<std::size_t> first_column_;
  std::size_t column_count_ = 0;
  std::vector<std::vector<Bits>> edges_;
  /// How many of each operand's edges take part in the combinations.
  std::vector<std::size_t> combined_;
  std::size_t combinations_ = 1;
  std::size_t edge_count_ = 0;
};

/// The quick tier's cases. The count is a multiple of 256.
Columns quick_cases(const InputSpec& spec, Seed seed);

/// The full tier's cases for a program that is too wide to exhaust. The ledger fixes their seed.
inline constexpr std::size_t structured_count = std::size_t{1} << 24U;
Cases structured_cases(const InputSpec& spec);

/// Bytes that differ between any two lists of structured cases that might differ, also across builds.
std::string structured_fingerprint(const InputSpec& spec);

}  // namespace intrincheck
