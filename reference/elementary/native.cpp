// The screen: the host's libm, in a wider type than the op's.
#include <algorithm>
#include <bit>

#include "reference/elementary/definitions.hpp"
#include "reference/step.hpp"

namespace intrincheck::elementary {
namespace {

/// From here on libm's own reduction would take most of a sweep's time.
constexpr double large_angle = 0x1p10;

/// sin(x + eighths * pi / 4), for a large x that an f32 holds.
double sine_of_large(double x, int eighths) {
  static const auto turns = [] {
    std::array<UInt128, 256> table{};
    for (int biased = 0; biased < 256; ++biased) {
      const auto [high, low] = turns_in_power_of_two(biased - f32.bias() - f32.fraction_bits);
      table.at(biased) = (UInt128{high} << 64U) | low;
    }
    return table;
  }();
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(x));
  const UInt128 size = turns[(bits >> 23U) & 0xffU] * ((bits & f32.fraction_mask()) | f32.min_normal());
  const UInt128 phase = (x < 0 ? -size : size) + (static_cast<UInt128>(eighths) << 125U);
  const auto quadrant = static_cast<unsigned>((phase + (UInt128{1} << 125U)) >> 126U);
  const auto high = static_cast<std::int64_t>((phase << 2U) >> 64U);
  const auto low = static_cast<std::uint32_t>((phase << 2U) >> 32U);
  const double angle = (static_cast<double>(high) + (low * 0x1p-32)) * (0x1p-65 * pi<double>());
  const double value = quadrant % 2 == 0 ? std::sin(angle) : std::cos(angle);
  return quadrant < 2 ? value : -value;
}

template <class T>
struct Libm {
  static bool is_large(T x) {
    return std::is_same_v<T, double> && std::fabs(x) >= large_angle && std::isfinite(x);
  }

  static T cbrt(T x) { return std::cbrt(x); }
  static T power(T x, T y) { return std::pow(x, y); }
  static T exp2(T x) { return std::exp2(x); }
  static T expm1(T x) { return std::expm1(x); }
  static T log1p(T x) { return std::log1p(x); }
  static T tanh(T x) { return std::tanh(x); }
  static T asinh(T x) { return std::asinh(x); }
  static T acosh(T x) { return std::acosh(x); }
  static T atanh(T x) { return std::atanh(x); }
  static T erf(T x) { return std::erf(x); }
  static T erfc(T x) { return std::erfc(x); }
  static T tgamma(T x) { return std::tgamma(x); }

  static T lgamma(T x) {
    int sign = 0;
    if constexpr (std::is_same_v<T, double>) return lgamma_r(x, &sign);
    return static_cast<T>(lgammal_r(x, &sign));
  }

  static T sine(double x, int quarters) {
    if (is_large(x)) return sine_of_large(x, 2 * quarters);
    return quarters == 0 ? std::sin(T(x)) : std::cos(T(x));
  }

  /// The square is taken in two exact parts, since exp magnifies its rounding.
  static T exp_of_square(T x) {
    if (std::fabs(x) > 200) return std::numeric_limits<T>::infinity();
    const T high = static_cast<float>(x);
    return std::exp(high * high) * std::exp((x - high) * (x + high));
  }

  /// Corrects for the rounding of the quotient, for the same reason.
  static T erfc_over_root_two(T x) {
    constexpr long double high = 0xb5p-8L;
    constexpr long double low = 7.55311865475244008443621048490392848e-5L;
    const T quotient = x * static_cast<T>(high + low);
    if (!(std::fabs(x) < 200)) return std::erfc(quotient);
    const T lost = ((x * static_cast<T>(high)) - quotient) + (x * static_cast<T>(low));
    return std::erfc(quotient) -
           (lost * 2 / boost::math::constants::root_pi<T>() * std::exp(-quotient * quotient));
  }

  static T modified_bessel(int order, T x) {
    const T size = std::fabs(x) > 2000 ? std::numeric_limits<T>::infinity()
                                       : boost::math::cyl_bessel_i(order, std::fabs(x), Quiet());
    return order == 0 ? size : std::copysign(size, x);
  }

  /// Hankel's expansion. Y is J with its phase a quarter turn later.
  static T far_bessel(int order, T x, int quarters) {
    const T mu = 4 * order * order;
    const T z = 1 / (8 * x);
    const T second = (mu - 1) * (mu - 9) * z * z / 2;
    const T p = 1 - second + (second * (mu - 25) * (mu - 49) * z * z / 12);
    const T q = ((mu - 1) * z) - (second * (mu - 25) * z / 3);
    const int eighths = 7 - (2 * (order + quarters));
    return std::sqrt(2 / (pi<T>() * x)) * ((p * sine_of_large(static_cast<double>(x), eighths + 2)) -
                                           (q * sine_of_large(static_cast<double>(x), eighths)));
  }

  static T bessel_j(int order, T x) {
    if (order < 2 && is_large(x)) return far_bessel(order, std::fabs(x), 0) * (order == 1 && x < 0 ? -1 : 1);
    if constexpr (std::is_same_v<T, double>) return jn(order, x);
    return static_cast<T>(jnl(order, x));
  }

  static T bessel_y(int order, T x) {
    if (order < 2 && is_large(x) && x > 0) return far_bessel(order, x, 1);
    if constexpr (std::is_same_v<T, double>) return yn(order, x);
    return static_cast<T>(ynl(order, x));
  }
};

/// How far libm may be off, in units of its own last place: of the result, and where that cancels, of 1.
struct Slack {
  double relative;
  double absolute;
};

Slack slack_of(Function function, const Arguments& arguments) {
  using enum Function;
  switch (function) {
    case j0:
    case j1:
    case y0:
    case y1: return {32, std::fabs(arguments[0]) > 0.5 ? 8.0 : 0};
    case jn:
    case yn: return {4096, 256};
    case lgamma: return {32, arguments[0] < -2 ? 64.0 : 0};
    case tgamma:
    case erfc:
    case erfcx:
    case erfinv:
    case erfcinv:
    case normcdf:
    case normcdfinv:
    case i0:
    case i1: return {32, 0};
    default: return {8, 0};
  }
}

}  // namespace

template <class T>
Estimate<T> estimate(Function function, const Arguments& arguments) {
  // Only these can give a number for a NaN.
  const bool may_ignore_nan =
      function == Function::pow || function == Function::norm || function == Function::rnorm;
  if (!may_ignore_nan && (std::isnan(arguments[0]) || std::isnan(arguments[1])))
    return {std::numeric_limits<T>::quiet_NaN()};
  const T value = evaluate<Libm<T>, T>(function, arguments);
  const auto [relative, absolute] = slack_of(function, arguments);
  return {value, 0, ((relative * std::fabs(value)) + absolute) * std::numeric_limits<T>::epsilon()};
}

template Estimate<double> estimate(Function, const Arguments&);
template Estimate<long double> estimate(Function, const Arguments&);

}  // namespace intrincheck::elementary
