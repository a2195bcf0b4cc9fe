// What ptxas 13.0 makes of some instructions, read from its machine code, where that departs from the ISA.
//
// These judge nothing. A known issue names one to pin the exact wrong result, so that any other still fails.
#pragma once

#include "reference/ops/video.hpp"

namespace intrincheck {

Term traced_scalar_video(const Video& video, const Terms& operands);
Term traced_video_mad(const VideoMad& mad, const Terms& operands);

/// cvt.rna.tf32.f32, an integer sequence that treats a NaN as an infinity with bits to truncate.
Term traced_tf32_away(const Term& a, bool keeps_finite);

}  // namespace intrincheck
