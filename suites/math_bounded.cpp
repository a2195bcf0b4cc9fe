// The math library's functions that have an error bound, in f32, f64, f16 and bf16.
#include <cmath>

#include "suites/bounds.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

using F = Function;

constexpr std::string_view bounded_rule =
    "within its bound of the correctly rounded result; special values are exact (CUDA Programming Guide "
    "5.5.7 and 5.5.8)";

struct Entry {
  std::string_view name;
  Function function;
  int single_ulps;
  int double_ulps;
  std::size_t arity = 1;
};

constexpr std::array<Entry, 42> entries{{
    {"exp", F::exp, 2, 1},          {"exp2", F::exp2, 2, 1},
    {"exp10", F::exp10, 2, 1},      {"expm1", F::expm1, 1, 1},
    {"log", F::log, 1, 1},          {"log2", F::log2, 1, 1},
    {"log10", F::log10, 2, 1},      {"log1p", F::log1p, 1, 1},
    {"pow", F::pow, 4, 2},          {"rsqrt", F::rsqrt, 2, 1},
    {"cbrt", F::cbrt, 1, 1},        {"rcbrt", F::rcbrt, 1, 1},
    {"hypot", F::norm, 3, 2, 2},    {"norm3d", F::norm, 3, 2, 3},
    {"norm4d", F::norm, 3, 2, 4},   {"rhypot", F::rnorm, 2, 1, 2},
    {"rnorm3d", F::rnorm, 2, 1, 3}, {"rnorm4d", F::rnorm, 2, 1, 4},
    {"sin", F::sin, 2, 2},          {"cos", F::cos, 2, 2},
    {"tan", F::tan, 4, 2},          {"sinpi", F::sinpi, 1, 2},
    {"cospi", F::cospi, 1, 2},      {"asin", F::asin, 2, 2},
    {"acos", F::acos, 2, 2},        {"atan", F::atan, 2, 2},
    {"atan2", F::atan2, 3, 2},      {"sinh", F::sinh, 3, 2},
    {"cosh", F::cosh, 2, 1},        {"tanh", F::tanh, 2, 1},
    {"asinh", F::asinh, 3, 3},      {"acosh", F::acosh, 4, 3},
    {"atanh", F::atanh, 3, 2},      {"erf", F::erf, 2, 2},
    {"erfc", F::erfc, 4, 5},        {"erfcx", F::erfcx, 4, 4},
    {"erfinv", F::erfinv, 2, 5},    {"erfcinv", F::erfcinv, 4, 6},
    {"normcdf", F::normcdf, 5, 5},  {"normcdfinv", F::normcdfinv, 5, 8},
    {"tgamma", F::tgamma, 5, 10},   {"cyl_bessel_i0", F::i0, 6, 6},
}};

class BoundedLibrary {
 public:
  BoundedLibrary(Table& table, Format format)
      : table_(table), type_(scalar(format)), is_single_(format == f32) {}

  void declare() {
    for (const Entry& entry : entries)
      add(entry.name, {entry.function}, everywhere(either(entry.single_ulps, entry.double_ulps)),
          entry.arity);
    add("cyl_bessel_i1", {F::i1}, everywhere(ulps(6)));
    add("sincos", {F::sin, F::cos}, everywhere(ulps(2)));
    add("sincospi", {F::sinpi, F::cospi}, everywhere(either(1, 2)));
    add("lgamma", {F::lgamma},
        {is_single_ ? "6 ulp outside [-10.001, -2.264]" : "4 ulp outside [-23.0001, -2.2637]",
         [bound = either(6, 4), low = is_single_ ? -10.001 : -23.0001, high = is_single_ ? -2.264 : -2.2637](
             const Arguments& x) { return x[0] >= low && x[0] <= high ? undocumented : bound; }});
    declare_bessel();
    for (const std::string name : {"norm", "rnorm"}) {
      table_.cuda(name + suffix(), bounded_rule, [&](const Form& f) {
        return library_function(f, type_, {name == "norm" ? F::norm : F::rnorm}, everywhere(undocumented), 3)
            .code("{ decltype(@0) p[] = {$0, $1, $2}; @0 = " + f.name() + "(3, p); }");
      });
    }
  }

 private:
  Bound either(int single, int twice) const { return ulps(is_single_ ? single : twice); }
  std::string suffix() const { return is_single_ ? "f" : ""; }

  void add(std::string_view name, const std::vector<Function>& functions, const Piecewise& bound,
           std::size_t arity = 1) {
    table_.cuda(std::string(name) + suffix(), bounded_rule,
                [&](const Form& f) { return library_function(f, type_, functions, bound, arity); });
  }

  void declare_bessel() {
    const Bound far = absolute(is_single_ ? 2.2e-6 : 5e-12);
    const std::string far_text = is_single_ ? "2.2e-6 absolute" : "5e-12 absolute";
    const Bound near = either(9, 7);
    for (const auto& [name, function] :
         {std::pair("j0", F::j0), {"j1", F::j1}, {"y0", F::y0}, {"y1", F::y1}}) {
      add(name, {function}, {text_of(near) + " for |a| < 8, else " + far_text, [=](const Arguments& x) {
                               return std::fabs(x[0]) < 8 ? near : far;
                             }});
    }
    add("jn", {F::jn}, {far_text + " for a = 128", [=](const Arguments& x) {
                          const bool is_special = std::isnan(x[1]) || (std::isinf(x[1]) && x[1] > 0);
                          return x[0] == 128 ? far : (is_special ? undocumented : outside);
                        }});
    if (is_single_) {
      add("yn", {F::yn}, {"ceil(2 + 2.5 a) ulp for |b| < a, else " + far_text, [=](const Arguments& x) {
                            return std::fabs(x[1]) < x[0] ? ulps(std::ceil(2 + (2.5 * x[0]))) : far;
                          }});
    } else {
      add("yn", {F::yn}, {far_text + " for |b| > 1.5 a", [=](const Arguments& x) {
                            return std::fabs(x[1]) > 1.5 * x[0] ? far : (x[1] > 0 ? outside : undocumented);
                          }});
    }
  }

  Table& table_;
  Type type_;
  bool is_single_;
};

void declare_halves(Table& table) {
  for (const auto& [name, function] : {std::pair("exp", F::exp),
                                       {"exp2", F::exp2},
                                       {"exp10", F::exp10},
                                       {"log", F::log},
                                       {"log2", F::log2},
                                       {"log10", F::log10},
                                       {"sin", F::sin},
                                       {"cos", F::cos},
                                       {"tanh", F::tanh},
                                       {"rcp", F::rcp},
                                       {"sqrt", F::sqrt},
                                       {"rsqrt", F::rsqrt},
                                       {"tanh_approx", F::tanh}}) {
    table.cuda("h" + std::string(name) + ".{f16,bf16} h2" + name + ".{f16x2,bf16x2}", bounded_rule,
               [function = function](const Form& f) {
                 return library_function(f, f.type(), {function}, everywhere(ulps(f.has("approx") ? 1 : 0)))
                     .released_in(function == F::tanh ? "12.8" : "");
               });
  }
}

}  // namespace

void declare_math_bounded(Catalog& catalog) {
  Table singles(catalog, "math_f32");
  BoundedLibrary(singles, f32).declare();
  Table doubles(catalog, "math_f64");
  BoundedLibrary(doubles, f64).declare();
  Table halves(catalog, "math_half");
  declare_halves(halves);
}

}  // namespace intrincheck::suites
