#include "reference/ops/traced.hpp"

#include "reference/ops/float_bits.hpp"

namespace intrincheck {
namespace {

constexpr Format s64 = signed_format(64);
constexpr Format u64 = unsigned_format(64);

Term traced_saturation(const Video& video, const Term& result) {
  // A part is saturated as if the result were unsigned, so a negative one gives the maximum.
  if (video.merges()) return select(result < 0, highest(video.d.format), min(result, highest(video.d.format)));
  // Only the shifts apply the upper bound of u32.
  return video.d.format.is_signed() || video.is_shift() ? clamp(result, video.d.format) : max(result, 0);
}

}  // namespace

Term traced_scalar_video(const Video& video, const Terms& operands) {
  Term result = video_primary(video, video.a.of(operands.at(0)), video.b.of(operands.at(1)));
  if (video.saturates) result = traced_saturation(video, wrap(result, signed_format(34)));
  if (video.merges()) {
    // The upper half is taken from the result's upper half, not from its lower.
    const bool upper_half = video.d.format.width == 16 && video.d.position == 16;
    return video_merge(video.d, upper_half ? result >> 16 : result, operands.at(2));
  }
  if (video.second == SecondOperation::none) return result;

  const bool is_sum = video.operation == VideoOperation::add || video.operation == VideoOperation::subtract;
  if (is_sum || (video.is_shift() && video.saturates)) result = wrap(result, s32);
  // The second comparison is a 64-bit one with the signedness of d, or for vset that of a.
  const bool is_signed = (video.operation == VideoOperation::compare ? video.a : video.d).format.is_signed();
  return video_secondary(video.second, wrap(result, is_signed ? s64 : u64), wrap(operands.at(2), is_signed ? s32 : u32));
}

Term traced_video_mad(const VideoMad& mad, const Terms& operands) {
  // Every operand is taken as a signed word, whatever its type.
  const Term product = wrap(mad.a.of(operands.at(0)), s32) * wrap(mad.b.of(operands.at(1)), s32);
  const Term c = wrap(operands.at(2), s32);
  const Term total = (mad.negates_product ? -product : product) + (mad.negates_addend ? -c : c) + Term(mad.plus_one);
  const Term scaled = mad.is_signed() || mad.scale == 0 ? total >> mad.scale : field(total, mad.scale, 64 - mad.scale);
  return mad.saturates ? clamp(scaled, mad.is_signed() ? s32 : u32) : scaled;
}

Term traced_tf32_away(const Term& a, bool keeps_finite) {
  constexpr Bits last_place = Bits{1} << (f32.fraction_bits - tf32.fraction_bits);
  const Term rounded = wrap(select(is_finite(f32, a), a + (last_place / 2), a) & ~(last_place - 1), u32);
  return keeps_finite ? select(is_finite(f32, rounded), rounded, rounded - last_place) : rounded;
}

}  // namespace intrincheck
