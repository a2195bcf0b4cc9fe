// The authority: every step over Boost.Multiprecision, where nothing can overflow.
#include "reference/engines/batches.hpp"
#include "reference/engines/scalar.hpp"
#include "reference/term_node.hpp"

namespace intrincheck::engines {
namespace {

// Kept out of line: inlining Boost into every step makes the build slow and the run no faster.
struct Big {
  BigInt number;

  Big() = default;
  template <class T>
  explicit Big(T value) : number(std::move(value)) {}
  Big(const Big& other) { *this = other; }
  ~Big() = default;
  /// Boost copies even one limb through a call of memcpy.
  [[gnu::noinline]] Big& operator=(const Big& other) {
    const auto& from = other.number.backend();
    if (this == &other) return *this;
    if (from.size() == 1) {
      number.backend() = *from.limbs();
      number.backend().sign(from.sign());
    } else {
      number = other.number;
    }
    return *this;
  }
  explicit operator Bits() const { return static_cast<Bits>(number); }

  [[gnu::noinline]] friend Big operator+(const Big& a, const Big& b) { return Big(a.number + b.number); }
  [[gnu::noinline]] friend Big operator-(const Big& a, const Big& b) { return Big(a.number - b.number); }
  [[gnu::noinline]] friend Big operator-(const Big& a) { return Big(-a.number); }
  [[gnu::noinline]] friend Big operator*(const Big& a, const Big& b) { return Big(a.number * b.number); }
  [[gnu::noinline]] friend Big operator&(const Big& a, const Big& b) { return Big(a.number & b.number); }
  [[gnu::noinline]] friend Big operator|(const Big& a, const Big& b) { return Big(a.number | b.number); }
  [[gnu::noinline]] friend Big operator^(const Big& a, const Big& b) { return Big(a.number ^ b.number); }
  [[gnu::noinline]] friend Big operator<<(const Big& a, int count) { return Big(a.number << count); }
  [[gnu::noinline]] friend Big operator>>(const Big& a, int count) { return Big(a.number >> count); }
  [[gnu::noinline]] friend bool operator<(const Big& a, const Big& b) { return a.number < b.number; }
  [[gnu::noinline]] friend bool operator==(const Big& a, const Big& b) { return a.number == b.number; }
};

struct BigOps {
  using Value = Big;

  [[gnu::noinline]] static Big shift_left(const Big& a, const Big& count) {
    return a << static_cast<int>(count.number);
  }
  [[gnu::noinline]] static Big shift_right(const Big& a, const Big& count) {
    constexpr int beyond_any_value = 1 << 20;
    return a >> (count.number < beyond_any_value ? static_cast<int>(count.number) : beyond_any_value);
  }
  [[gnu::noinline]] static int bit_length(const Big& a) {
    return a.number.is_zero() ? 0 : static_cast<int>(msb(a.number)) + 1;
  }
};

using Exact = Scalar<BigOps>;

// Boost's own division and root stand in for the bitwise loops, which the tests thereby check.

[[gnu::noinline]] steps::Truncated<Exact> long_division(const Exact& dividend, int /*length*/, int scale,
                                                        const Exact& divisor) {
  BigInt quotient;
  BigInt remainder;
  divide_qr(dividend.value.number << scale, divisor.value.number, quotient, remainder);
  return {Exact([&] { return Big(quotient); }), !remainder.is_zero()};
}

[[gnu::noinline]] steps::Truncated<Exact> square_root(const Exact& radicand, int /*pairs*/, int scale) {
  BigInt remainder;
  const BigInt root = sqrt(radicand.value.number << (2 * scale), remainder);
  return {Exact([&] { return Big(root); }), !remainder.is_zero()};
}

}  // namespace

void run_multiprecision(const Task& task) { Batches<Exact>(task).run(); }

}  // namespace intrincheck::engines
