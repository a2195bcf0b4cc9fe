// The video instructions (PTX ISA 9.7.18), as documented.
#pragma once

#include <array>
#include <optional>

#include "reference/ops/bits.hpp"

namespace intrincheck {

enum class VideoOperation : std::uint8_t {
  add,
  subtract,
  absolute_difference,
  minimum,
  maximum,
  average,
  shift_left,
  shift_right,
  compare
};
enum class SecondOperation : std::uint8_t { none, add, minimum, maximum };

/// A byte, a half or all of a register, and whether it is signed.
struct Part {
  Format format = u32;
  int position = 0;

  Term of(const Term& bits) const { return field(bits, position, format); }
};

struct Video {
  VideoOperation operation = VideoOperation::add;
  Part d;
  Part a;
  Part b;
  bool saturates = false;
  SecondOperation second = SecondOperation::none;
  Relation relation = Relation::never;
  Excess excess = Excess::clamp;

  bool is_shift() const {
    return operation == VideoOperation::shift_left || operation == VideoOperation::shift_right;
  }
  bool merges() const { return d.format.width < 32; }
};

/// The primary operation on two values, with no bound on its result.
Term video_primary(const Video& video, const Term& a, const Term& b);
/// The secondary operation, on values.
Term video_secondary(SecondOperation second, const Term& result, const Term& c);
/// Puts the low bits of a result into one part of c.
Term video_merge(const Part& d, const Term& result, const Term& c);

/// A scalar video instruction on registers a, b and, if it has one, c.
Outcome scalar_video(const Video& video, const Terms& operands);

struct VideoMad {
  Part a;
  Part b;
  bool negates_product = false;
  bool negates_addend = false;
  bool plus_one = false;
  bool saturates = false;
  int scale = 0;

  bool is_signed() const {
    return a.format.is_signed() || b.format.is_signed() || negates_product || negates_addend;
  }
};

Term video_mad(const VideoMad& mad, const Terms& operands);

/// Which lanes of {b, a} feed each lane of a SIMD video instruction, and which lanes it writes.
struct LaneChoice {
  std::array<int, 4> a;
  std::array<int, 4> b;
  unsigned written;

  static LaneChoice straight(int lanes);
};

/// A SIMD video instruction on registers a, b and c. The parts of `video` give only the lanes' formats.
Term simd_video(const Video& video, const LaneChoice& choice, const Terms& operands);

}  // namespace intrincheck
