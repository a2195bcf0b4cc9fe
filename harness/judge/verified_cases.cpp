#include "harness/judge/verified_cases.hpp"

#include <cstring>

#include <fmt/format.h>

#include "harness/support/hash.hpp"

namespace intrincheck {
namespace {

/// Beyond this many, the earlier ones go.
constexpr std::size_t entry_limit = std::size_t{1} << 17U;

std::string_view bytes_of(std::span<const Bits> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

std::uint64_t hash_of(const Judge& judge, const Rows& inputs, const Rows& actual) {
  Column parts{hash64(judge.fingerprint())};
  for (const Rows* rows : {&inputs, &actual}) {
    for (const auto column : rows->columns) parts.push_back(hash64(bytes_of(column.first(rows->count))));
  }
  return hash64(bytes_of(parts));
}

std::uint64_t hash_of(const Tally& tally) {
  const Counts& counts = tally.counts;
  Column parts{counts.checked, counts.unjudged, counts.mismatched, counts.drifted, tally.fingerprint};
  for (const Tally::OfIssue& issue : tally.issues)
    parts.insert(parts.end(), {issue.cases, issue.unexpected_passes, issue.fingerprint});
  return hash64(bytes_of(parts));
}

}  // namespace

VerifiedCases::VerifiedCases(Cache cache, Seed seed)
    : cache_(std::move(cache)),
      key_(fmt::format("verified cases 1 of seed {}", static_cast<std::uint64_t>(seed))),
      stored_(load()) {}

VerifiedCases::Hashes VerifiedCases::load() const {
  Hashes hashes;
  for (const std::string& part : cache_.get(key_).value_or(std::vector<std::string>())) {
    std::array<Bits, 2> pair{};
    for (std::size_t at = 0; at + sizeof pair <= part.size(); at += sizeof pair) {
      std::memcpy(pair.data(), &part[at], sizeof pair);
      hashes.emplace(pair[0], pair[1]);
    }
  }
  return hashes;
}

Tally VerifiedCases::judge(const Judge& judge, const Rows& inputs, const Rows& actual) {
  const std::uint64_t key = hash_of(judge, inputs, actual);
  std::optional<std::uint64_t> verified;
  std::unique_lock lock(mutex_);
  for (const Hashes* hashes : {&stored_, &added_}) {
    if (const auto found = hashes->find(key); found != hashes->end()) verified = found->second;
  }
  lock.unlock();
  if (verified) {
    if (Tally tally = judge.judge(inputs, actual, fastest_engine()); hash_of(tally) == *verified)
      return tally;
  }
  Tally tally = judge.judge(inputs, actual, Engine::multiprecision);
  lock.lock();
  added_[key] = hash_of(tally);
  return tally;
}

void VerifiedCases::save() const {
  if (added_.empty()) return;
  Hashes all = added_;
  // Another run may have added to it by now.
  if (Hashes earlier = load(); earlier.size() < entry_limit) all.merge(earlier);
  Column words;
  for (const auto& [key, tally] : all) words.insert(words.end(), {key, tally});
  cache_.put(key_, {std::string(bytes_of(words))});
}

}  // namespace intrincheck
