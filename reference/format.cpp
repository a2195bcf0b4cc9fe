#include "reference/format.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace intrincheck {
namespace {

constexpr std::array<std::pair<std::string_view, Format>, 11> named_formats{{{"pred", pred},
                                                                             {"f16", f16},
                                                                             {"bf16", bf16},
                                                                             {"tf32", tf32},
                                                                             {"f32", f32},
                                                                             {"f64", f64},
                                                                             {"e4m3", e4m3},
                                                                             {"e5m2", e5m2},
                                                                             {"e2m3", e2m3},
                                                                             {"e3m2", e3m2},
                                                                             {"e2m1", e2m1}}};

/// The first letter of an integer format's name, in the order of `Kind`.
constexpr std::string_view integer_letters = "bus";

std::optional<std::uint8_t> parse_count(std::string_view text) {
  std::uint8_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc{} || end != text.end() || count == 0 || count > 128) return std::nullopt;
  return count;
}

std::optional<Format> parse_format(std::string_view name) {
  if (name.empty()) return std::nullopt;
  if (const auto kind = integer_letters.find(name.front()); kind != std::string_view::npos) {
    if (const auto width = parse_count(name.substr(1))) return Format{static_cast<Kind>(kind), *width};
  }
  // A scale is a bare exponent, which no floating-point routine handles.
  if (name == "ue8m0") return Format{Kind::untyped, 8};
  for (const auto& [known, format] : named_formats) {
    if (known == name) return format;
  }
  return std::nullopt;
}

// The host's floating point only prints here; it decides nothing.
std::string describe_float(Format format, Bits bits) {
  const Bits magnitude = bits & format.magnitude_mask();
  const std::string sign = (bits & format.sign_bit()) != 0 ? "-" : "";
  if (magnitude > format.max_number()) return (bits & format.quiet_bit()) != 0 ? "NaN" : "sNaN";
  if (magnitude > format.max_finite()) return sign + "inf";
  const auto biased = static_cast<int>(magnitude >> format.fraction_bits);
  const Bits significand = (magnitude & format.fraction_mask()) | (biased == 0 ? 0 : format.min_normal());
  const double value = std::ldexp(static_cast<double>(significand),
                                  (biased == 0 ? 1 : biased) - format.bias() - format.fraction_bits);
  std::array<char, 32> buffer{};
  const auto written = format == f64 ? std::to_chars(buffer.begin(), buffer.end(), value)
                                     : std::to_chars(buffer.begin(), buffer.end(), static_cast<float>(value));
  const std::string text(buffer.begin(), written.ptr);
  return sign + text + (text.find_first_of(".e") == std::string::npos ? ".0" : "");
}

std::string describe_lane(Format format, Bits bits) {
  if (format.is_float()) return describe_float(format, bits);
  if (format.is_signed() && (bits & format.sign_bit()) != 0) {
    return "-" + std::to_string(-bits & low_mask(format.width));
  }
  return std::to_string(bits);
}

}  // namespace

std::optional<Type> parse_type(std::string_view name) {
  const auto cross = name.find('x');
  const auto format = parse_format(name.substr(0, cross));
  const auto lanes = cross == std::string_view::npos ? std::uint8_t{1} : parse_count(name.substr(cross + 1));
  if (!format || !lanes || format->width * *lanes > 1024) return std::nullopt;
  return packed(*format, *lanes);
}

Type type_named(std::string_view name) {
  if (const auto type = parse_type(name)) return *type;
  throw std::logic_error("no type is called " + std::string(name));
}

std::string name_of(Format format) {
  for (const auto& [name, known] : named_formats) {
    if (known == format) return std::string(name);
  }
  return integer_letters.at(static_cast<std::size_t>(format.kind)) + std::to_string(format.width);
}

std::string name_of(Type type) {
  return name_of(type.format) + (type.lanes > 1 ? "x" + std::to_string(type.lanes) : "");
}

std::string describe(Type type, Bits bits) {
  if (type.format.kind == Kind::untyped || type.format == pred) return "";
  std::string text;
  for (int lane = type.lanes - 1; lane >= 0; --lane) {
    text += describe_lane(type.format, (bits >> (lane * type.stride())) & low_mask(type.format.width));
    if (lane > 0) text += ", ";
  }
  return text;
}

}  // namespace intrincheck
