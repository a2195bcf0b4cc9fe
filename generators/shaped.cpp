#include "generators/shaped.hpp"

#include <algorithm>

#include "generators/dots.hpp"
#include "generators/functions.hpp"
#include "generators/generator_sources.hpp"

namespace intrincheck {
namespace {

bool is_aimed(Shape shape) { return shape == Shape::function || shape == Shape::dot; }

}  // namespace

InputSpec without_aim(InputSpec spec) {
  if (is_aimed(spec.shape)) spec.shape = Shape::plain;
  return spec;
}

void aim(const InputSpec& spec, Seed seed, Columns& columns, std::size_t first, std::size_t count) {
  std::vector<Bits> words(columns.size());
  for (std::size_t row = first; is_aimed(spec.shape) && row < first + count; ++row) {
    if (row % 4 == 0) continue;
    Random random(seed, ~row);
    std::ranges::fill(words, 0);
    (spec.shape == Shape::dot ? draw_dot : draw_for_function)(random, spec, words);
    for (std::size_t c = 0; c < columns.size(); ++c) columns[c][row] = words[c];
  }
}

std::string aim_fingerprint(const InputSpec& spec) {
  return spec.shape == Shape::function ? generator_sources::functions : "";
}

Columns shaped_cases(const InputSpec& spec, Seed seed, std::size_t count, std::size_t edge_budget) {
  const Cases cases(without_aim(spec), seed, edge_budget);
  Columns columns = cases.take(count);
  const std::size_t edges = std::min(cases.edge_count(), count);
  aim(spec, seed, columns, edges, count - edges);
  return columns;
}

}  // namespace intrincheck
