#include "harness/search/grouping.hpp"

namespace intrincheck {

std::vector<std::vector<std::size_t>> group_by_defect(std::span<const Failure> failures) {
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < failures.size(); ++i) groups.push_back({i});
  return groups;
}

}  // namespace intrincheck
