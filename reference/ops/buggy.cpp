#include "reference/ops/buggy.hpp"

#include "reference/ops/convert.hpp"

namespace intrincheck {
namespace {

constexpr Format s64 = signed_format(64);
constexpr Format u64 = unsigned_format(64);

Term buggy_saturation(const Video& video, const Term& result) {
  // A part is saturated as if the result were unsigned, so a negative one gives the maximum.
  if (video.merges())
    return select(result < 0, highest(video.d.format), min(result, highest(video.d.format)));
  // Only the shifts apply the upper bound of u32.
  return video.d.format.is_signed() || video.is_shift() ? clamp(result, video.d.format) : max(result, 0);
}

}  // namespace

Term buggy_scalar_video(const Video& video, const Terms& operands) {
  Term result = video_primary(video, video.a.of(operands.at(0)), video.b.of(operands.at(1)));
  if (video.saturates) result = buggy_saturation(video, wrap(result, signed_format(34)));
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
  return video_secondary(video.second, wrap(result, is_signed ? s64 : u64),
                         wrap(operands.at(2), is_signed ? s32 : u32));
}

Term buggy_video_mad(const VideoMad& mad, const Terms& operands) {
  // Every operand is taken as a signed word, whatever its type.
  const Term product = wrap(mad.a.of(operands.at(0)), s32) * wrap(mad.b.of(operands.at(1)), s32);
  const Term c = wrap(operands.at(2), s32);
  const Term total =
      (mad.negates_product ? -product : product) + (mad.negates_addend ? -c : c) + Term(mad.plus_one);
  const Term scaled =
      mad.is_signed() || mad.scale == 0 ? total >> mad.scale : field(total, mad.scale, 64 - mad.scale);
  return mad.saturates ? clamp(scaled, mad.is_signed() ? s32 : u32) : scaled;
}

Term buggy_find_nth_set(const Term& mask, const Term& base, const Term& offset) {
  return select(offset == s32.sign_bit(), 0, find_nth_set(mask, base, wrap(offset, s32)).value);
}

Term buggy_directed_bf16_fma(const FloatMode& mode, bool is_pair, bool zeroes_out_of_bounds,
                             const Terms& operands) {
  const Terms& x = operands;
  if (is_pair)
    return (zeroes_out_of_bounds ? float_fma_oob : float_fma)({.format = bf16, .clamp = mode.clamp}, x[0],
                                                              x[1], x[2])
        .value;
  // The rounding applies to an f32 result, which is then rounded to nearest. The other modifiers are lost.
  const auto widened = [&](std::size_t i) { return convert({f16, f32}, x[i]).value; };
  return convert({f32, f16}, float_fma({f32, mode.rounding}, widened(0), widened(1), widened(2)).value).value;
}

Term buggy_emulated_extremum(bool is_max, const Term& a, const Term& b) {
  const Term documented = float_extremum({.format = bf16, .is_max = is_max, .keeps_nan = true}, {a, b}).value;
  return select(float_compare(bf16, Relation::equal, a, b), a, documented);
}

Outcome buggy_remainder(Format format, const Term& a, const Term& b) {
  const Format wide = format == f64 ? f64 : f32;
  const Term x = convert({format, wide}, a).value;
  const Term y = convert({format, wide}, b).value;
  const Term times =
      convert({wide, wide, Rounding::toward_zero, true}, float_divide({wide}, x, y).value).value;
  const auto finished = [&](const Outcome& rest) { return convert({wide, format}, rest.value).value; };
  const Term fused = finished(float_fma({wide}, negated(wide, times), y, x));
  const Term unfused = finished(float_subtract({wide}, x, float_multiply({wide}, times, y).value));
  // From LLVM 16 on, an infinite divisor gives the dividend.
  return {fused, select(is_infinite(wide, y), convert({wide, format}, x).value, unfused),
          any_nan(format, fused).open};
}

Term buggy_tf32_away(const Term& a, bool keeps_finite) {
  constexpr Bits last_place = Bits{1} << (f32.fraction_bits - tf32.fraction_bits);
  const Term rounded = wrap(select(is_finite(f32, a), a + (last_place / 2), a) & ~(last_place - 1), u32);
  return keeps_finite ? select(is_finite(f32, rounded), rounded, rounded - last_place) : rounded;
}

}  // namespace intrincheck
