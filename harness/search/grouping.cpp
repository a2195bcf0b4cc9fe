#include "harness/search/grouping.hpp"

namespace intrincheck {

std::vector<std::vector<std::size_t>> group_by_defect(std::span<const Symptom> symptoms) {
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < symptoms.size(); ++i) groups.push_back({i});
  return groups;
}

}  // namespace intrincheck
