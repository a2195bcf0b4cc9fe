// Decides a run of consecutive f32 inputs from a few evaluations of the function.
#include <array>

#include "reference/elementary/functions.hpp"
#include "reference/elementary/spacing.hpp"

namespace intrincheck {
namespace {

using elementary::estimate;
using Unit = Bound::Unit;
using Results = std::span<const std::uint32_t, Assessor::run_length>;
constexpr int length = Assessor::run_length;

/// From here on a function that has a period or poles may turn within a run.
constexpr double coarse = 0x1p10;

struct Run {
  Function function;
  double start;
  double end;
  Results results;
  Bound bound;
  /// The share of the bound that a result may use.
  double severity;
  bool ftz;

  /// In the bound's unit. Half an ulp goes to the rounding of the exact result.
  double allowance() const { return bound.unit == Unit::ulps ? bound.amount + 0.5 : bound.amount; }
};

using Nodes = std::array<double, 5>;

/// Whether every result is within reach of the cubic through the nodes but the middle one.
bool all_near(Results results, const Nodes& y, double reach) {
  constexpr double step = 4.0 / (length - 1);
  const double first = y[1] - y[0];
  const double second = (((y[3] - y[1]) / 2) - first) / 3;
  const double third = (((y[4] - y[3] - ((y[3] - y[1]) / 2)) / 3) - second) / 4;
  std::array<double, length> slack{};
  for (int k = 0; k < length; ++k) {
    const double t = k * step;
    const double rise = t * (first + ((t - 1) * (second + ((t - 3) * third))));
    slack[k] = reach - std::fabs((std::bit_cast<float>(results[k]) - y[0]) - rise);
  }
  return std::ranges::all_of(slack, [](double each) { return each >= 0; });
}

/// Whether the function is a NaN, an infinity or a zero throughout, and so are the results.
bool is_constant_and_right(const Run& run, const Nodes& y) {
  const auto everywhere = [&](auto holds, auto is_allowed) {
    return std::ranges::all_of(y, holds) && std::ranges::count_if(run.results, is_allowed) == length;
  };
  const Bits sign = std::signbit(y[0]) ? f32.sign_bit() : 0;
  const auto equals = [&](Bits size) {
    return [bits = static_cast<std::uint32_t>(sign | size)](std::uint32_t result) { return result == bits; };
  };
  const double tiny = run.ftz ? 0x1p-127 : 0x1p-151;
  return everywhere([](double v) { return std::isnan(v); },
                    [](std::uint32_t result) { return std::isnan(std::bit_cast<float>(result)); }) ||
         everywhere([&](double v) { return (sign == 0 ? v : -v) >= 0x1p128; }, equals(f32.overflow())) ||
         everywhere([&](double v) { return std::fabs(v) < tiny && std::signbit(v) == (sign != 0); },
                    equals(0)) ||
         (run.start == 0 && everywhere([](double v) { return v == 1; }, equals(f32.one())));
}

bool passes_smooth(const Run& run) {
  Nodes y{};
  double uncertainty = 0;
  for (std::size_t node = 0; node < y.size(); ++node) {
    const auto value =
        estimate<double>(run.function, {run.start + ((run.end - run.start) * static_cast<double>(node) / 4)});
    y.at(node) = value.high;
    uncertainty = std::max(uncertainty, value.uncertainty);
  }
  if (is_constant_and_right(run, y)) return true;
  const auto [low, high] = std::ranges::minmax(y);
  const double least = low > 0 ? low : -high;
  const bool is_ordinary = run.start != 0 && least > (run.ftz ? 0x1p-125 : 0);
  if (!is_ordinary) return false;

  // The fourth difference is six times the cubic's error at the middle node, which is about its largest.
  uncertainty = (4 * uncertainty) + std::fabs(y[0] - (4 * y[1]) + (6 * y[2]) - (4 * y[3]) + y[4]);
  const double spacing = spacing_at(f32, least);
  const double unit = run.bound.unit == Unit::ulps
                          ? spacing
                          : (run.bound.unit == Unit::absolute ? 1 : std::max(least, 0x1p-126));
  const double allowed = run.allowance() * unit;
  // Results just below a power of two are half as far apart.
  const bool may_cross = run.bound.unit == Unit::ulps && spacing_at(f32, least - allowed) < spacing;
  return all_near(
      run.results, y,
      std::min((may_cross ? allowed / 2 : allowed) - uncertainty, (run.severity * allowed) + uncertainty));
}

/// A function that goes as value * cos(d) + slope * sin(d), at a distance d from the start of a run.
struct Wave {
  Function value;
  Function slope;
  double slope_sign;
  bool is_even;
  /// A Bessel function also falls as 1 / sqrt(x), and its phase strays a little.
  bool decays = false;
};

std::optional<Wave> wave_of(Function function) {
  using enum Function;
  switch (function) {
    case sin:
    case tan: return Wave{sin, cos, 1, false};
    case cos: return Wave{cos, sin, -1, true};
    case sinpi: return Wave{sinpi, cospi, 1, false};
    case cospi: return Wave{cospi, sinpi, -1, true};
    case j0: return Wave{j0, y0, -1, true, true};
    case j1: return Wave{j1, y1, -1, false, true};
    case y0: return Wave{y0, j0, 1, true, true};
    case y1: return Wave{y1, j1, 1, false, true};
    default: return std::nullopt;
  }
}

/// The cosine and sine of each multiple of a step. A sweep stays in one binade for long.
struct Turns {
  double step = 0;
  std::array<double, length> cosine{};
  std::array<double, length> sine{};
};

const Turns& turns_for(double step, bool in_half_turns) {
  thread_local std::array<Turns, 2> kept;
  Turns& turns = kept.at(in_half_turns ? 1 : 0);
  for (int k = 0; turns.step != step && k < length; ++k) {
    turns.cosine.at(k) = estimate<double>(in_half_turns ? Function::cospi : Function::cos, {k * step}).high;
    turns.sine.at(k) = estimate<double>(in_half_turns ? Function::sinpi : Function::sin, {k * step}).high;
  }
  turns.step = step;
  return turns;
}

bool passes_wave(const Run& run, const Wave& wave) {
  const double x = std::fabs(run.start);
  const double step = std::fabs(run.end - run.start) / (length - 1);
  const Turns& turns = turns_for(step, run.function == Function::sinpi || run.function == Function::cospi);
  const double sign = run.start < 0 && !wave.is_even ? -1 : 1;
  const double value = estimate<double>(wave.value, {x}).high;
  const double slope = estimate<double>(wave.slope, {x}).high * wave.slope_sign;
  const double fall = wave.decays ? step / (2 * x) : 0;
  const double stray = wave.decays ? 0x1p-25 * (std::fabs(value) + std::fabs(slope)) : 0;

  std::array<double, length> y{};
  std::array<double, length> uncertainty{};
  for (int k = 0; k < length; ++k) {
    const double along = value * turns.cosine[k];
    const double across = slope * turns.sine[k];
    y[k] = sign * (along + across) * (1 - (k * fall));
    uncertainty[k] = (0x1p-47 * (std::fabs(along) + std::fabs(across))) + stray;
  }
  for (int k = 0; run.function == Function::tan && k < length; ++k) {
    const double cosine = (slope * turns.cosine[k]) - (value * turns.sine[k]);
    y[k] /= cosine;
    uncertainty[k] = (uncertainty[k] + (0x1p-46 * std::fabs(y[k]))) / std::fabs(cosine);
  }

  const double allowance = run.allowance() * std::min(run.severity, 1.0);
  const double per_binade = run.bound.unit == Unit::ulps ? allowance * 0x1p-23 : 0;
  const double fixed = run.bound.unit == Unit::absolute ? allowance : 0;
  std::array<double, length> slack{};
  for (int k = 0; k < length; ++k) {
    // Next to a power of two, the smaller spacing counts.
    const auto binade = std::bit_cast<double>(std::bit_cast<Bits>(y[k] * (1 - 0x1p-19)) & f64.overflow());
    slack[k] = (per_binade * binade) + fixed - uncertainty[k] -
               std::fabs(std::bit_cast<float>(run.results[k]) - y[k]);
  }
  return std::ranges::all_of(slack, [](double each) { return each >= 0; });
}

}  // namespace

std::optional<Assessment::State> Assessor::clear(std::uint32_t first, Results results,
                                                 double severity) const {
  const Arguments start = flushed({number_in(f32, first)});
  const Arguments end = flushed({number_in(f32, first + run_length - 1)});
  // The run that begins with a zero or an infinity holds special and ordinary inputs.
  if ((first & f32.fraction_mask()) == 0 && is_zero_or_not_finite(number_in(f32, first))) return std::nullopt;
  const Bound bound = approximation_.bound(start);
  const Bound last = approximation_.bound(end);
  if (bound.unit != last.unit || bound.unit == Unit::undocumented) return std::nullopt;
  if (bound.unit == Unit::outside) return Assessment::State::unjudged;

  const Run run{function_, start[0], end[0], results, {bound.unit, std::min(bound.amount, last.amount)},
                severity,  ftz_};
  // Beyond 2^23 every input is a pole.
  const bool has_poles = (function_ == Function::tgamma || function_ == Function::lgamma) &&
                         run.start <= -coarse && run.start > -0x1p23;
  if (has_poles) return std::nullopt;
  const bool is_undefined = run.start < 0 && (function_ == Function::y0 || function_ == Function::y1);
  const std::optional<Wave> wave =
      std::fabs(run.start) >= coarse && !is_undefined ? wave_of(function_) : std::nullopt;
  return (wave ? passes_wave(run, *wave) : passes_smooth(run)) ? std::optional(Assessment::State::right)
                                                               : std::nullopt;
}

}  // namespace intrincheck
