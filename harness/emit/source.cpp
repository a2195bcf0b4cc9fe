#include "harness/emit/source.hpp"

#include <algorithm>

namespace intrincheck {

void Source::mark() {
  const auto added = std::ranges::count(std::string_view(text).substr(counted_), '\n');
  first_lines.push_back((first_lines.empty() ? 1 : first_lines.back()) + static_cast<int>(added));
  counted_ = text.size();
}

std::string kernel_name(std::size_t position) { return "k" + std::to_string(position); }
std::string sweep_name(std::size_t position) { return "sweep" + std::to_string(position); }

}  // namespace intrincheck
