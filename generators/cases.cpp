#include "generators/cases.hpp"

#include <algorithm>
#include <numeric>

#include "generators/draw.hpp"
#include "generators/edges.hpp"
#include "generators/generator_sources.hpp"

namespace intrincheck {
namespace {

std::size_t product(const std::vector<std::size_t>& counts) {
  // Saturates, so that many operands cannot overflow it.
  return std::accumulate(counts.begin(), counts.end(), std::size_t{1},
                         [](std::size_t a, std::size_t b) { return std::min(a * b, std::size_t{1} << 40U); });
}

/// The bits of one lane that an operand may set. A conversion ignores the high byte of a register that holds
/// a byte, so that gets noise; the padding of a 6-bit float must be zero.
Bits lane_bits(Type type, Bits value, Random& random) {
  const Bits mask = low_mask(type.format.width);
  const bool has_noise = !type.format.is_float() && type.stride() > type.format.width;
  return (value & mask) | (has_noise ? random.bits(type.stride()) & ~mask : 0);
}

}  // namespace

Cases::Cases(InputSpec spec, Seed seed, std::size_t edge_budget) : spec_(std::move(spec)), seed_(seed) {
  for (const Type type : spec_.operands) {
    lanes_ = std::max<int>(lanes_, type.lanes);
    first_column_.push_back(column_count_);
    column_count_ += static_cast<std::size_t>(type.words());
    edges_.push_back(edges_of(type.lane(), spec_.target));
    combined_.push_back(edges_.back().size());
  }
  // Packed operands see each combination twice: beside other combinations, and in all lanes at once.
  const std::size_t passes = lanes_ > 1 ? 2 : 1;
  while (product(combined_) > std::max<std::size_t>(edge_budget / passes, 1))
    --*std::ranges::max_element(combined_);
  combinations_ = product(combined_);
  edge_count_ = combinations_ * passes;
}

void Cases::edge_lane(std::size_t index, int lane, std::span<Bits> values) const {
  constexpr std::size_t lane_spacing = 1'000'003;  // A prime, so each lane still meets every combination.
  std::size_t rest = index % combinations_;
  for (int l = 0; index < combinations_ && l < lane; ++l) rest = ((rest * lane_spacing) + 1) % combinations_;
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = edges_[i][rest % combined_[i]];
    rest /= combined_[i];
  }
}

void Cases::fill(Columns& columns, std::size_t first, std::size_t count) const {
  std::vector<Bits> values(spec_.operands.size());
  for (std::size_t index = first; index < first + count && !values.empty(); ++index) {
    Random random(seed_, index);
    for (Column& column : columns) column[index] = 0;
    for (int lane = 0; lane < lanes_; ++lane) {
      if (index < edge_count_) {
        edge_lane(index, lane, values);
      } else {
        for (std::size_t i = 0; i < values.size(); ++i) {
          values[i] = draw_value(random, spec_.operands[i], spec_.target, edges_[i]);
        }
        relate(random, spec_, values);
      }
      for (std::size_t i = 0; i < values.size(); ++i) {
        const Type type = spec_.operands[i];
        if (lane >= type.lanes) continue;
        const auto position = static_cast<std::size_t>(lane) * static_cast<std::size_t>(type.stride());
        columns[first_column_[i] + (position / 64)][index] |= lane_bits(type, values[i], random)
                                                              << (position % 64);
      }
    }
  }
}

Columns Cases::take(std::size_t count) const {
  Columns columns(column_count_, Column(count));
  fill(columns, 0, count);
  return columns;
}

Columns quick_cases(const InputSpec& spec, Seed seed) {
  constexpr std::size_t edge_budget = 4096;
  constexpr std::size_t granule = 256;
  // Rounding has more ways to go wrong than comparing or adding integers has.
  const std::size_t random_count = spec.shape == Shape::plain ? 2048 : 4096;
  const Cases cases(spec, seed, edge_budget);
  return cases.take(((cases.edge_count() + granule - 1) / granule * granule) + random_count);
}

Cases structured_cases(const InputSpec& spec) { return {spec, Seed{0}, structured_count / 16}; }

std::string structured_fingerprint(const InputSpec& spec) {
  std::string text = std::string(generator_sources::cases) + name_of(spec.target) +
                     std::to_string(static_cast<int>(spec.shape));
  for (const Type type : spec.operands) {
    text += " " + name_of(type) + ":" + std::to_string(type.width) + (type.is_amount ? "a" : "");
  }
  return text;
}

}  // namespace intrincheck
