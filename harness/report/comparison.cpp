#include "harness/report/comparison.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

bool is_judged(const Result& result) {
  return result.verdict != Verdict::unsupported && result.verdict != Verdict::not_run;
}
bool is_wrong(const Result& result) { return is_failure(result.verdict) || result.verdict == Verdict::known; }
bool is_found_by_search(const Result& result) {
  return result.family == chains_family && result.program != chains_family;
}
bool ran_on_gpu(const Result& result) { return result.execution == "native" || result.execution == "jit"; }

std::string arrow(std::string_view old, std::string_view now) {
  return fmt::format("{} -> {}", old.empty() ? "none" : old, now.empty() ? "none" : now);
}
std::string spaced(const std::vector<std::string>& words) { return fmt::to_string(fmt::join(words, " ")); }

/// A toolchain's tools and flags, without their releases.
std::string shape_of(const std::string& label) {
  Toolchain toolchain = Toolchain::of_label(label);
  for (Tool& tool : toolchain.stages) tool.version = {};
  return toolchain.label();
}

/// Whether a known defect has only outlived the releases of its entry.
bool is_same_fault(const Result& old, const Result& now, bool same_cases) {
  const auto is_same_message = [&](const Finding& each) {
    return each.actual.bits.empty() && !each.message.empty() &&
           std::ranges::count(old.findings, each.message, &Finding::message) > 0;
  };
  if (now.counts.mismatched == 0)
    return !now.findings.empty() && std::ranges::all_of(now.findings, is_same_message);
  return same_cases && now.counts.known == 0 && !old.fingerprint.empty() &&
         old.fingerprint == now.fingerprint && (now.digest.empty() || now.digest == old.digest);
}

/// The reduced programs behind a finding of the search.
std::vector<std::string> outlines_of(const Result& result) {
  std::vector<std::string> outlines;
  if (!is_found_by_search(result) || !is_wrong(result) || result.findings.empty()) return outlines;
  const std::string place = fmt::format(" {} {}", result.arch, result.device);
  outlines.push_back(outline_of(result.program) + place);
  for (const std::string& variant : result.findings.front().variants)
    outlines.push_back(outline_of(variant) + place);
  return outlines;
}

std::set<std::string> outlines_in(const Report& report) {
  std::set<std::string> all;
  for (const Result& result : report.results)
    std::ranges::move(outlines_of(result), std::inserter(all, all.end()));
  return all;
}

/// A failure that the old result did not have. A new known issue counts: known is not fixed.
bool has_new_fault(const Result& old, const Result& now, bool same_cases) {
  if (!is_wrong(old)) return is_wrong(now);
  if (is_failure(old.verdict) || (is_failure(now.verdict) && is_same_fault(old, now, same_cases)))
    return false;
  return is_failure(now.verdict) || std::ranges::any_of(now.findings, [&](const Finding& each) {
           return std::ranges::count(old.findings, each.known, &Finding::known) == 0;
         });
}

class Comparer {
 public:
  Comparer(const Report& old, const Report& now) : old_(old), now_(now) {
    found_.environment = differences(old.environment, now.environment);
    found_.is_cut_short = !now.complete;
    found_.same_cases = old.environment.seed == now.environment.seed &&
                        old.environment.suite_version == now.environment.suite_version &&
                        old.environment.command == now.environment.command;
  }

  Comparison take() {
    std::unordered_map<std::string, std::pair<Results, Results>> sides;
    std::vector<std::pair<Results, Results>*> order;
    for (const Report* report : {&old_, &now_}) {
      for (const Result& result : report->results) {
        const auto [entry, is_new] = sides.try_emplace(defect_key(result));
        if (is_new) order.push_back(&entry->second);
        (report == &old_ ? entry->second.first : entry->second.second).push_back(&result);
      }
    }
    for (auto* side : order) pair_off(side->first, side->second);
    std::ranges::stable_sort(found_.changes, {}, &Change::kind);
    return std::move(found_);
  }

 private:
  using Results = std::vector<const Result*>;

  /// Pairs by the same toolchain, then by the same tools and flags, and then in order.
  void pair_off(Results& olds, Results& nows) {
    const std::array<std::string (*)(const std::string&), 3> views{
        [](const std::string& label) { return label; }, shape_of,
        [](const std::string&) { return std::string(); }};
    for (const auto view : views) {
      std::erase_if(nows, [&](const Result* now) {
        const auto old = std::ranges::find_if(
            olds, [&](const Result* each) { return view(each->toolchain) == view(now->toolchain); });
        if (old == olds.end()) return false;
        compare(**old, *now);
        olds.erase(old);
        return true;
      });
    }
    for (const Result* old : olds) gone(*old);
    for (const Result* now : nows) {
      const std::vector<std::string> outlines = outlines_of(*now);
      const auto is_old = [this](const std::string& each) { return old_outlines_.contains(each); };
      if (!outlines.empty() && std::ranges::all_of(outlines, is_old)) {
        found_.still_failing += is_failure(now->verdict) ? 1 : 0;
      } else if (is_judged(*now)) {
        add(is_wrong(*now) ? Change::Kind::new_failure : Change::Kind::added, nullptr, now,
            "not in the old report");
      }
    }
  }

  void gone(const Result& old) {
    const auto searched_alike = [&](const Result& each) {
      return each.program == chains_family && each.path == old.path && each.arch == old.arch &&
             is_judged(each);
    };
    const auto remains = [this](const std::string& each) { return new_outlines_.contains(each); };
    if (!is_found_by_search(old)) {
      if (is_judged(old)) add(Change::Kind::lost_coverage, &old, nullptr, "not in the new report");
    } else if (is_wrong(old) && std::ranges::none_of(outlines_of(old), remains) &&
               std::ranges::any_of(now_.results, searched_alike)) {
      add(Change::Kind::fixed, &old, nullptr, "the search no longer finds it");
    }
  }

