#include "harness/emit/source.hpp"

#include <algorithm>

namespace intrincheck {

Source::Source(std::string heading, std::span<const std::string> definitions) : text(std::move(heading)) {
  const auto lines_in = [](const std::string& part) {
    return static_cast<int>(std::ranges::count(part, '\n'));
  };
  first_lines.push_back(1 + lines_in(text));
  for (const std::string& definition : definitions) {
    text += definition;
    first_lines.push_back(first_lines.back() + lines_in(definition));
  }
}

std::string kernel_name(std::size_t position) { return "k" + std::to_string(position); }
std::string sweep_name(std::size_t position) { return "sweep" + std::to_string(position); }

}  // namespace intrincheck
