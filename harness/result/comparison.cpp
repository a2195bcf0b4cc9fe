#include "harness/result/comparison.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/result/faults.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

bool is_judged(const Result& result) {
  return result.verdict != Verdict::unsupported && result.verdict != Verdict::not_run;
}
bool ran_on_gpu(const Result& result) { return is_on_gpu(result.execution); }

std::string arrow(std::string_view old, std::string_view now) {
  return fmt::format("{} -> {}", old.empty() ? "none" : old, now.empty() ? "none" : now);
}
std::string spaced(const std::vector<std::string>& words) { return fmt::to_string(fmt::join(words, " ")); }

/// Results are paired by the same toolchain, then by the same tools and flags, and then in order.
enum class Likeness : std::uint8_t { same, other_release, any };

class Toolchains {
 public:
  Toolchains(const Report& old, const Report& now) {
    for (const Report* report : {&old, &now}) {
      for (auto [label, toolchain] : report->toolchains) {
        for (Tool& tool : toolchain.stages) tool.version = {};
        without_releases_[label] = toolchain.label();
      }
    }
  }

  static constexpr std::array likenesses{Likeness::same, Likeness::other_release, Likeness::any};

  bool are_alike(const Result& a, const Result& b, Likeness likeness) const {
    if (likeness == Likeness::any || a.toolchain == b.toolchain) return true;
    return likeness == Likeness::other_release && without_releases(a) == without_releases(b);
  }

 private:
  std::string_view without_releases(const Result& result) const {
    const auto found = without_releases_.find(result.toolchain);
    return found == without_releases_.end() ? std::string_view() : found->second;
  }

  std::map<std::string, std::string> without_releases_;
};

/// What the searches of a report found with the toolchain that is most like a result's.
SearchFindings findings_like(const Result& result, const std::vector<const Result*>& searched,
                             const Toolchains& toolchains) {
  SearchFindings findings;
  for (const Likeness likeness : Toolchains::likenesses) {
    bool any = false;
    for (const Result* each : searched) {
      if (each->arch != result.arch || each->device != result.device ||
          !toolchains.are_alike(*each, result, likeness))
        continue;
      any = true;
      if (is_found_by_search(*each) && is_wrong(*each)) findings.add(*each);
    }
    if (any) break;
  }
  return findings;
}

std::vector<const Result*> searched_in(const Report& report) {
  std::vector<const Result*> searched;
  for (const Result& result : report.results) {
    if (result.family == chains_family) searched.push_back(&result);
  }
  return searched;
}

class Comparer {
 public:
  Comparer(const Report& old, const Report& now) : old_(old), now_(now), toolchains_(old, now) {
    found_.environment = differences(old.environment, now.environment);
    found_.is_cut_short = !now.complete;
    found_.same_cases =
        old.environment.seed == now.environment.seed && old.environment.command == now.environment.command;
  }

  Comparison take() {
    std::unordered_map<std::string, std::pair<Results, Results>> sides;
    std::vector<std::pair<Results, Results>*> order;
    for (const Report* report : {&old_, &now_}) {
      for (const Result& result : report->results) {
        if (is_found_by_search(result)) continue;
        const auto [entry, is_new] = sides.try_emplace(defect_key(result));
        if (is_new) order.push_back(&entry->second);
        (report == &old_ ? entry->second.first : entry->second.second).push_back(&result);
      }
    }
    for (auto* side : order) pair_off(side->first, side->second);
    compare_searches();
    std::ranges::stable_sort(found_.changes, {}, &Change::kind);
    return std::move(found_);
  }

 private:
  using Results = std::vector<const Result*>;

