// Every step over vectors of 32- or 64-bit integers. Built with -fwrapv, once for each instruction set.
//
// All of it has internal linkage, so that the linker cannot hand AVX code to a caller that did not ask for
// it.
#include <concepts>
#include <cstring>
#include <type_traits>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "reference/engines/batches.hpp"

namespace intrincheck::engines {
namespace {

#ifdef __AVX512F__
constexpr std::size_t vector_bytes = 64;
#elifdef __AVX2__
constexpr std::size_t vector_bytes = 32;
#else
constexpr std::size_t vector_bytes = 16;
#endif

template <class T, std::size_t Count>
struct VectorOf {
  using Type [[gnu::vector_size(sizeof(T) * Count)]] = T;
};

template <class T>
using Vector = VectorOf<T, vector_bytes / sizeof(T)>::Type;

/// The products of the low 32 bits of each 64-bit lane.
Vector<Bits> multiply_low_halves(Vector<Bits> a, Vector<Bits> b) {
#ifdef __AVX512F__
  return Vector<Bits>(_mm512_maskz_mul_epu32(0xff, __m512i(a), __m512i(b)));
#elifdef __AVX2__
  return Vector<Bits>(_mm256_mul_epu32(__m256i(a), __m256i(b)));
#else
  return (a & low_mask(32)) * (b & low_mask(32));
#endif
}

#ifdef __AVX512F__

/// A condition on each lane, in a mask register.
template <class T>
struct Condition {
  static constexpr bool narrow = sizeof(T) == 4;
  using Flags = std::conditional_t<narrow, __mmask16, __mmask8>;
  Flags flags;

  template <int Predicate>
  static Condition compare(Vector<T> a, Vector<T> b) {
    if constexpr (narrow)
      return {_mm512_cmp_epi32_mask(__m512i(a), __m512i(b), Predicate)};
    else
      return {_mm512_cmp_epi64_mask(__m512i(a), __m512i(b), Predicate)};
  }
  static Condition less(Vector<T> a, Vector<T> b) { return compare<_MM_CMPINT_LT>(a, b); }
  static Condition equal(Vector<T> a, Vector<T> b) { return compare<_MM_CMPINT_EQ>(a, b); }
  static Condition unequal(Vector<T> a, Vector<T> b) { return compare<_MM_CMPINT_NE>(a, b); }
  Vector<T> choose(Vector<T> a, Vector<T> b) const {
    if constexpr (narrow)
      return Vector<T>(_mm512_mask_blend_epi32(flags, __m512i(b), __m512i(a)));
    else
      return Vector<T>(_mm512_mask_blend_epi64(flags, __m512i(b), __m512i(a)));
  }
  bool everywhere() const { return flags == static_cast<Flags>(-1); }
};

#else

/// A condition on each lane, as all ones or all zeros.
template <class T>
struct Condition {
  using Flags = Vector<T>;
  Flags flags;

  static Condition less(Vector<T> a, Vector<T> b) { return {a < b}; }
  static Condition equal(Vector<T> a, Vector<T> b) { return {a == b}; }
  static Condition unequal(Vector<T> a, Vector<T> b) { return {a != b}; }
  Vector<T> choose(Vector<T> a, Vector<T> b) const { return flags ? a : b; }
  bool everywhere() const {
    T common = -1;
    for (std::size_t lane = 0; lane < vector_bytes / sizeof(T); ++lane) common &= flags[lane];
    return common != 0;
  }
};

#endif

template <class T>
Condition<T> operator&&(Condition<T> a, Condition<T> b) {
  return {static_cast<Condition<T>::Flags>(a.flags & b.flags)};
}
template <class T>
Condition<T> operator||(Condition<T> a, Condition<T> b) {
  return {static_cast<Condition<T>::Flags>(a.flags | b.flags)};
}
template <class T>
Condition<T> operator!=(Condition<T> a, Condition<T> b) {
  return {static_cast<Condition<T>::Flags>(a.flags ^ b.flags)};
}
template <class T>
Condition<T> operator!(Condition<T> a) {
  return {static_cast<Condition<T>::Flags>(~a.flags)};
}
template <class T>
bool all(Condition<T> condition) {
  return condition.everywhere();
}

template <class T>
struct Lanes {
  using Unsigned = std::make_unsigned_t<T>;
  static constexpr int width = 8 * sizeof(T);
  static constexpr std::size_t cases = vector_bytes / sizeof(T);
  static constexpr std::size_t batch_depth = 2048 / vector_bytes;
  using Registers = VectorOf<Bits, cases>::Type;

  Vector<T> value;

  Lanes() = default;
  Lanes(int number) : value(Vector<T>{} + number) {}
  explicit Lanes(Bits number) : value(Vector<T>{} + static_cast<T>(number)) {}
  explicit Lanes(Int128 number) : value(Vector<T>{} + static_cast<T>(number)) {}
  static Lanes of(Vector<T> vector) {
    Lanes result{};
    result.value = vector;
    return result;
  }

