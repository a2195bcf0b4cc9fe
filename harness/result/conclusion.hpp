// What the results of a report come to.
#pragma once

#include "harness/result/result.hpp"

namespace intrincheck {

struct Summary {
  Counts counts;
  std::map<Verdict, std::uint64_t> verdicts;
  /// The known issues that showed, each with the number of results that it showed in.
  std::map<std::string, std::uint64_t> known;
  /// The known issues that should have shown, and nowhere did.
  std::vector<std::string> stopped_failing;
  bool judged_hardware = false;
  /// How many results the compiler's output kept from being judged.
  std::uint64_t unjudged_outputs = 0;

  std::uint64_t count(Verdict verdict) const { return verdicts.contains(verdict) ? verdicts.at(verdict) : 0; }
  std::uint64_t failures() const { return count(Verdict::fail) + count(Verdict::compile_error); }
};

Summary summarize(std::span<const Result> results);

enum class Conclusion : std::uint8_t { pass, fail, no_verdict };

/// A pass needs a whole run that judged something, found nothing new, and skipped nothing because of what a
/// compiler made. With `strict`, a known issue or a result that was not run fails it too.
Conclusion conclude(const Report& report, bool strict);

/// Why a report without failures is no pass. Empty if it is one.
std::string why_no_verdict(const Report& report, const Summary& summary);

/// Which of a report's toolchains a result's defect shows with, and which not.
struct Reach {
  std::vector<std::string> affected;
  std::vector<std::string> unaffected;
};

/// For each result that has a finding and was tried with several toolchains.
std::map<const Result*, Reach> reach_of(std::span<const Result> results);

/// Fills in `known_issues`.
void name_known_issues(Report& report, const KnownIssues& issues);

}  // namespace intrincheck
