#include "harness/judge/accuracy.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "generators/random.hpp"
#include "reference/step_sources.hpp"

namespace intrincheck {
namespace {

using State = Assessment::State;

std::pair<bool, double> rank_of(const Assessment& found) {
  return {found.state != State::unjudged && found.severity >= 0, found.severity};
}

}  // namespace

std::size_t Errors::bin_of(double argument) {
  const auto bits = std::bit_cast<Bits>(argument);
  const int binade = std::clamp(
      static_cast<int>((bits & f64.magnitude_mask()) >> f64.fraction_bits) - f64.bias() + 16, 0, 31);
  return (bits & f64.sign_bit()) != 0 ? 31 - binade : 32 + binade;
}

Errors& Errors::operator+=(const Errors& other) {
  std::ranges::transform(peaks, other.peaks, peaks.begin(), [](float a, float b) { return std::max(a, b); });
  if (other.rank > rank ||
      (other.rank == rank && worst && other.worst && other.worst->inputs < worst->inputs)) {
    rank = other.rank;
    worst = other.worst;
  }
  return *this;
}

BoundJudge::BoundJudge(const Kernel& kernel)
    : approximation_(*kernel.approximation()), operands_(kernel.inputs()), result_(kernel.results().front()) {
  for (std::size_t r = 0; r < kernel.results().size(); ++r)
    assessors_.emplace_back(approximation_, r, result_.format, operands_.size());
}

Arguments BoundJudge::arguments_of(std::span<const Bits> inputs, int lane) const {
  Arguments arguments{};
  for (std::size_t k = 0; k < operands_.size(); ++k)
    arguments[k] = number_in(operands_[k].format, lane_bits(inputs[k], lane));
  return arguments;
}

Columns BoundJudge::screen(const Rows& inputs, const Rows& actual, Errors& errors) const {
  Columns columns{Column(actual.count, static_cast<Bits>(State::unjudged)), Column(actual.count)};
  std::vector<Bits> words(operands_.size());
  for (std::size_t row = 0; row < actual.count; ++row) {
    for (std::size_t k = 0; k < words.size(); ++k) words[k] = inputs.columns[k][row];
    for (int lane = 0; lane < result_.lanes; ++lane) {
      const Arguments arguments = arguments_of(words, lane);
      for (std::size_t r = 0; r < actual.columns.size(); ++r) {
        const Assessment found = assessors_[r].screen(arguments, lane_bits(actual.columns[r][row], lane));
        if (found.state == State::wrong)
          columns[1][row] =
              std::max<Bits>(columns[1][row], std::bit_cast<std::uint32_t>(static_cast<float>(found.error)));
        if (found.state == State::wrong || columns[0][row] == static_cast<Bits>(State::unjudged))
          columns[0][row] = static_cast<Bits>(found.state);
        float& peak = errors.peaks[Errors::bin_of(arguments[words.size() - 1])];
        if (found.state != State::unjudged) peak = std::max(peak, static_cast<float>(found.severity));
        if (rank_of(found) <= errors.rank) continue;
        errors.rank = rank_of(found);
        errors.worst = Witness{words, {}, inputs.first + row};
        for (const auto column : actual.columns) errors.worst->actual.push_back(column[row]);
      }
    }
  }
  return columns;
}

Assessment BoundJudge::measure(const Witness& witness) const {
  Assessment worst;
  for (int lane = 0; lane < result_.lanes; ++lane) {
    for (std::size_t r = 0; r < witness.actual.size(); ++r) {
      const Assessment found =
          assessors_[r].measure(arguments_of(witness.inputs, lane), lane_bits(witness.actual[r], lane));
      if (std::pair(found.state == State::wrong, rank_of(found)) >
          std::pair(worst.state == State::wrong, rank_of(worst)))
        worst = found;
    }
  }
  return worst;
}

std::string BoundJudge::fingerprint() const {
  std::string text = fmt::format("{} {} {} {}", step_sources::assessment, approximation_.summary,
                                 approximation_.ftz, name_of(result_));
  if (approximation_.may_keep_subnormals) text += " or kept";
  for (const Function function : approximation_.functions)
    text += fmt::format(" {}", static_cast<int>(function));
  // The bound is code, which only its values can show.
  Random random(Seed{0}, 0);
  for (int probe = 0; probe < 256; ++probe) {
    Arguments arguments{};
    for (double& each : arguments) each = random.between(-4096, 4096) / (random.one_in(2) ? 16.0 : 256.0);
    const Bound bound = approximation_.bound(arguments);
    text += fmt::format(" {}:{:.6}", static_cast<int>(bound.unit), bound.amount);
  }
  return text;
}

}  // namespace intrincheck
