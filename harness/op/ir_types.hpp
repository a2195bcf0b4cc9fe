// Types as LLVM spells them.
#pragma once

#include <string>

#include "reference/format.hpp"

namespace intrincheck {

/// `lanes` values of a format, as the ir path holds them. Each lane of a vector of i1 takes a byte.
constexpr Type ir_vector(Format format, int lanes) {
  const Type type = packed(format, lanes);
  return format == pred && lanes > 1 ? type.in_register(8 * lanes) : type;
}

/// "<4 x i8>", "half"
inline std::string ir_type(Type type) {
  std::string lane = "i" + std::to_string(type.format.width);
  if (type.format == f16) lane = "half";
  if (type.format == bf16) lane = "bfloat";
  if (type.format == f32) lane = "float";
  if (type.format == f64) lane = "double";
  return type.lanes == 1 ? lane : "<" + std::to_string(type.lanes) + " x " + lane + ">";
}

/// "v4i8", "f16": the suffix of an intrinsic, and of an op's name.
inline std::string ir_suffix(Type type) {
  const std::string lane =
      type.format.is_float() ? name_of(type.format) : "i" + std::to_string(type.format.width);
  return type.lanes == 1 ? lane : "v" + std::to_string(type.lanes) + lane;
}

}  // namespace intrincheck
