// What compilers make of some ops, read from their output or headers, where that departs from their
// documents.
//
// These judge nothing. A known issue names one to pin the exact wrong result, so that any other still fails.
#pragma once

#include "reference/ops/floating.hpp"
#include "reference/ops/video.hpp"

namespace intrincheck {

Term buggy_scalar_video(const Video& video, const Terms& operands);
Term buggy_video_mad(const VideoMad& mad, const Terms& operands);

/// fns, which negates the lowest offset to itself and then finds bit 0.
Term buggy_find_nth_set(const Term& mask, const Term& base, const Term& offset);

/// One lane of fma.{rz,rm,rp} on bf16. A pair is rounded to nearest, and a scalar is taken for an f16.
Term buggy_directed_bf16_fma(const FloatMode& mode, bool is_pair, bool zeroes_out_of_bounds,
                             const Terms& operands);

/// One lane of __hmin_nan or __hmax_nan of bf16 as the header emulates it, with no regard to the sign of
/// zero.
Term buggy_emulated_extremum(bool is_max, const Term& a, const Term& b);

/// frem as LLVM expands it: a - trunc(a / b) * b, fused or not, and in f32 for a narrower format.
Outcome buggy_remainder(Format format, const Term& a, const Term& b);

/// cvt.rna.tf32.f32, an integer sequence that treats a NaN as an infinity with bits to truncate.
Term buggy_tf32_away(const Term& a, bool keeps_finite);

}  // namespace intrincheck