  /// The number of each lane.
  static Lanes offsets() {
    Vector<T> numbers{};
    for (std::size_t lane = 0; lane < cases; ++lane) numbers[lane] = static_cast<T>(lane);
    return of(numbers);
  }
  static Lanes load(const Bits* from, std::size_t count) {
    Registers registers{};
    if (count == cases)
      std::memcpy(&registers, from, sizeof registers);
    else
      std::memcpy(&registers, from, count * sizeof(Bits));
    return of(__builtin_convertvector(registers, Vector<T>));
  }
  void store(Bits* to, std::size_t count) const {
    const Registers registers = __builtin_convertvector(Vector<Unsigned>(value), Registers);
    if (count == cases)
      std::memcpy(to, &registers, sizeof registers);
    else
      std::memcpy(to, &registers, count * sizeof(Bits));
  }
  static Bits sum_products(const Lanes* a, const Lanes* b, std::size_t count) {
    const std::size_t whole = count / cases;
    Vector<Bits> sums{};
    for (std::size_t g = 0; g < whole; ++g) {
      const auto left = Vector<Bits>(a[g].value);
      const auto right = Vector<Bits>(b[g].value);
      sums += multiply_low_halves(left, right);
      if constexpr (width == 32) sums += multiply_low_halves(left >> 32, right >> 32);
    }
    Bits sum = 0;
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < vector_bytes / sizeof(Bits); ++lane) sum += sums[lane];
    for (std::size_t lane = 0; lane < count % cases; ++lane) {
      sum += Bits{static_cast<Unsigned>(a[whole].value[lane])} * static_cast<Unsigned>(b[whole].value[lane]);
    }
    return sum;
  }

  friend Lanes operator+(Lanes a, Lanes b) { return of(a.value + b.value); }
  friend Lanes operator-(Lanes a, Lanes b) { return of(a.value - b.value); }
  friend Lanes operator-(Lanes a) { return of(-a.value); }
  friend Lanes operator*(Lanes a, Lanes b) { return of(a.value * b.value); }
  friend Lanes operator&(Lanes a, Lanes b) { return of(a.value & b.value); }
  friend Lanes operator|(Lanes a, Lanes b) { return of(a.value | b.value); }
  friend Lanes operator^(Lanes a, Lanes b) { return of(a.value ^ b.value); }
  friend Lanes operator<<(Lanes a, int count) { return of(a.value << count); }
  friend Lanes operator>>(Lanes a, int count) { return of(a.value >> count); }
  friend Condition<T> operator<(Lanes a, Lanes b) { return Condition<T>::less(a.value, b.value); }
  friend Condition<T> operator==(Lanes a, Lanes b) { return Condition<T>::equal(a.value, b.value); }
  friend Condition<T> operator!=(Lanes a, Lanes b) { return Condition<T>::unequal(a.value, b.value); }

  friend Lanes select(Condition<T> condition, Lanes a, Lanes b) {
    return of(condition.choose(a.value, b.value));
  }
  friend Lanes minimum(Lanes a, Lanes b) { return of(a.value < b.value ? a.value : b.value); }
  friend Lanes maximum(Lanes a, Lanes b) { return of(a.value > b.value ? a.value : b.value); }

#ifdef __AVX512F__
  // The masked forms, because g++ 12 warns about the undefined source of the plain ones.
  friend Lanes shift_left(Lanes a, Lanes count) {
    if constexpr (width == 32)
      return of(Vector<T>(_mm512_maskz_sllv_epi32(0xffff, __m512i(a.value), __m512i(count.value))));
    else
      return of(Vector<T>(_mm512_maskz_sllv_epi64(0xff, __m512i(a.value), __m512i(count.value))));
  }
  friend Lanes shift_right(Lanes a, Lanes count) {
    if constexpr (width == 32)
      return of(Vector<T>(_mm512_maskz_srav_epi32(0xffff, __m512i(a.value), __m512i(count.value))));
    else
      return of(Vector<T>(_mm512_maskz_srav_epi64(0xff, __m512i(a.value), __m512i(count.value))));
  }
  friend Lanes bit_length(Lanes a) {
    if constexpr (width == 32)
      return of(width - Vector<T>(_mm512_lzcnt_epi32(__m512i(a.value))));
    else
      return of(width - Vector<T>(_mm512_lzcnt_epi64(__m512i(a.value))));
  }
#else
  friend Lanes shift_left(Lanes a, Lanes count) {
    return select(count < width, of(a.value << (count.value & (width - 1))), 0);
  }
  friend Lanes shift_right(Lanes a, Lanes count) { return of(a.value >> minimum(count, width - 1).value); }
  friend Lanes bit_length(Lanes a) {
    auto rest = Vector<Unsigned>(a.value);
    Vector<Unsigned> length{};
#pragma GCC unroll 6
    for (Unsigned step = width / 2; step > 0; step /= 2) {
      const Vector<Unsigned> skipped = Vector<Unsigned>((rest >> step) != 0) & step;
      rest >>= skipped;
      length += skipped;
    }
    return of(Vector<T>(length + rest));
  }
#endif
};

}  // namespace

[[gnu::flatten]] void INTRINCHECK_LANES_ENTRY(const Task& task) {
  if (task.word_bits <= 32) {
    Batches<Lanes<std::int32_t>>(task).run();
  } else {
    Batches<Lanes<std::int64_t>>(task).run();
  }
}

}  // namespace intrincheck::engines
