#include "harness/result/faults.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "harness/kernel/text.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

bool has_wrong_cases(const Finding& finding) { return finding.symptom == Symptom::wrong_result; }

std::uint64_t wrong_cases(const Result& result) { return result.counts.mismatched + result.counts.known; }

/// Failures without a case are alike if their messages are.
const Finding* new_message(const Result& old, const Result& now) {
  for (const Finding& finding : now.findings) {
    const auto is_alike = [&](const Finding& each) {
      return !has_wrong_cases(each) &&
             outline_of_message(each.message) == outline_of_message(finding.message);
    };
    if (!has_wrong_cases(finding) && std::ranges::none_of(old.findings, is_alike)) return &finding;
  }
  return nullptr;
}

bool contradicts_a_witness(const Result& old, const Result& now) {
  return std::ranges::any_of(now.findings, [&](const Finding& finding) {
    return !finding.actual.bits.empty() && std::ranges::any_of(old.findings, [&](const Finding& each) {
      return !each.actual.bits.empty() && each.program == finding.program &&
             each.operands == finding.operands && each.actual != finding.actual && !each.is_unstable;
    });
  });
}

std::set<std::uint64_t> fingerprints_of(const Result& result) {
  std::set<std::uint64_t> all;
  for (const Finding& finding : result.findings) all.insert(finding.fingerprint);
  all.erase(0);
  return all;
}

bool has_only_old_issues(const Result& old, const Result& now) {
  return std::ranges::all_of(now.findings, [&](const Finding& each) {
    return each.known.empty() ? !has_wrong_cases(each)
                              : std::ranges::count(old.findings, each.known, &Finding::known) > 0;
  });
}

/// With the same cases. The sums are equal where known issues have become one failure, or the reverse.
bool has_only_old_cases(const Result& old, const Result& now) {
  if (now.counts.mismatched > 0 && !now.digest.empty() && now.digest != old.digest) return false;
  if (old.counts.checked == now.counts.checked && wrong_cases(now) > wrong_cases(old)) return false;
  const bool has_new_sweep_issue = std::ranges::any_of(now.findings, [&](const Finding& each) {
    return each.fingerprint == 0 && !each.known.empty() && now.digest != old.digest &&
           std::ranges::count(old.findings, each.known, &Finding::known) == 0;
  });
  const std::set<std::uint64_t> before = fingerprints_of(old);
  const std::set<std::uint64_t> after = fingerprints_of(now);
  if (before.empty() || after.empty()) {
    const bool has_fewer_issues = has_only_old_issues(old, now) && now.findings.size() < old.findings.size();
    return has_fewer_issues || (!has_new_sweep_issue && old.fingerprint == now.fingerprint);
  }
  return !has_new_sweep_issue &&
         (std::ranges::includes(before, after) ||
          std::reduce(before.begin(), before.end()) == std::reduce(after.begin(), after.end()));
}

/// With other random cases, only the edge cases and the share of wrong ones can be compared.
bool looks_alike(const Result& old, const Result& now) {
  const auto share = [](const Result& result) {
    return static_cast<double>(wrong_cases(result)) /
           static_cast<double>(std::max<std::uint64_t>(result.counts.checked, 1));
  };
  constexpr double chance = 0.01;
  const bool shares_witness = std::ranges::any_of(now.findings, [&](const Finding& finding) {
    return finding.known.empty() && !finding.actual.bits.empty() &&
           std::ranges::count(old.findings, finding.operands, &Finding::operands) > 0;
  });
  const bool is_same_sweep = !now.digest.empty() && now.digest == old.digest;
  return is_same_sweep ||
         ((shares_witness || has_only_old_issues(old, now)) && share(now) <= (1.25 * share(old)) + chance);
}

std::vector<std::string> programs_of(const Result& result) {
  std::vector<std::string> programs{result.program};
  if (!result.findings.empty())
    std::ranges::copy(result.findings.front().variants, std::back_inserter(programs));
  return programs;
}

std::span<const std::uint32_t> origins_of(const Result& result, const std::string& program) {
  if (result.findings.empty() || !result.findings.front().origins.contains(program)) return {};
  return result.findings.front().origins.at(program);
}

}  // namespace

bool is_wrong(const Result& result) { return is_failure(result.verdict) || result.verdict == Verdict::known; }

bool is_found_by_search(const Result& result) {
  return result.family == chains_family && result.program != chains_family;
}

std::string new_way_of_failing(const Result& old, const Result& now, bool same_cases) {
  if (!is_wrong(now)) return "";
  std::string verdicts = fmt::format("{} -> {}", name_of(old.verdict), name_of(now.verdict));
  if (!is_wrong(old)) return verdicts;
  if (const Finding* finding = new_message(old, now)) return verdicts + ": " + finding->message;
  if (std::ranges::none_of(now.findings, has_wrong_cases)) return "";
  if (std::ranges::none_of(old.findings, has_wrong_cases)) return verdicts + ": it now gives wrong results";
  const bool varies = std::ranges::any_of(old.findings, &Finding::is_unstable) &&
                      std::ranges::all_of(now.findings, &Finding::is_unstable);
  if (varies || (!contradicts_a_witness(old, now) &&
                 (same_cases ? has_only_old_cases(old, now) : looks_alike(old, now))))
    return "";
  return fmt::format("{}: other wrong results, {} -> {} cases", verdicts, with_commas(wrong_cases(old)),
                     with_commas(wrong_cases(now)));
}

void SearchFindings::add(const Result& result) {
  for (const std::string& program : programs_of(result)) {
    by_outline_.emplace(outline_of(program), &result);
    for (const std::uint32_t origin : origins_of(result, program)) origins_.insert(origin);
  }
}

// Another compiler may let a chain be reduced further or less far, so the chains themselves count where the
// reports list them.
std::vector<std::string> SearchFindings::unseen_in(const Result& result) const {
  std::vector<std::string> programs = programs_of(result);
  std::erase_if(programs, [&](const std::string& program) {
    const auto found = by_outline_.find(outline_of(program));
    const bool is_listed = found != by_outline_.end();
    if (is_listed && program == result.program) {
      const Result& old = *found->second;
      const bool leads_both = outline_of(old.program) == outline_of(program);
      const bool changes_kind = std::ranges::any_of(old.findings, has_wrong_cases) !=
                                std::ranges::any_of(result.findings, has_wrong_cases);
      if (leads_both &&
          (changes_kind || new_message(old, result) != nullptr || contradicts_a_witness(old, result)))
        return false;
    }
    const std::span<const std::uint32_t> origins = origins_of(result, program);
    if (origins.empty() || origins_.empty() || (is_listed && result.verdict == Verdict::known))
      return is_listed;
    return std::ranges::all_of(origins, [&](std::uint32_t origin) { return origins_.contains(origin); });
  });
  return programs;
}

bool SearchFindings::overlap(const Result& result) const {
  return std::ranges::any_of(programs_of(result), [&](const std::string& program) {
    return by_outline_.contains(outline_of(program)) ||
           std::ranges::any_of(origins_of(result, program),
                               [&](std::uint32_t origin) { return origins_.contains(origin); });
  });
}

}  // namespace intrincheck
