#include "reference/approximation.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "reference/elementary/functions.hpp"
#include "reference/elementary/spacing.hpp"

namespace intrincheck {
namespace {

using elementary::Estimate;
using State = Assessment::State;
using Unit = Bound::Unit;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Numbers the values of a format in order, with both zeros at 0.
std::int64_t rank_of(Format format, Bits bits) {
  const auto size = static_cast<std::int64_t>(bits & format.magnitude_mask());
  return (bits & format.sign_bit()) != 0 ? -size : size;
}

/// An infinity stands for the next power of two. Ranks beyond it have no end.
template <class T>
T value_at(Format format, std::int64_t rank) {
  const auto size = static_cast<Bits>(std::abs(rank));
  const T value = size < format.overflow()
                      ? number_in(format, size)
                      : (size == format.overflow() ? 2 * T(power_of_two(format.bias())) : infinity);
  return rank < 0 ? -value : value;
}

/// To nearest, with ties to even.
Bits nearest_to(Format format, const Estimate<long double>& y) {
  if (std::isnan(y.high)) return format.canonical_nan();
  const long double size = std::fabs(y.high);
  const long double more = std::signbit(y.high) ? -y.low : y.low;
  Bits low = 0;
  for (Bits high = format.overflow(); low < high;) {
    const Bits middle = low + ((high - low) / 2);
    const auto rank = static_cast<std::int64_t>(middle);
    const long double past =
        (size - ((value_at<long double>(format, rank) + value_at<long double>(format, rank + 1)) / 2)) + more;
    if (past > 0 || (past == 0 && middle % 2 == 1)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low | (std::signbit(y.high) ? format.sign_bit() : 0);
}

/// Whether the documents list the result: a NaN, an infinity, a zero, or the 1 that a special operand gives.
/// They leave out j0(0).
template <class T>
bool is_special(Function function, T y, bool has_special_operand, Bound bound) {
  if (!std::isfinite(y)) return true;
  return has_special_operand ? y == 0 || (std::fabs(y) == 1 && function != Function::j0)
                             : y == 0 && bound.unit == Unit::ulps;
}

/// The other results that the Math API lists. They must be the nearest number, with the sign of a zero.
bool is_listed(Function function, const Arguments& x, Bound bound) {
  using enum Function;
  if (bound.unit != Unit::ulps && function != lgamma) return false;
  switch (function) {
    case log:
    case log2:
    case log10:
    case acos:
    case pow: return x[0] == 1;
    case lgamma: return x[0] <= 2 && x[0] == std::floor(x[0]);
    case atan:
    case erfc: return std::isinf(x[0]);
    case atan2: return is_zero_or_not_finite(x[0]) || is_zero_or_not_finite(x[1]);
    default: return false;
  }
}

bool are_finite(const Arguments& arguments) {
  return std::ranges::all_of(arguments, [](double x) { return std::isfinite(x); });
}

bool is_same(double result, double special, bool sign_counts) {
  if (std::isnan(special)) return std::isnan(result);
  return result == special && (!sign_counts || std::signbit(result) == std::signbit(special));
}

/// How far `y` lies within the values for which `result` is allowed; negative if it is outside them.
template <class T>
T margin_of(Format format, const Estimate<T>& y, std::int64_t rank, Bound bound) {
  const std::int64_t steps =
      bound.unit == Unit::ulps ? static_cast<std::int64_t>(std::min(bound.amount, 0x1p40)) : 0;
  const auto limit = static_cast<std::int64_t>(format.overflow());
  const auto edge = [&](std::int64_t direction) {
    const std::int64_t last = std::clamp(rank + (direction * steps), -limit, limit);
    return (value_at<T>(format, last) + value_at<T>(format, last + direction)) / 2;
  };
  const T rounded = std::min((y.high - edge(-1)) + y.low, (edge(1) - y.high) - y.low);
  if (bound.unit == Unit::ulps) return rounded;
  const T scale =
      bound.unit == Unit::relative ? std::max<T>(std::fabs(y.high), power_of_two(format.min_exponent())) : 1;
  return std::max(rounded, (bound.amount * scale) - std::fabs((y.high - value_at<T>(format, rank)) + y.low));
}

bool counts_steps(Bound bound) { return bound.unit == Unit::ulps || bound.unit == Unit::undocumented; }

/// Fills in the error and the severity.
template <class T>
Assessment with_error(Assessment found, Format format, T y, std::int64_t rank) {
  const T limit = 2 * T(power_of_two(format.bias()));
  y = std::clamp(y, -limit, limit);
  const T distance = std::fabs(y - value_at<T>(format, rank));
  const auto [unit, amount] = found.bound;
  if (!counts_steps(found.bound)) {
    found.error = static_cast<double>(
        unit == Unit::absolute ? distance
                               : distance / std::max<T>(std::fabs(y), power_of_two(format.min_exponent())));
    found.severity = found.error / amount;
  } else {
    const auto steps = static_cast<double>(distance / spacing_at(format, y));
    found.error = std::max(steps - 0.5, 0.0);
    found.severity = unit == Unit::ulps ? steps / (amount + 0.5) : steps;
  }
  return found;
}

}  // namespace

double number_in(Format format, Bits bits) {
  if (format == f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (format == f64) return std::bit_cast<double>(bits);
  if (!format.is_float()) return static_cast<double>(bits & low_mask(format.width));
  const Bits size = bits & format.magnitude_mask();
  const int biased = static_cast<int>(size >> format.fraction_bits);
  double value =
      static_cast<double>((size & format.fraction_mask()) | (biased > 0 ? format.min_normal() : 0)) *
      power_of_two(std::max(biased, 1) - format.bias() - format.fraction_bits);
  if (size >= format.overflow()) value = size == format.overflow() ? infinity : std::nan("");
  return (bits & format.sign_bit()) != 0 ? -value : value;
}

std::string text_of(Bound bound) {
  if (bound.unit == Unit::outside) return "unspecified";
  std::array<char, 32> digits{};
  const auto printed = [&](double value, std::chars_format style, int precision) {
    return std::string(
        digits.data(),
        std::to_chars(digits.data(), digits.data() + digits.size(), value, style, precision).ptr);
  };
  if (counts_steps(bound)) return printed(bound.amount, std::chars_format::general, 7) + " ulp";
  return (bound.amount == 0 ? "0" : "2^" + printed(std::log2(bound.amount), std::chars_format::general, 5)) +
         (bound.unit == Unit::absolute ? " absolute" : " relative");
}

Assessor::Assessor(const Approximation& approximation, std::size_t result, Format format, std::size_t arity)
    : approximation_(approximation),
      function_(approximation.functions.at(result)),
      format_(format),
      arity_(arity),
      ftz_(approximation.ftz) {}

Arguments Assessor::flushed(Arguments arguments) const {
  for (std::size_t i = 0; ftz_ && i < arity_; ++i) {
    if (std::fabs(arguments[i]) < power_of_two(format_.min_exponent()))
      arguments[i] = std::copysign(0.0, arguments[i]);
  }
  return arguments;
}

template <class T>
std::optional<Assessment> Assessor::assess_special(const Arguments& arguments, Bits result, T exact,
                                                   const Assessment& astray) const {
  const Bound bound = astray.bound;
  const Assessment right{State::right, bound};
  const Assessment refused{State::wrong, bound, infinity, infinity};
  const bool has_special_operand =
      std::any_of(arguments.begin(), arguments.begin() + arity_, is_zero_or_not_finite);
  if (is_listed(function_, arguments, bound) && !std::isnan(exact))
    return result == nearest_to(format_, {exact}) ? right : refused;
  if (is_special(function_, exact, has_special_operand, bound)) {
    // An exact zero that finite operands give has no documented sign.
    if (is_same(number_in(format_, result), static_cast<double>(exact), has_special_operand)) return right;
    return has_special_operand || std::isnan(exact) ? refused : astray;
  }
  if ((result & format_.magnitude_mask()) > format_.overflow()) return refused;
  return std::nullopt;
}

template <class T>
Assessment Assessor::assess(const Arguments& arguments, Bits result, bool precisely) const {
  const Bound bound = approximation_.bound(arguments);
  if (bound.unit == Unit::outside) return {};
  Estimate<T> y = elementary::estimate<T>(function_, arguments);
  const Bits size = result & format_.magnitude_mask();
  const bool is_negative = (result & format_.sign_bit()) != 0;
  const bool has_bound = bound.unit != Unit::undocumented;
  const Assessment astray{has_bound ? State::wrong : State::unjudged, bound, infinity, infinity};
  if (const auto special = assess_special(arguments, result, y.high, astray)) return *special;
  if (ftz_ && size != 0 && size < format_.min_normal()) return astray;

  if constexpr (std::is_same_v<T, long double>) {
    if (precisely && are_finite(arguments)) y = elementary::precise(function_, arguments);
  }
  std::int64_t rank = rank_of(format_, result);
  // A zero stands for whichever subnormal number of its sign was flushed.
  if (ftz_ && size == 0 && is_negative == std::signbit(y.high)) {
    if (std::fabs(y.high) < power_of_two(format_.min_exponent()))
      return {has_bound ? State::right : State::unjudged, bound};
    rank = rank_of(format_, result | format_.fraction_mask());
  }
  Assessment found = with_error({State::unjudged, bound}, format_, y.high, rank);
  if (has_bound) {
    const T margin = margin_of(format_, y, rank, bound);
    if (!precisely && std::fabs(margin) <= y.uncertainty) return assess<long double>(arguments, result, true);
    found.state = margin >= -y.uncertainty ? State::right : State::wrong;
  }
  if (precisely && counts_steps(bound)) {
    const std::int64_t nearest = rank_of(format_, nearest_to(format_, {y.high, y.low}));
    found.error =
        static_cast<double>(std::fabs(static_cast<long double>(rank) - static_cast<long double>(nearest)));
  }
  return found;
}

Assessment Assessor::screen_once(const Arguments& arguments, Bits result) const {
  return format_ == f64 ? assess<long double>(flushed(arguments), result, false)
                        : assess<double>(flushed(arguments), result, false);
}

Assessor Assessor::suited_to(const Arguments& arguments, Bits result) const {
  Assessor keeping = *this;
  keeping.ftz_ = false;
  const bool keeps = approximation_.may_keep_subnormals &&
                     screen_once(arguments, result).state == State::wrong &&
                     keeping.screen_once(arguments, result).state != State::wrong;
  return keeps ? keeping : *this;
}

Assessment Assessor::screen(const Arguments& arguments, Bits result) const {
  const Assessment found = screen_once(arguments, result);
  return found.state == State::wrong ? suited_to(arguments, result).screen_once(arguments, result) : found;
}

Assessment Assessor::measure(const Arguments& arguments, Bits result) const {
  // The screen's own type says what is special, so that the two agree on it.
  const Assessor suited = suited_to(arguments, result);
  const Assessment screened = suited.screen_once(arguments, result);
  return screened.severity < 0 || std::isinf(screened.severity)
             ? screened
             : suited.assess<long double>(suited.flushed(arguments), result, true);
}

Assessor::Target Assessor::target(const Arguments& arguments, bool precisely) const {
  const Arguments x = flushed(arguments);
  const Bound bound = approximation_.bound(x);
  Estimate<long double> y = elementary::estimate<long double>(function_, x);
  const bool special =
      is_listed(function_, x, bound) ||
      is_special(function_, y.high, std::any_of(x.begin(), x.begin() + arity_, is_zero_or_not_finite), bound);
  if (precisely && !special && are_finite(x)) y = elementary::precise(function_, x);
  Bits nearest = nearest_to(format_, y);
  if (ftz_ && (nearest & format_.magnitude_mask()) < format_.min_normal()) nearest &= format_.sign_bit();
  return {nearest, bound, special};
}

}  // namespace intrincheck
