// The math library's functions that have one right answer.
#include "reference/ops/library.hpp"
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

constexpr std::string_view exact_rule = "the exact result that C defines (CUDA Math API)";
constexpr Type integer = scalar(s32);

class ExactLibrary {
 public:
  ExactLibrary(Table& table, Format format)
      : table_(table), type_(scalar(format)), format_(format), f_(format == f32 ? "f" : "") {}

  void declare_roundings() {
    const std::string type = "." + name_of(format_);
    table_.twins("{ceil,floor,trunc,rint,nearbyint}" + f_, "cvt.{rpi,rmi,rzi,rni,rni}" + type + type);
    table_.twins("{fmin,fmax}" + f_, "{min,max}" + type, with_either_zero);
    table_.twins("sqrt" + f_, "sqrt.rn" + type);
    add("round", [&](const Form&) {
      return conversion({format_, format_, Rounding::nearest_away, true}, type_, type_);
    });
    add("{l,ll}{rint,round}", [&](const Form& f) {
      const Conversion mode{format_, signed_format(64),
                            f[1] == "round" ? Rounding::nearest_away : Rounding::nearest_even, true};
      return conversion(mode, scalar(mode.to), type_).undefined_if([mode](const Terms& x) {
        return !is_representable(mode, x[0]);
      });
    });
  }

  void declare_arithmetic() {
    const Format format = format_;
    const auto binary = [&](const std::string& name, Outcome (*compute)(Format, const Term&, const Term&),
                            Shape shape = Shape::plain) {
      add(name, [&](const Form&) {
        return each_lane(type_, {type_, type_}, [=](const Terms& x) { return compute(format, x[0], x[1]); })
            .shape(shape);
      });
    };
    binary("fdim", positive_difference, Shape::sum);
    binary("fmod", float_remainder);
    binary("remainder",
           [](Format each, const Term& a, const Term& b) { return nearest_remainder(each, a, b).front(); });
    binary("nextafter", next_toward);
    binary("copysign", [](Format each, const Term& a, const Term& b) {
      // A NaN too gets the sign of b.
      const Outcome copied = any_nan(each, with_sign(each, a, sign_of(each, b)));
      return Outcome(copied.value, copied.other, copied.open & each.fraction_mask());
    });
    // Only the sign and the low three bits of the quotient are defined.
    add("remquo", [&](const Form& f) {
      return Draft({type_, integer}, {type_, type_},
                   [=](const Terms& x) { return nearest_remainder(format, x[0], x[1]); })
          .code("@0 = " + f.name() + "($0, $1, &@1); @1 %= 8;");
    });
    add("{ldexp,scalbn,scalbln}", [&](const Form& f) {
      const Type count = scalar(signed_format(f[0] == "scalbln" ? 64 : 32));
      return each_lane(type_, {type_, count}, [=](const Terms& x) { return scaled(format, x[0], x[1]); });
    });
  }

  void declare_parts() {
    const Format format = format_;
    add("fabs", [&](const Form&) {
      return each_lane(type_, {type_}, [=](const Terms& x) { return float_abs({format}, x[0]); });
    });
    add("logb", [&](const Form&) {
      return each_lane(type_, {type_}, [=](const Terms& x) { return float_exponent(format, x[0]); });
    });
    add("ilogb", [&](const Form&) {
      return each_lane(integer, {type_}, [=](const Terms& x) { return integer_exponent(format, x[0]); });
    });
    add("{frexp,modf}", [&](const Form& f) {
      const bool is_frexp = f[0] == "frexp";
      return Draft({type_, is_frexp ? integer : type_}, {type_},
                   [=](const Terms& x) {
                     return (is_frexp ? fraction_and_exponent : fraction_and_whole)(format, x[0]);
                   })
          .code("@0 = " + f.name() + "($0, &@1);");
    });
    add("nan", [&](const Form& f) {
      return whole(
                 type_, {},
                 [=](const Terms&) { return quiet_nan(format, any_nan(format, format.canonical_nan()), 0); })
          .code("@0 = " + f.name() + "(\"\");");
    });
  }

 private:
  void add(const std::string& patterns, const Table::Definition& define) {
    table_.cuda(patterns + f_, exact_rule,
                [&](const Form& f) { return define(f).unobserved().chained(Chaining::rarely); });
  }

  Table& table_;
  Type type_;
  Format format_;
  std::string f_;
};

}  // namespace

void declare_math_exact(Catalog& catalog) {
  Table table(catalog, "math_exact");
  for (const Format format : {f32, f64}) {
    ExactLibrary library(table, format);
    library.declare_roundings();
    library.declare_arithmetic();
    library.declare_parts();
  }
  table.twins("fdividef", "div.rn.f32");
  // The headers declare it, and do not document it.
  table.twins("fdivide", "div.rn.f64", [](Draft& op, const Form&) { op.op().chaining = Chaining::never; });
}

}  // namespace intrincheck::suites
