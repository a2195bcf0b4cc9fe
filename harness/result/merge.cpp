#include "harness/result/merge.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "harness/result/comparison.hpp"
#include "harness/result/json.hpp"
#include "harness/support/error.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

void require_alike(const NamedReport& first, const NamedReport& other) {
  const Environment& a = first.report.environment;
  Environment b = other.report.environment;
  if (!other.report.complete) throw UserError(printable(other.name) + " is of a run that was cut short");
  b.shard.number = a.shard.number;
  if (a.command == "hunt") b.seed = a.seed;
  const std::vector<std::string> changes = differences(a, b);
  if (!changes.empty() || a.plan != b.plan) {
    throw UserError(
        fmt::format("{} and {} are not {}: {}", printable(first.name), printable(other.name),
                    a.command == "hunt" ? "hunts of one kind" : "shards of one run",
                    changes.empty() ? "their programs or known issues differ" : printable(changes.front())));
  }
}

void add_variants(Result& sum, const Result& more) {
  std::vector<std::string>& variants = sum.findings.front().variants;
  std::vector<std::string> others = more.findings.front().variants;
  others.insert(others.begin(), more.program);
  for (const auto& [kernel, hashes] : more.findings.front().origins)
    std::ranges::copy(hashes, std::back_inserter(sum.findings.front().origins[kernel]));
  for (std::string& other : others) {
    if (other != sum.program && std::ranges::count(variants, other) == 0)
      variants.push_back(std::move(other));
  }
}

/// Each shard has its own part of the chains, and may find the same defects.
void add_chains(Result& sum, const Result& more) {
  sum.chains.count += more.chains.count;
  if (!sum.findings.empty() && !more.findings.empty()) add_variants(sum, more);
  if (sum.findings.empty() && !more.findings.empty()) sum = more;
  if (!sum.findings.empty()) sum.findings.front().count = sum.chains.count;
  if (sum.program != chains_family) return;
  sum.counts += more.counts;
  sum.code.unconfirmed_forms.insert(more.code.unconfirmed_forms.begin(), more.code.unconfirmed_forms.end());
  sum.chains.failed += more.chains.failed;
  sum.chains.left_out += more.chains.left_out;
  sum.chains.not_run += more.chains.not_run;
  sum.is_output_unjudged = sum.chains.not_run > 0;
  if (sum.chains.count == 0) return;
  sum.verdict = Verdict::pass;
  sum.note = counted(sum.chains.count, "chain");
}

/// Throws UserError unless each shard of one run is there once.
void order_shards(std::vector<NamedReport>& parts) {
  const auto number_of = [](const NamedReport& part) { return part.report.environment.shard.number; };
  std::ranges::stable_sort(parts, {}, number_of);
  for (const NamedReport& part : parts) require_alike(parts.front(), part);
  if (const auto twice = std::ranges::adjacent_find(parts, {}, number_of); twice != parts.end())
    throw UserError(fmt::format("{} and {} are both shard {}", printable(twice->name),
                                printable((twice + 1)->name), number_of(*twice)));
  const std::size_t count = parts.front().report.environment.shard.count;
  for (std::size_t i = 0; i < std::max(count, parts.size()); ++i) {
    if (i >= count)
      throw UserError(
          fmt::format("{} is shard {} of only {}", printable(parts[i].name), number_of(parts[i]), count));
    if (i == parts.size() || number_of(parts[i]) != i + 1)
      throw UserError(fmt::format("shard {} of {} is missing", i + 1, count));
  }
}

/// In ascending order. Throws UserError unless the hunts differ in their seeds, and in nothing else.
std::vector<std::uint64_t> seeds_of(const std::vector<NamedReport>& hunts) {
  std::map<std::uint64_t, const NamedReport*> owners;
  for (const NamedReport& hunt : hunts) {
    require_alike(hunts.front(), hunt);
    std::vector<std::uint64_t> own = hunt.report.environment.more_seeds;
    own.push_back(hunt.report.environment.seed);
    for (const std::uint64_t seed : own) {
      if (const auto [owner, is_new] = owners.emplace(seed, &hunt); !is_new)
        throw UserError(fmt::format("{} and {} both hunted with seed {}", printable(owner->second->name),
                                    printable(hunt.name), seed));
    }
  }
  const auto seeds = std::views::keys(owners);
  return {seeds.begin(), seeds.end()};
}

}  // namespace

std::vector<NamedReport> read_reports(const std::vector<std::string>& files) {
  std::vector<NamedReport> reports(files.size());
  parallel_for(files.size(), [&](std::size_t i) { reports[i] = {files[i], read_report(files[i])}; });
  return reports;
}

Report merge(std::vector<NamedReport> parts) {
  const bool are_hunts = parts.front().report.environment.command == "hunt";
  if (!are_hunts) order_shards(parts);
  Report whole{parts.front().report.environment};
  whole.environment.shard = {};
  if (are_hunts) {
    whole.environment.more_seeds = seeds_of(parts);
    std::erase(whole.environment.more_seeds, whole.environment.seed);
  }
  std::vector<Result> chains;
  // One shard may show a defect in several ways, and each of them stays.
  std::map<std::pair<std::string, int>, std::size_t> places;
  for (NamedReport& part : parts) {
    whole.seconds += part.report.seconds;
    whole.known_issues.merge(part.report.known_issues);
    whole.toolchains.merge(part.report.toolchains);
    std::map<std::string, int> seen;
    for (Result& result : part.report.results) {
      if (result.family != chains_family) {
        whole.results.push_back(std::move(result));
        continue;
      }
      const bool is_known = result.verdict == Verdict::known && !result.findings.empty();
      const std::string key = fmt::format("{} {} {}", defect_key(result), result.toolchain,
                                          is_known ? result.findings.front().message : "");
      if (const auto [place, is_new] = places.try_emplace({key, seen[key]++}, chains.size()); is_new) {
        chains.push_back(std::move(result));
      } else {
        add_chains(chains[place->second], result);
      }
    }
  }
  std::ranges::move(chains, std::back_inserter(whole.results));
  return whole;
}

}  // namespace intrincheck
