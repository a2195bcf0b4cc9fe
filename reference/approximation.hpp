// Ops that have an error bound in place of one right answer.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "reference/format.hpp"

namespace intrincheck {

enum class Function : std::uint8_t {
  divide,
  rcp,
  sqrt,
  rsqrt,
  cbrt,
  rcbrt,
  pow,
  norm,
  rnorm,
  exp,
  exp2,
  exp10,
  expm1,
  log,
  log2,
  log10,
  log1p,
  sin,
  cos,
  tan,
  sinpi,
  cospi,
  asin,
  acos,
  atan,
  atan2,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  erf,
  erfc,
  erfcx,
  erfinv,
  erfcinv,
  normcdf,
  normcdfinv,
  tgamma,
  lgamma,
  i0,
  i1,
  j0,
  j1,
  jn,
  y0,
  y1,
  yn,
};

/// One lane's operands as numbers, which a double holds exactly. Those that an op lacks are zero.
using Arguments = std::array<double, 4>;

struct Bound {
  enum class Unit : std::uint8_t {
    ulps,  ///< Steps from the correctly rounded result.
    absolute,
    relative,      ///< To the exact result, or to the smallest normal number if that is larger.
    undocumented,  ///< Special values are judged, and the error of the rest is only measured.
    outside,       ///< Nothing is judged or measured.
  };

  Unit unit = Unit::outside;
  double amount = 0;
};

constexpr Bound ulps(double count) { return {Bound::Unit::ulps, count}; }
constexpr Bound absolute(double error) { return {Bound::Unit::absolute, error}; }
constexpr Bound relative(double error) { return {Bound::Unit::relative, error}; }
inline constexpr Bound undocumented{Bound::Unit::undocumented};
inline constexpr Bound outside{};

/// "2 ulp", "2^-22.0 absolute"
std::string text_of(Bound bound);

struct Approximation {
  /// One for each result.
  std::vector<Function> functions;
  std::function<Bound(const Arguments&)> bound;
  /// Subnormal operands and results become zero.
  bool ftz = false;
  /// The bound and its domain, for people to read.
  std::string summary;
  /// With `ftz`: a result that is right without flushing is right too.
  bool may_keep_subnormals = false;
};

struct Assessment {
  enum class State : std::uint8_t { right, wrong, unjudged };

  State state = State::unjudged;
  Bound bound;
  /// In the bound's unit, or in ulps if there is none; infinite for a wrong special value. Screening gives
  /// ulps from the exact result, less the half that rounding takes.
  double error = 0;
  /// The error as a share of the bound, or in ulps if there is none. Negative if nothing was measured.
  double severity = -1;
};

/// Judges one function in one format.
class Assessor {
 public:
  Assessor(const Approximation& approximation, std::size_t result, Format format, std::size_t arity);

  /// The host's libm screens; Boost.Multiprecision decides whatever is near the bound.
  Assessment screen(const Arguments& arguments, Bits result) const;
  /// By Boost.Multiprecision, apart from special values.
  Assessment measure(const Arguments& arguments, Bits result) const;

  /// What the documents ask for: the correctly rounded result, and how near to it one must be.
  struct Target {
    Bits nearest = 0;
    Bound bound;
    bool is_special = false;
  };
  /// Without multiprecision, a result near a tie may be the wrong neighbour.
  Target target(const Arguments& arguments, bool precisely = true) const;

  /// How many f32 inputs `clear` takes at once.
  static constexpr std::size_t run_length = 256;
  /// Decides a run of consecutive f32 inputs from a few evaluations, if every result is surely within the
  /// bound and of no more than this severity, or if none is judged.
  std::optional<Assessment::State> clear(std::uint32_t first,
                                         std::span<const std::uint32_t, run_length> results,
                                         double severity) const;

 private:
  template <class T>
  Assessment assess(const Arguments& arguments, Bits result, bool precisely) const;
  /// Settles the cases that no error bound covers: listed values, zeros, infinities and NaNs.
  template <class T>
  std::optional<Assessment> assess_special(const Arguments& arguments, Bits result, T exact,
                                           const Assessment& astray) const;
  Arguments flushed(Arguments arguments) const;
  /// This one, or if that finds the result wrong and subnormals may be kept, one that keeps them.
  Assessor suited_to(const Arguments& arguments, Bits result) const;
  Assessment screen_once(const Arguments& arguments, Bits result) const;

  const Approximation& approximation_;
  Function function_;
  Format format_;
  std::size_t arity_;
  bool ftz_;
};

/// The value of a lane's bits.
double number_in(Format format, Bits bits);

}  // namespace intrincheck
