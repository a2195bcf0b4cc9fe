#include "reference/ops/video.hpp"

#include "reference/ops/integer.hpp"

namespace intrincheck {

Term video_primary(const Video& video, const Term& a, const Term& b) {
  switch (video.operation) {
    case VideoOperation::add: return a + b;
    case VideoOperation::subtract: return a - b;
    case VideoOperation::absolute_difference: return abs(a - b);
    case VideoOperation::minimum: return min(a, b);
    case VideoOperation::maximum: return max(a, b);
    case VideoOperation::average: return (a + b + (a + b >= 0)) >> 1;
    case VideoOperation::shift_left: return a << limited_count(b, video.excess);
    case VideoOperation::shift_right: return a >> limited_count(b, video.excess);
    case VideoOperation::compare: break;
  }
  return integer_compare(video.relation, a, b);
}

Term video_secondary(SecondOperation second, const Term& result, const Term& c) {
  if (second == SecondOperation::add) return result + c;
  return second == SecondOperation::minimum ? min(result, c) : max(result, c);
}

Term video_merge(const Part& d, const Term& result, const Term& c) {
  return (field(result, 0, d.format.width) << d.position) | (c & ~(low_mask(d.format.width) << d.position));
}

Outcome scalar_video(const Video& video, const Terms& operands) {
  const auto finished = [&](const Term& primary) {
    const Term result = video.saturates ? clamp(primary, video.d.format) : primary;
    if (video.merges()) return video_merge(video.d, result, operands.at(2));
    if (video.second == SecondOperation::none) return wrap(result, u32);
    return wrap(video_secondary(video.second, result, video.d.of(operands.at(2))), u32);
  };
  // The ISA holds the intermediate result in 34 bits. Only a left shift can outgrow them, and the ISA does
  // not say that it then wraps, so both readings pass. sm_90 wraps it only in order to saturate.
  const Term exact = video_primary(video, video.a.of(operands.at(0)), video.b.of(operands.at(1)));
  const Term narrowed = wrap(exact, signed_format(34));
  if (narrowed.same_as(exact)) return finished(exact);
  return video.saturates ? either(finished(narrowed), finished(exact))
                         : either(finished(exact), finished(narrowed));
}

Term video_mad(const VideoMad& mad, const Terms& operands) {
  const Format format = mad.is_signed() ? s32 : u32;
  const Term product = mad.a.of(operands.at(0)) * mad.b.of(operands.at(1));
  const Term c = wrap(operands.at(2), format);
  const Term total =
      (mad.negates_product ? -product : product) + (mad.negates_addend ? -c : c) + Term(mad.plus_one);
  return mad.saturates ? clamp(total >> mad.scale, format) : total >> mad.scale;
}

LaneChoice LaneChoice::straight(int lanes) {
  return {{0, 1, 2, 3}, {lanes, lanes + 1, lanes + 2, lanes + 3}, static_cast<unsigned>(low_mask(lanes))};
}

Term simd_video(const Video& video, const LaneChoice& choice, const Terms& operands) {
  const int width = video.d.format.width;
  const int lanes = 32 / width;
  const auto source = [&](int number, Format format) {
    return field(operands.at(number < lanes ? 0 : 1), (number % lanes) * width, format);
  };
  const bool accumulates = video.second == SecondOperation::add;
  Term d = accumulates ? operands.at(2) : 0;
  for (int lane = 0; lane < lanes; ++lane) {
    const auto at = static_cast<std::size_t>(lane);
    const bool written = ((choice.written >> at) & 1U) != 0;
    const Term primary = video_primary(video, source(choice.a.at(at), video.a.format),
                                       source(choice.b.at(at), video.b.format));
    const Term result = video.saturates ? clamp(primary, video.d.format) : primary;
    if (accumulates) {
      d = d + (written ? result : 0);
    } else {
      d = d | ((written ? field(result, 0, width) : field(operands.at(2), lane * width, width))
               << (lane * width));
    }
  }
  return d;
}

}  // namespace intrincheck
