#include "harness/judge/prefilter.hpp"

#include <algorithm>
#include <numeric>

namespace intrincheck {
namespace {

using State = Assessment::State;

constexpr std::size_t half_values = std::size_t{1} << 16U;
/// How closely the plot of errors follows each binade's peak.
constexpr double peak_step = 0.02;

}  // namespace

Prefilter::Prefilter(const Kernel& kernel, const Judge& judge)
    : judge_(judge), type_(kernel.inputs().front()), passed_(type_.lanes == 2 ? 2 * half_values : 0) {}

bool Prefilter::takes(const Kernel& kernel) {
  return kernel.approximation() != nullptr && kernel.inputs().size() == 1 &&
         kernel.inputs().front().width == 32 &&
         Expectation(kernel, kernel.input_terms()).is_unspecified().is(1);
}

Tally Prefilter::judge(std::uint32_t first, const Fetched& results) {
  Tally tally;
  if (type_.lanes == 2) {
    filter_pairs(first, results, tally);
  } else {
    filter_runs(first, results, tally);
  }
  return tally;
}

void Prefilter::judge_rows(std::uint32_t first, const Fetched& results, std::span<const std::uint32_t> rows,
                           Tally& tally) const {
  if (rows.empty()) return;
  Column inputs(rows.size());
  std::ranges::transform(rows, inputs.begin(), [&](std::uint32_t row) { return first + row; });
  Columns actual;
  for (const auto piece : results.pieces)
    std::ranges::transform(rows, actual.emplace_back(rows.size()).begin(),
                           [&](std::uint32_t row) { return piece[row]; });
  tally += judge_.judge({{inputs}, rows.size(), inputs.front()}, rows_of(actual), fastest_engine());
}

void Prefilter::filter_runs(std::uint32_t first, const Fetched& results, Tally& tally) {
  constexpr std::size_t length = Assessor::run_length;
  std::array<std::uint32_t, length> rows{};
  for (std::uint32_t row = 0; row < results.pieces.front().size(); row += length) {
    const double peak = tally.errors.peaks[Errors::bin_of(number_in(f32, first + row))];
    const double worst = worst_.load(std::memory_order_relaxed);
    std::optional<State> state = State::unjudged;
    for (std::size_t r = 0; r < results.pieces.size() && state; ++r)
      state = judge_.bounds()->assessor(r).clear(first + row, results.pieces[r].subspan(row).first<length>(),
                                                 std::min(peak + peak_step, worst));
    if (state) {
      (state == State::right ? tally.counts.checked : tally.counts.unjudged) += length;
      continue;
    }
    std::ranges::iota(rows, row);
    judge_rows(first, results, rows, tally);
    // A lost race only leaves the figure lower, which costs time and nothing else.
    if (tally.errors.rank > std::pair(true, worst))
      worst_.store(tally.errors.rank.second, std::memory_order_relaxed);
  }
}

void Prefilter::filter_pairs(std::uint32_t first, const Fetched& results, Tally& tally) {
  const BoundJudge& bounds = *judge_.bounds();
  const std::span<const std::uint32_t> words = results.pieces.front();
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < words.size(); ++row) {
    const std::uint32_t input = first + row;
    const std::array places{&passed_[input & 0xffffU], &passed_[half_values + (input >> 16U)]};
    const std::array marks{(words[row] & 0xffffU) + 1, (words[row] >> 16U) + 1};
    if (places[0]->load(std::memory_order_relaxed) == marks[0] &&
        places[1]->load(std::memory_order_relaxed) == marks[1])
      continue;
    rows.push_back(row);
    for (const int lane : {0, 1}) {
      if (bounds.assessor(0)
              .screen(bounds.arguments_of(std::array{Bits{input}}, lane), marks.at(lane) - 1)
              .state == State::right)
        places.at(lane)->store(marks.at(lane), std::memory_order_relaxed);
    }
  }
  tally.counts.checked += words.size() - rows.size();
  judge_rows(first, results, rows, tally);
}

}  // namespace intrincheck
