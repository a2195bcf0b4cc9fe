// Which releases show each known defect, on which targets.
#pragma once

#include "harness/result/result.hpp"

namespace intrincheck {

struct DefectRow {
  struct Release {
    /// Without numbers for the hardware.
    Version version;
    std::vector<Target> tried;
    std::vector<Target> shown;
  };

  const Defect* defect = nullptr;
  /// The oldest first.
  std::vector<Release> releases;
};

struct DefectTable {
  std::vector<DefectRow> rows;
  /// The examples that failed, and that their own entry did not account for.
  std::vector<Result> unexplained;
};

}  // namespace intrincheck
