// CUDA's SIMD-within-a-word intrinsics.
#include "reference/ops/integer.hpp"
#include "reference/ops/video.hpp"
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {

void declare_simd_in_word(Catalog& catalog) {
  Table table(catalog, "simd_in_word");
  const auto lanes_of = [](const Form& f, bool is_signed) {
    const int lanes = f.name().back() - '0';
    return packed(is_signed ? signed_format(32 / lanes) : unsigned_format(32 / lanes), lanes);
  };
  const auto declare = [&](std::string_view patterns, std::size_t arity, const LaneMeaning& meaning) {
    table.cuda(patterns,
               "the operation on each lane, wrapped, or clamped in the ss and us forms (CUDA Math API, SIMD "
               "intrinsics)",
               [&](const Form& f) {
                 const Type type = lanes_of(f, arity == 1 || f[0].starts_with('s'));
                 const bool saturates = f[0].size() == 2;
                 return each_lane(type, times(arity, type), [=](const Terms& x) {
                   return saturates ? clamp(meaning(x).value, type.format) : meaning(x).value;
                 });
               });
  };
  declare("__vabs{,ss}{2,4}", 1, [](const Terms& x) { return abs(x[0]); });
  declare("__vneg{,ss}{2,4}", 1, [](const Terms& x) { return -x[0]; });
  declare("__vadd{,ss,us}{2,4}", 2, [](const Terms& x) { return x[0] + x[1]; });
  declare("__vsub{,ss,us}{2,4}", 2, [](const Terms& x) { return x[0] - x[1]; });
  declare("__vabsdiff{s,u}{2,4}", 2, [](const Terms& x) { return abs(x[0] - x[1]); });
  declare("__vmin{s,u}{2,4}", 2, [](const Terms& x) { return min(x[0], x[1]); });
  declare("__vmax{s,u}{2,4}", 2, [](const Terms& x) { return max(x[0], x[1]); });
  declare("__vhadd{u}{2,4}", 2, [](const Terms& x) { return (x[0] + x[1]) >> 1; });
  declare("__vavg{s,u}{2,4}", 2,
          [](const Terms& x) { return video_primary({.operation = VideoOperation::average}, x[0], x[1]); });

  table.cuda("__vsad{s,u}{2,4}",
             "the sum of the lanes' absolute differences (CUDA Math API, SIMD intrinsics)",
             [&](const Form& f) {
               const Type type = lanes_of(f, f[0] == "s");
               return whole(scalar(u32), {type, type}, [type](const Terms& x) {
                 Term sum = 0;
                 for (int lane = 0; lane < type.lanes; ++lane)
                   sum = sum + abs(lane_of(x[0], type, lane) - lane_of(x[1], type, lane));
                 return sum;
               });
             });
  // The Math API's wording for __vset can be read as one truth value for the word. It is one for each lane,
  // as in the vset2 and vset4 instructions that these stand for.
  table.cuda("__v{cmp,set}{eq,ne}{}{2,4} __v{cmp,set}{lt,le,gt,ge}{s,u}{2,4}",
             "in each lane where the comparison holds, all ones (cmp) or 1 (set), else 0 (CUDA Math API, "
             "SIMD intrinsics)",
             [&](const Form& f) {
               const Type type = lanes_of(f, f[2] == "s");
               return each_lane(
                   lanes_of(f, false), {type, type},
                   [relation = relation_named(f[1]), truth = f[0] == "cmp" ? -1 : 1](const Terms& x) {
                     return select(integer_compare(relation, x[0], x[1]), truth, 0);
                   });
             });
}

}  // namespace intrincheck::suites
