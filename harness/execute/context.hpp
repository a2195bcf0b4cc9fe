// What every command works with.
#pragma once

#include <cstdio>

#include "harness/device/device.hpp"
#include "harness/judge/known_issues.hpp"
#include "harness/judge/ledger.hpp"
#include "harness/toolchain/build.hpp"

namespace intrincheck {

enum class Tier : std::uint8_t { quick, full };

struct Job;

struct Context {
  explicit Context(const Catalog& ops) : catalog(ops) {}

  const Catalog& catalog;
  KnownIssues known;
  Ledger ledger;
  BuildSettings build;
  Tier tier = Tier::quick;
  Seed seed{1};
  /// Set where the machine code is to be checked too.
  std::optional<fs::path> disassembler;
  /// Evaluates the machine code of a wrong result on a GPU. Null where there is no nvdisasm.
  std::unique_ptr<Device> evaluator;
  /// Where progress goes, or null.
  std::FILE* progress = nullptr;
  /// Called, from any thread, with each job that ran to its end.
  std::function<void(const Job&)> finished;
};

}  // namespace intrincheck
