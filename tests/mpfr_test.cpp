// The reference's rounding against MPFR's.
#ifdef INTRINCHECK_HAS_MPFR
#include <cstdint>

#include <mpfr.h>
#endif

#include "generators/cases.hpp"
#include "harness/judge/judge.hpp"
#include "harness/op/form.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

#ifdef INTRINCHECK_HAS_MPFR

class Real {
 public:
  explicit Real(int precision) { mpfr_init2(value_, precision); }
  /// The exact value of some bits. This shares no code with the reference.
  Real(Format format, Bits bits) : Real(64) {
    const bool negative = (bits >> (format.width - 1) & 1U) != 0 && format.kind != Kind::unsigned_int;
    const int exponent_bits = format.width - 1 - format.fraction_bits;
    const Bits biased = bits >> format.fraction_bits & low_mask(exponent_bits);
    const Bits fraction = bits & low_mask(format.fraction_bits);
    if (!format.is_float()) {
      mpfr_set_ui(value_, (negative ? -bits : bits) & low_mask(format.width), MPFR_RNDN);
    } else if (biased == low_mask(exponent_bits)) {
      mpfr_set_str(value_, fraction == 0 ? "inf" : "nan", 10, MPFR_RNDN);
    } else {
      const long exponent = static_cast<long>(std::max<Bits>(biased, 1)) - (1L << (exponent_bits - 1)) + 1 -
                            format.fraction_bits;
      mpfr_set_ui_2exp(value_, fraction + (biased == 0 ? 0 : Bits{1} << format.fraction_bits), exponent,
                       MPFR_RNDN);
    }
    mpfr_setsign(value_, value_, static_cast<int>(negative), MPFR_RNDN);
  }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;
  ~Real() { mpfr_clear(value_); }

  operator mpfr_ptr() { return value_; }

  bool is_identical_to(Real& other) {
    if (mpfr_nan_p(value_) != 0 || mpfr_nan_p(other.value_) != 0)
      return mpfr_nan_p(value_) == mpfr_nan_p(other.value_);
    return mpfr_equal_p(value_, other) != 0 && mpfr_signbit(value_) == mpfr_signbit(other.value_);
  }

 private:
  mpfr_t value_;
};

int compute(const Form& form, mpfr_ptr result, Real& a, Real& b, Real& c, mpfr_rnd_t rounding) {
  const std::string_view opcode = form.opcode();
  if (opcode == "add") return mpfr_add(result, a, b, rounding);
  if (opcode == "sub") return mpfr_sub(result, a, b, rounding);
  if (opcode == "mul") return mpfr_mul(result, a, b, rounding);
  if (opcode == "div") return mpfr_div(result, a, b, rounding);
  if (opcode == "fma") return mpfr_fma(result, a, b, c, rounding);
  if (opcode == "rcp") return mpfr_ui_div(result, 1, a, rounding);
  if (opcode == "sqrt") return mpfr_sqrt(result, a, rounding);
  // MPFR gives +inf for -0, where IEEE 754 and CUDA give -inf.
  if (opcode == "__frsqrt_rn")
    return mpfr_cmp_ui(static_cast<mpfr_ptr>(a), 0) == 0 ? mpfr_ui_div(result, 1, a, rounding)
                                                         : mpfr_rec_sqrt(result, a, rounding);
  return form[0].ends_with('i')
             ? mpfr_rint(result, a, rounding)
             : mpfr_set4(result, a, rounding, mpfr_signbit(static_cast<mpfr_ptr>(a)) != 0 ? -1 : 1);
}

bool agrees(const Form& form, const Op& op, const std::array<Bits, 3>& operands, Bits result) {
  const auto format_of = [&](std::size_t i) {
    return op.operands[std::min(i, op.operands.size() - 1)].format;
  };
  Real a(format_of(0), operands[0]);
  Real b(format_of(1), operands[1]);
  Real c(format_of(2), operands[2]);
  const Format to = op.results.front().format;
  const auto rounding = form.pick({{"rz", MPFR_RNDZ},
                                   {"rzi", MPFR_RNDZ},
                                   {"rm", MPFR_RNDD},
                                   {"rmi", MPFR_RNDD},
                                   {"rp", MPFR_RNDU},
                                   {"rpi", MPFR_RNDU}},
                                  MPFR_RNDN);
  Real ours(to, result);
  Real theirs(to.is_float() ? to.precision() : 1100);
  int direction = compute(form, theirs, a, b, c, rounding);
  if (to.is_float()) {
    const std::pair limits(mpfr_get_emin(), mpfr_get_emax());
    mpfr_set_emin(2 - to.bias() - to.fraction_bits);
    mpfr_set_emax(to.bias() + 1);
    direction = mpfr_check_range(theirs, direction, rounding);
    mpfr_subnormalize(theirs, direction, rounding);
    mpfr_set_emin(limits.first);
    mpfr_set_emax(limits.second);
    return ours.is_identical_to(theirs);
  }
  if (mpfr_unordered_p(a, a) != 0) return true;
  Real low(to, to.is_signed() ? to.sign_bit() : 0);
  Real high(to, to.is_signed() ? to.sign_bit() - 1 : low_mask(to.width));
  mpfr_max(theirs, theirs, low, MPFR_RNDN);
  mpfr_min(theirs, theirs, high, MPFR_RNDN);
  return mpfr_equal_p(ours, theirs) != 0;
}

TEST_CASE("self.reference.rounding-agrees-with-mpfr") {
  for (const Form& form :
       expand("{add,sub,mul,fma,div,rcp,sqrt}.{rn,rz,rm,rp}.{f32,f64} {add,sub,mul}.rn.{f16,bf16} fma.rn.f16 "
              "fma.{rn,rz,rm,rp}.bf16 __frsqrt_{rn} cvt.{rn,rz,rm,rp}.{f16,bf16}.{f32,f64} "
              "cvt.{rn,rz,rm,rp}.{f32.f64,f16.bf16,bf16.f16,f32.bf16,f64.bf16} "
              "cvt.{rn,rz,rm,rp}.{f16,bf16,f32,f64}.{s16,u16,s32,u32,s64,u64} "
              "cvt.{rni,rzi,rmi,rpi}.{s16,u16,s32,u32,s64,u64}.{f16,bf16,f32,f64} "
              "cvt.{rni,rzi,rmi,rpi}.{f16.f16,bf16.bf16,f32.f32,f64.f64}")) {
    const Kernel kernel = kernel_of(form.name());
    const Columns cases = quick_cases(kernel.spec(), Seed{3});
    const Column results = Formula(Expectation(kernel, kernel.input_terms()).observed())
                               .evaluate(rows_of(cases), Engine::multiprecision)
                               .front();
    std::vector<std::array<Bits, 3>> differing;
    for (std::size_t row = 0; row < results.size() && differing.size() < 3; ++row) {
      std::array<Bits, 3> operands{};
      for (std::size_t i = 0; i < cases.size(); ++i) operands.at(i) = cases[i][row];
      if (!agrees(form, kernel.op(), operands, results[row])) differing.push_back(operands);
    }
    CAPTURE(form.name(), differing);
    CHECK((results.size() > 2000 && differing.empty()));
  }
}

#else

TEST_CASE("self.reference.rounding-agrees-with-mpfr") { lacks("MPFR"); }

#endif

}  // namespace
}  // namespace intrincheck::test
