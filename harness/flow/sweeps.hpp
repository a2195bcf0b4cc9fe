// The full tier's second half, and the making of the ledger.
#pragma once

#include "harness/flow/context.hpp"
#include "harness/flow/diagnosis.hpp"
#include "harness/flow/plan.hpp"
#include "harness/judge/sweep.hpp"

namespace intrincheck {

struct PendingSweep {
  Job* job = nullptr;
  std::shared_ptr<Module> module;
  std::shared_ptr<Diagnosis> diagnosis;
  SweepKernel kernel;
};

/// Finds the stage of a tally's first wrong case, and gives it to the result's new findings.
void name_stage(Result& result, const PendingSweep& loaded, const Tally& tally);

/// Does something on a device. If the kernel faults or cannot run, gives the job that verdict and returns
/// false.
bool attempt(Job& job, const Context& context, const std::function<void()>& action);

void finish(Job& job, const Context& context);

void run_sweeps(std::vector<PendingSweep>& sweeps, Device& device, Context& context);

/// The sweeps that a ledger for these programs holds: each as documented, and each with its known issues.
class LedgerContents {
 public:
  LedgerContents(std::span<const Program> programs, const KnownIssues& known);

  std::vector<LedgerKey> keys() const;
  std::size_t missing_from(const Ledger& ledger) const;
  void add_missing_to(Ledger& ledger, std::FILE* progress) const;
  /// Works out a seeded sample again, and returns the names of the programs whose entries differ.
  std::vector<std::string> recheck(const Ledger& ledger, std::size_t count, Seed seed) const;

 private:
  std::vector<const Program*> programs_;
  std::vector<std::optional<Prediction>> predictions_;
};

}  // namespace intrincheck
