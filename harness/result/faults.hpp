// Whether two results go wrong in the same way.
#pragma once

#include <set>

#include "harness/result/result.hpp"

namespace intrincheck {

bool is_wrong(const Result& result);

/// A reduced program from a search, as against a single op or the result that counts all chains.
bool is_found_by_search(const Result& result);

/// How a result fails that the old one of the same program did not. Empty if it has no new way of failing.
/// `same_cases` says that both ran the same quick cases.
std::string new_way_of_failing(const Result& old, const Result& now, bool same_cases);

/// What some searches found.
class SearchFindings {
 public:
  void add(const Result& result);

  /// The reduced programs of a result that these searches did not fail on.
  std::vector<std::string> unseen_in(const Result& result) const;
  /// Whether these searches still fail on any of a result's programs or chains.
  bool overlap(const Result& result) const;

 private:
  std::map<std::string, const Result*> by_outline_;
  std::set<std::uint32_t> origins_;
};

}  // namespace intrincheck