  void pair_off(Results& olds, Results& nows) {
    for (const Likeness likeness : Toolchains::likenesses) {
      std::erase_if(nows, [&](const Result* now) {
        const auto old = std::ranges::find_if(
            olds, [&](const Result* each) { return toolchains_.are_alike(*each, *now, likeness); });
        if (old == olds.end()) return false;
        compare(**old, *now);
        olds.erase(old);
        return true;
      });
    }
    for (const Result* old : olds) {
      if (is_judged(*old)) add(Change::Kind::lost_coverage, old, nullptr, "not in the new report");
    }
    for (const Result* now : nows) {
      if (is_judged(*now))
        add(is_wrong(*now) ? Change::Kind::new_failure : Change::Kind::added, nullptr, now,
            "not in the old report");
    }
  }

  /// A search may show one defect by other programs each time, and group them otherwise.
  void compare_searches() {
    const Results olds = searched_in(old_);
    const Results nows = searched_in(now_);
    for (const Result* now : nows) {
      if (!is_found_by_search(*now) || !is_wrong(*now)) continue;
      const std::vector<std::string> unseen = findings_like(*now, olds, toolchains_).unseen_in(*now);
      if (!unseen.empty()) {
        add(Change::Kind::new_failure, nullptr, now,
            fmt::format("not in the old report: {}", fmt::join(unseen, " ")));
      } else if (is_failure(now->verdict)) {
        ++found_.still_failing;
      }
    }
    for (const Result* old : olds) {
      const auto searched_alike = [&](const Result* each) {
        return each->program == chains_family && each->path == old->path && each->arch == old->arch &&
               is_judged(*each);
      };
      if (is_found_by_search(*old) && is_wrong(*old) && std::ranges::any_of(nows, searched_alike) &&
          !findings_like(*old, nows, toolchains_).overlap(*old))
        add(Change::Kind::fixed, old, nullptr, "the search no longer finds it");
    }
  }

  /// A hunt's count follows the machine's speed, but a tier's chains are fixed.
  bool lost_chains(const Result& old, const Result& now) const {
    const bool are_tiers = old_.environment.command == "run" && now_.environment.command == "run";
    return now.program == chains_family &&
           (now.chains.not_run > old.chains.not_run ||
            (are_tiers && now.chains.count + now.chains.left_out < old.chains.count + old.chains.left_out));
  }

  void compare(const Result& old, const Result& now) {
    const std::string verdicts = arrow(name_of(old.verdict), name_of(now.verdict));
    const auto cases = [](const Result& result) { return result.counts.checked + result.counts.unjudged; };
    const auto note = [&](Change::Kind kind, std::string detail) {
      add(kind, &old, &now, std::move(detail));
    };
    if (std::string way = new_way_of_failing(old, now, found_.same_cases); !way.empty()) {
      note(Change::Kind::new_failure, std::move(way));
    } else if (is_judged(old) && !is_judged(now)) {
      note(Change::Kind::lost_coverage, verdicts + (now.note.empty() ? "" : ": " + now.note));
    } else if (ran_on_gpu(old) && !ran_on_gpu(now) && !is_wrong(now)) {
      note(Change::Kind::lost_coverage, "it no longer ran on a GPU");
    } else if (lost_chains(old, now)) {
      note(Change::Kind::lost_coverage,
           arrow(with_commas(old.chains.count), with_commas(now.chains.count)) + " chains");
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
    if (old.verdict == now.verdict) compare_bits(old, now);
  }

  void compare_selection(const Result& old, const Result& now) {
    const auto differ = [](const std::vector<std::string>& a, const std::vector<std::string>& b) {
      return !a.empty() && !b.empty() && !std::ranges::is_permutation(a, b);
    };
    const std::string lowering =
        old.code.lowering == now.code.lowering ? "" : arrow(old.code.lowering, now.code.lowering) + ": ";
    if (differ(old.code.instructions, now.code.instructions)) {
      add(Change::Kind::selection, &old, &now,
          lowering + arrow(spaced(old.code.instructions), spaced(now.code.instructions)));
    } else if (differ(old.code.machine_code, now.code.machine_code)) {
      add(Change::Kind::selection, &old, &now,
          arrow(spaced(old.code.machine_code), spaced(now.code.machine_code)));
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
  Toolchains toolchains_;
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
