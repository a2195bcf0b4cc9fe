// Number formats, and the register types made of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace intrincheck {

/// The contents of one register, zero-extended.
using Bits = std::uint64_t;

constexpr Bits low_mask(int width) { return width >= 64 ? ~Bits{0} : (Bits{1} << width) - 1; }

enum class Kind : std::uint8_t { untyped, unsigned_int, signed_int, floating, predicate };

/// Which encodings of a floating-point format are not finite numbers.
enum class Specials : std::uint8_t { ieee, nan_only, none };

/// One scalar format. The members from `precision` on apply to floating-point formats.
struct Format {
  Kind kind = Kind::untyped;
  std::uint8_t width = 0;
  std::uint8_t fraction_bits = 0;
  Specials specials = Specials::ieee;

  constexpr bool is_float() const { return kind == Kind::floating; }
  constexpr bool is_signed() const { return kind == Kind::signed_int; }
  constexpr int precision() const { return fraction_bits + 1; }
  constexpr int bias() const { return (1 << (width - fraction_bits - 2)) - 1; }
  constexpr int min_exponent() const { return 1 - bias(); }
  constexpr Bits sign_bit() const { return Bits{1} << (width - 1); }
  constexpr Bits magnitude_mask() const { return sign_bit() - 1; }
  constexpr Bits fraction_mask() const { return low_mask(fraction_bits); }
  constexpr Bits min_normal() const { return Bits{1} << fraction_bits; }
  constexpr Bits one() const { return static_cast<Bits>(bias()) << fraction_bits; }
  constexpr Bits quiet_bit() const { return min_normal() >> 1; }
  constexpr Bits canonical_nan() const { return magnitude_mask(); }
  /// The magnitude that an overflow gives: infinity, or failing that NaN, or failing that the largest number.
  constexpr Bits overflow() const {
    return specials == Specials::ieee ? magnitude_mask() & ~fraction_mask() : magnitude_mask();
  }
  constexpr Bits max_finite() const { return specials == Specials::none ? overflow() : overflow() - 1; }
  /// Magnitudes above this one are NaNs.
  constexpr Bits max_number() const { return specials == Specials::ieee ? overflow() : max_finite(); }

  friend constexpr auto operator<=>(const Format&, const Format&) = default;
};

constexpr Format unsigned_format(int width) { return {Kind::unsigned_int, static_cast<std::uint8_t>(width)}; }
constexpr Format signed_format(int width) { return {Kind::signed_int, static_cast<std::uint8_t>(width)}; }

inline constexpr Format pred{Kind::predicate, 1};
inline constexpr Format u32 = unsigned_format(32);
inline constexpr Format s32 = signed_format(32);
inline constexpr Format f16{Kind::floating, 16, 10};
inline constexpr Format bf16{Kind::floating, 16, 7};
inline constexpr Format tf32{Kind::floating, 19, 10};
inline constexpr Format f32{Kind::floating, 32, 23};
inline constexpr Format f64{Kind::floating, 64, 52};
inline constexpr Format e4m3{Kind::floating, 8, 3, Specials::nan_only};
inline constexpr Format e5m2{Kind::floating, 8, 2};
inline constexpr Format e2m3{Kind::floating, 6, 3, Specials::none};
inline constexpr Format e3m2{Kind::floating, 6, 2, Specials::none};
inline constexpr Format e2m1{Kind::floating, 4, 1, Specials::none};

/// An operand or result: `lanes` values of one format, evenly spaced over `width` bits.
struct Type {
  Format format;
  std::uint8_t lanes = 1;
  std::uint16_t width = 0;
  /// A shift count, bit position or length: small values are the interesting ones.
  bool is_amount = false;

  constexpr int stride() const { return width / lanes; }
  /// A value wider than 64 bits travels as several words, the lowest first.
  constexpr int words() const { return (width + 63) / 64; }
  constexpr Type word() const {
    if (width <= 64) return *this;
    if (format.width > 64) return {{Kind::untyped, 64}, 1, 64};
    return {format, static_cast<std::uint8_t>(64 / stride()), 64, is_amount};
  }
  constexpr Bits mask() const { return low_mask(width); }
  constexpr Type lane() const { return {format, 1, static_cast<std::uint16_t>(stride()), is_amount}; }
  constexpr Type in_register(int bits) const {
    return {format, lanes, static_cast<std::uint16_t>(bits), is_amount};
  }

  friend constexpr auto operator<=>(const Type&, const Type&) = default;
};

constexpr Type scalar(Format format) { return {format, 1, format.width}; }
constexpr Type packed(Format format, int lanes) {
  const int stride = format.width == 6 ? 8 : format.width;
  return {format, static_cast<std::uint8_t>(lanes), static_cast<std::uint16_t>(stride * lanes)};
}

inline constexpr Type amount{u32, 1, 32, true};

/// Reads a PTX-style type name such as "s32", "bf16x2" or "pred".
std::optional<Type> parse_type(std::string_view name);

/// `parse_type` for a name that the program itself spells. Throws std::logic_error on any other.
Type type_named(std::string_view name);

std::string name_of(Format format);
std::string name_of(Type type);

/// The value of a register for people to read: "-3", "1.5", "NaN, 2.0" (high lane first). May be empty.
std::string describe(Type type, Bits bits);

}  // namespace intrincheck
