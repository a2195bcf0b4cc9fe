// The authority: Boost.Math over Boost.Multiprecision.
#include <boost/math/special_functions/acosh.hpp>
#include <boost/math/special_functions/asinh.hpp>
#include <boost/math/special_functions/atanh.hpp>
#include <boost/math/special_functions/cbrt.hpp>
#include <boost/multiprecision/cpp_bin_float.hpp>

#include "reference/elementary/definitions.hpp"

namespace intrincheck::elementary {
namespace {

namespace mp = boost::multiprecision;
using Real = mp::number<mp::cpp_bin_float<160, mp::digit_base_2>, mp::et_off>;

/// floor(2^scale / (2 pi)), long enough to reduce the largest double.
constexpr unsigned turn_scale = 1400;
const mp::cpp_int& turns_per_radian() {
  static const mp::cpp_int turns = [] {
    // Machin's formula.
    static constexpr unsigned bits = turn_scale + 64;
    const auto arccotangent = [](int n) {
      mp::cpp_int sum = 0;
      mp::cpp_int power = (mp::cpp_int(1) << bits) / n;
      for (int k = 1; power != 0; k += 2, power /= -n * n) sum += power / k;
      return sum;
    };
    return mp::cpp_int((mp::cpp_int(1) << (bits + turn_scale)) /
                       (8 * ((4 * arccotangent(5)) - arccotangent(239))));
  }();
  return turns;
}

/// The fraction of significand * 2^exponent / (2 pi), in this many bits.
mp::cpp_int fraction_of_turns(Bits significand, int exponent, unsigned bits) {
  return ((turns_per_radian() * significand) >>
          static_cast<unsigned>(static_cast<int>(turn_scale - bits) - exponent)) &
         ((mp::cpp_int(1) << bits) - 1);
}

struct Boost {
  static Real cbrt(const Real& x) { return boost::math::cbrt(x, Quiet()); }
  /// Boost cannot tell whether a large exponent is odd.
  static Real power(const Real& x, const Real& y) {
    return pow(fabs(x), y) * (x < 0 && std::fmod(static_cast<double>(y), 2) != 0 ? -1 : 1);
  }
  static Real exp2(const Real& x) { return pow(Real(2), x); }
  static Real expm1(const Real& x) { return x < -1000 ? Real(-1) : boost::math::expm1(x, Quiet()); }
  static Real log1p(const Real& x) { return boost::math::log1p(x, Quiet()); }
  static Real tanh(const Real& x) { return fabs(x) > 1000 ? Real(sign(x)) : mp::tanh(x); }
  static Real asinh(const Real& x) { return boost::math::asinh(x, Quiet()); }
  static Real acosh(const Real& x) { return boost::math::acosh(x, Quiet()); }
  static Real atanh(const Real& x) { return boost::math::atanh(x, Quiet()); }
  static Real erf(const Real& x) { return fabs(x) > 1000 ? Real(sign(x)) : boost::math::erf(x, Quiet()); }
  static Real erfc(const Real& x) { return x < -1000 ? Real(2) : boost::math::erfc(x, Quiet()); }
  static Real tgamma(const Real& x) { return boost::math::tgamma(x, Quiet()); }
  static Real lgamma(const Real& x) { return boost::math::lgamma(x, Quiet()); }
  static Real exp_of_square(const Real& x) { return exp(x * x); }
  static Real erfc_over_root_two(const Real& x) { return erfc(x / boost::math::constants::root_two<Real>()); }
  static Real modified_bessel(int order, const Real& x) {
    return boost::math::cyl_bessel_i(order, x, Quiet());
  }
  static Real bessel_j(int order, const Real& x) { return boost::math::cyl_bessel_j(order, x, Quiet()); }
  static Real bessel_y(int order, const Real& x) { return boost::math::cyl_neumann(order, x, Quiet()); }

  /// Boost's own reduction gives up on the large doubles.
  static Real sine(double x, int quarters) {
    if (std::fabs(x) < 1) return quarters == 0 ? sin(Real(x)) : cos(Real(x));
    constexpr unsigned bits = 320;
    int exponent = 0;
    const auto significand =
        static_cast<Bits>(std::ldexp(std::frexp(std::fabs(x), &exponent), f64.precision()));
    const mp::cpp_int phase = fraction_of_turns(significand, exponent - f64.precision(), bits);
    const mp::cpp_int nearest = (phase + (mp::cpp_int(1) << (bits - 3))) >> (bits - 2);
    const Real angle =
        ldexp(Real(mp::cpp_int(phase - (nearest << (bits - 2)))), 1 - static_cast<int>(bits)) * pi<Real>();
    const int quadrant = (static_cast<int>(nearest) + quarters) & 3;
    const Real size = quadrant % 2 == 0 ? sin(angle) : cos(angle);
    return (quadrant >= 2) != (x < 0 && quarters == 0) ? Real(-size) : size;
  }
};

}  // namespace

Estimate<long double> precise(Function function, const Arguments& arguments) {
  const Real value = evaluate<Boost, Real>(function, arguments);
  const auto high = static_cast<long double>(value);
  return {high, static_cast<long double>(value - high), std::fabs(high) * 0x1p-120L};
}

std::array<Bits, 2> turns_in_power_of_two(int exponent) {
  const mp::cpp_int turns = fraction_of_turns(1, exponent, 128);
  return {static_cast<Bits>(turns >> 64U), static_cast<Bits>(turns & ~Bits{0})};
}

}  // namespace intrincheck::elementary
