// A finding as source that needs nothing of this suite.
#pragma once

#include "harness/result/result.hpp"

namespace intrincheck {

struct Reproducer {
  struct File {
    std::string name;
    std::string text;
  };

  Kernel kernel;
  Target target;
  /// The kernel alone, as the toolchain takes it. Empty where the source is PTX already.
  std::string source;
  std::vector<File> files;
  /// For a shell. It exits with 1 while the defect exists.
  std::string command;
};

/// Nothing for a finding that has no case, no fault on a GPU and no compiler's refusal, or that no toolchain
/// here made. Throws UserError if the finding does not fit the catalog.
std::optional<Reproducer> reproducer_for(const Report& report, const Result& result, const Finding& finding,
                                         const Catalog& catalog);

/// The bug report, in Markdown. `background` is what a known issue says of it.
std::string bug_report(const Report& report, const Result& result, const Finding& finding,
                       const Reproducer& reproducer, std::string_view background);

}  // namespace intrincheck
