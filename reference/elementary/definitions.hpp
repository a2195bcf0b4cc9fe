// Each function in terms of a number type's own library. Private to reference/.
#pragma once

#include <boost/math/constants/constants.hpp>
#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/erf.hpp>

#include "reference/elementary/functions.hpp"

namespace intrincheck::elementary {

namespace policies = boost::math::policies;
/// Errors give NaNs and infinities, as in C.
using Quiet =
    policies::policy<policies::domain_error<policies::ignore_error>,
                     policies::pole_error<policies::ignore_error>,
                     policies::overflow_error<policies::ignore_error>,
                     policies::evaluation_error<policies::ignore_error>, policies::promote_double<false>>;

using std::acos, std::asin, std::atan, std::atan2, std::cos, std::cosh, std::exp, std::fabs, std::floor,
    std::fmod, std::log, std::pow, std::sin, std::sinh, std::sqrt, std::tanh;

template <class T>
T pi() {
  return boost::math::constants::pi<T>();
}

/// sin(pi * (x + quarters / 2)), reduced exactly. An exact zero of the sine has the sign of x.
template <class T>
T sine_of_half_turns(double x, int quarters) {
  if (!std::isfinite(x)) return std::numeric_limits<T>::quiet_NaN();
  const double rest = std::fabs(x) < 0x1p53 ? x - (2 * std::rint(x / 2)) : 0;
  const double nearest = std::rint(2 * rest);
  const T angle = pi<T>() * T(rest - (nearest / 2));
  const int quadrant = (static_cast<int>(nearest) + quarters) & 3;
  if (angle == 0 && quadrant % 2 == 0) return T(quarters == 0 ? std::copysign(0.0, x) : 0.0);
  const T size = quadrant % 2 == 0 ? sin(angle) : cos(angle);
  return quadrant < 2 ? size : T(-size);
}

/// An infinity wins over a NaN.
template <class T>
T length_of(const Arguments& arguments) {
  T sum = 0;
  for (const double each : arguments) {
    if (std::isinf(each)) return T(std::fabs(each));
    sum += T(each) * T(each);
  }
  return sqrt(sum);
}

/// exp(x^2) erfc(x). Far out, where the two factors leave the type's range, by its asymptotic series.
template <class Library, class T>
T scaled_erfc(const T& x) {
  if (!(x > 25)) return Library::exp_of_square(x) * Library::erfc(x);
  T sum = 1;
  T term = 1;
  for (int k = 1; fabs(term) > std::numeric_limits<T>::epsilon(); ++k) {
    term *= (1 - (2 * k)) / (2 * x * x);
    sum += term;
  }
  return sum / (x * boost::math::constants::root_pi<T>());
}

/// `Library` has the functions in which the host's libm and Boost differ.
template <class Library, class T>
T evaluate(Function function, const Arguments& arguments) {
  namespace constants = boost::math::constants;
  const T x = arguments[0];
  const T y = arguments[1];
  switch (function) {
    case Function::divide: return x / y;
    case Function::rcp: return 1 / x;
    case Function::sqrt: return sqrt(x);
    case Function::rsqrt: return 1 / sqrt(x);
    case Function::cbrt: return Library::cbrt(x);
    case Function::rcbrt: return 1 / Library::cbrt(x);
    case Function::pow: return Library::power(x, y);
    case Function::norm: return length_of<T>(arguments);
    case Function::rnorm: return 1 / length_of<T>(arguments);
    case Function::exp: return exp(x);
    case Function::exp2: return Library::exp2(x);
    case Function::exp10: return pow(T(10), x);
    case Function::expm1: return Library::expm1(x);
    case Function::log: return log(x);
    case Function::log2: return log(x) / constants::ln_two<T>();
    case Function::log10: return log(x) / constants::ln_ten<T>();
    case Function::log1p: return Library::log1p(x);
    case Function::sin: return Library::sine(arguments[0], 0);
    case Function::cos: return Library::sine(arguments[0], 1);
    case Function::tan: return Library::sine(arguments[0], 0) / Library::sine(arguments[0], 1);
    case Function::sinpi: return sine_of_half_turns<T>(arguments[0], 0);
    case Function::cospi: return sine_of_half_turns<T>(arguments[0], 1);
    case Function::asin: return asin(x);
    case Function::acos: return acos(x);
    case Function::atan: return atan(x);
    case Function::atan2: return atan2(x, y);
    case Function::sinh: return sinh(x);
    case Function::cosh: return cosh(x);
    case Function::tanh: return Library::tanh(x);
    case Function::asinh: return Library::asinh(x);
    case Function::acosh: return Library::acosh(x);
    case Function::atanh: return Library::atanh(x);
    case Function::erf: return Library::erf(x);
    case Function::erfc: return Library::erfc(x);
    case Function::erfcx: return scaled_erfc<Library>(x);
    case Function::erfinv: return x == 0 ? x : boost::math::erf_inv(x, Quiet());
    case Function::erfcinv: return boost::math::erfc_inv(x, Quiet());
    case Function::normcdf: return Library::erfc_over_root_two(-x) / 2;
    case Function::normcdfinv: return -constants::root_two<T>() * boost::math::erfc_inv(T(2 * x), Quiet());
    case Function::tgamma: return Library::tgamma(x);
    case Function::lgamma: return Library::lgamma(x);
    case Function::i0: return Library::modified_bessel(0, x);
    case Function::i1: return Library::modified_bessel(1, x);
    case Function::j0: return Library::bessel_j(0, x);
    case Function::j1: return Library::bessel_j(1, x);
    case Function::jn: return Library::bessel_j(static_cast<int>(arguments[0]), y);
    case Function::y0: return Library::bessel_y(0, x);
    case Function::y1: return Library::bessel_y(1, x);
    case Function::yn: return Library::bessel_y(static_cast<int>(arguments[0]), y);
  }
  return x;
}

}  // namespace intrincheck::elementary
