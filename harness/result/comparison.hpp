// What changed between two reports.
#pragma once

#include "harness/result/result.hpp"

namespace intrincheck {

/// "driver: 580.1 -> 590.2", for each thing that differs.
std::vector<std::string> differences(const Environment& old, const Environment& now);

/// What stays the same of a result from one toolchain to another. A search may show a known defect by another
/// program each time, so there the issue stands for it.
std::string defect_key(const Result& result);

struct Change {
  enum class Kind : std::uint8_t { new_failure, lost_coverage, fixed, selection, drift, added };

  Kind kind = Kind::drift;
  /// One of them may be null.
  const Result* old = nullptr;
  const Result* now = nullptr;
  std::string detail;
};

struct Comparison {
  std::vector<std::string> environment;
  /// In the order of their kinds.
  std::vector<Change> changes;
  std::size_t still_failing = 0;
  bool is_cut_short = false;
  /// Whether the two ran the same quick cases, so that their bits can be compared.
  bool same_cases = false;

  std::size_t count(Change::Kind kind) const;
  bool has_regression() const;
};

/// The changes point into the reports.
Comparison compare(const Report& old, const Report& now);

}  // namespace intrincheck
