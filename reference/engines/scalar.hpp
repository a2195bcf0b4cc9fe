// One case in one integer, with the interface that reference/steps/ is written against.
#pragma once

#include <concepts>
#include <cstddef>

#include "reference/step.hpp"

namespace intrincheck::engines {

/// `Ops` supplies the integer type and its arithmetic.
template <class Ops>
struct Scalar {
  using Value = Ops::Value;
  static constexpr std::size_t cases = 1;
  static constexpr std::size_t batch_depth = 64;

  Value value{};

  Scalar() = default;
  Scalar(int number) : value(number) {}
  explicit Scalar(Bits number) : value(number) {}
  explicit Scalar(Int128 number) : value(number) {}
  /// Makes the value in place, since moving a multiprecision integer costs as much as an add.
  template <std::invocable Make>
  explicit Scalar(const Make& make) : value(make()) {}

  static Scalar offsets() { return 0; }
  static Scalar load(const Bits* from, std::size_t /*count*/) { return Scalar(*from); }
  void store(Bits* to, std::size_t /*count*/) const { *to = static_cast<Bits>(value); }
  static Bits sum_products(const Scalar* a, const Scalar* b, std::size_t count) {
    Bits sum = 0;
    for (std::size_t i = 0; i < count; ++i)
      sum += static_cast<Bits>(a[i].value) * static_cast<Bits>(b[i].value);
    return sum;
  }

  friend Scalar operator+(const Scalar& a, const Scalar& b) {
    return Scalar([&] { return a.value + b.value; });
  }
  friend Scalar operator-(const Scalar& a, const Scalar& b) {
    return Scalar([&] { return a.value - b.value; });
  }
  friend Scalar operator-(const Scalar& a) {
    return Scalar([&] { return -a.value; });
  }
  friend Scalar operator*(const Scalar& a, const Scalar& b) {
    return Scalar([&] { return a.value * b.value; });
  }
  friend Scalar operator&(const Scalar& a, const Scalar& b) {
    return Scalar([&] { return a.value & b.value; });
  }
  friend Scalar operator|(const Scalar& a, const Scalar& b) {
    return Scalar([&] { return a.value | b.value; });
  }
  friend Scalar operator^(const Scalar& a, const Scalar& b) {
    return Scalar([&] { return a.value ^ b.value; });
  }
  friend Scalar operator<<(const Scalar& a, int count) {
    return Scalar([&] { return a.value << count; });
  }
  friend Scalar operator>>(const Scalar& a, int count) {
    return Scalar([&] { return a.value >> count; });
  }
  friend bool operator<(const Scalar& a, const Scalar& b) { return a.value < b.value; }
  friend bool operator==(const Scalar& a, const Scalar& b) { return a.value == b.value; }

  friend Scalar shift_left(const Scalar& a, const Scalar& count) {
    return Scalar([&] { return Ops::shift_left(a.value, count.value); });
  }
  friend Scalar shift_right(const Scalar& a, const Scalar& count) {
    return Scalar([&] { return Ops::shift_right(a.value, count.value); });
  }
  friend Scalar bit_length(const Scalar& a) { return Ops::bit_length(a.value); }
  friend Scalar select(bool condition, const Scalar& a, const Scalar& b) { return condition ? a : b; }
  friend Scalar minimum(const Scalar& a, const Scalar& b) { return a < b ? a : b; }
  friend Scalar maximum(const Scalar& a, const Scalar& b) { return a < b ? b : a; }
};

}  // namespace intrincheck::engines
