// What every command works with.
#pragma once

#include <cstdio>

#include "harness/judge/known_issues.hpp"
#include "harness/judge/ledger.hpp"

namespace intrincheck {

struct Context {
  explicit Context(const Catalog& ops) : catalog(ops) {}

  const Catalog& catalog;
  KnownIssues known;
  Ledger ledger;
  BuildSettings build;
  Tier tier = Tier::quick;
  Seed seed{1};
  /// Where progress goes, or null.
  std::FILE* progress = nullptr;
};

}  // namespace intrincheck