  void compare(const Result& old, const Result& now) {
    const std::string verdicts = arrow(name_of(old.verdict), name_of(now.verdict));
    const auto cases = [](const Result& result) { return result.counts.checked + result.counts.unjudged; };
    const auto note = [&](Change::Kind kind, std::string detail) {
      add(kind, &old, &now, std::move(detail));
    };
    if (has_new_fault(old, now, found_.same_cases)) {
      note(Change::Kind::new_failure, verdicts);
    } else if (is_judged(old) && !is_judged(now)) {
      note(Change::Kind::lost_coverage, verdicts + (now.note.empty() ? "" : ": " + now.note));
    } else if (ran_on_gpu(old) && !ran_on_gpu(now) && !is_wrong(now)) {
      note(Change::Kind::lost_coverage, "it no longer ran on a GPU");
    } else if (is_wrong(old) && !is_wrong(now) && is_judged(now)) {
      note(Change::Kind::fixed, verdicts);
    } else if (!is_judged(old) && is_judged(now)) {
      note(Change::Kind::added, verdicts);
    } else if (!is_failure(now.verdict) && now.family != chains_family && 2 * cases(now) < cases(old)) {
      note(Change::Kind::lost_coverage, arrow(with_commas(cases(old)), with_commas(cases(now))) + " cases");
    } else if (is_failure(now.verdict)) {
      ++found_.still_failing;
    }
    compare_selection(old, now);
    if (old.verdict == now.verdict && !is_found_by_search(now)) compare_bits(old, now);
  }

  void compare_selection(const Result& old, const Result& now) {
    const auto differ = [](const std::vector<std::string>& a, const std::vector<std::string>& b) {
      return !a.empty() && !b.empty() && !std::ranges::is_permutation(a, b);
    };
    const std::string lowering = old.lowering == now.lowering ? "" : arrow(old.lowering, now.lowering) + ": ";
    if (differ(old.instructions, now.instructions)) {
      add(Change::Kind::selection, &old, &now,
          lowering + arrow(spaced(old.instructions), spaced(now.instructions)));
    } else if (differ(old.machine_code, now.machine_code)) {
      add(Change::Kind::selection, &old, &now, arrow(spaced(old.machine_code), spaced(now.machine_code)));
    }
  }

  void compare_bits(const Result& old, const Result& now) {
    const auto differ = [](const std::string& a, const std::string& b) {
      return !a.empty() && !b.empty() && a != b;
    };
    if (!differ(old.digest, now.digest) && !(found_.same_cases && differ(old.fingerprint, now.fingerprint)) &&
        (old.counts.drifted > 0 || now.counts.drifted == 0))
      return;
    std::string detail = is_wrong(now) ? "its results changed" : "allowed bits changed";
    if (old.accuracy && now.accuracy)
      detail += "; worst error " + arrow(old.accuracy->worst, now.accuracy->worst);
    add(Change::Kind::drift, &old, &now, detail);
  }

  void add(Change::Kind kind, const Result* old, const Result* now, std::string detail) {
    found_.changes.push_back({kind, old, now, std::move(detail)});
  }

  const Report& old_;
  const Report& now_;
  std::set<std::string> old_outlines_ = outlines_in(old_);
  std::set<std::string> new_outlines_ = outlines_in(now_);
  Comparison found_;
};

}  // namespace

std::vector<std::string> differences(const Environment& old, const Environment& now) {
  const auto facts = [](const Environment& of) {
    std::set<std::string> gpus;
    for (const GpuRecord& gpu : of.gpus) gpus.insert(fmt::format("{} ({})", gpu.name, gpu.arch));
    return std::array<std::pair<std::string_view, std::string>, 10>{
        {{"intrincheck", of.suite_version},
         {"command", of.command},
         {"GPU", fmt::to_string(fmt::join(gpus, ", "))},
         {"driver", of.driver},
         {"driver's CUDA", of.driver_cuda},
         {"tools", fmt::to_string(fmt::join(of.tools, "; "))},
         {"tier", of.tier},
         {"seed", std::to_string(of.seed)},
         {"patterns", spaced(of.patterns)},
         {"shard", fmt::format("{}/{}", of.shard.number, of.shard.count)}}};
  };
  std::vector<std::string> lines;
  const auto after = facts(now);
  for (std::size_t i = 0; const auto& [name, before] : facts(old)) {
    if (const std::string& value = after.at(i++).second; value != before)
      lines.push_back(fmt::format("{}: {}", name, arrow(before, value)));
  }
  return lines;
}

std::string defect_key(const Result& result) {
  const bool by_issue =
      is_found_by_search(result) && result.verdict == Verdict::known && !result.findings.empty();
  return fmt::format(
      "{} {} {} {}", result.family == chains_family,
      by_issue ? result.findings.front().known : result.program + " " + std::string(name_of(result.path)),
      result.arch, result.device);
}

std::size_t Comparison::count(Change::Kind kind) const {
  return std::ranges::count(changes, kind, &Change::kind);
}

bool Comparison::has_regression() const {
  return is_cut_short || count(Change::Kind::new_failure) + count(Change::Kind::lost_coverage) > 0;
}

Comparison compare(const Report& old, const Report& now) { return Comparer(old, now).take(); }

}  // namespace intrincheck
