// Reductions over a warp. A case is a value for each lane, and the mask of the lanes that take part.
#include <fmt/format.h>

#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

constexpr int warp_size = 32;

/// The warp takes its lanes' cases in turn. The lanes outside a mask reduce among themselves at the same
/// time. If the members' results differ, the case gets the complement of one.
constexpr const char* across_lanes =
    R"(template <class V, class F> __device__ u32 across_lanes(V values, u32 mask, F reduce) {
  __shared__ V cases[256]; cases[threadIdx.x] = values; __syncwarp();
  u32 lane = threadIdx.x % 32, result = 0;
#pragma unroll 1
  for (u32 turn = 0; turn < 32; ++turn) {
    u32 members = __shfl_sync(~0u, mask, turn), inside = members >> lane & 1;
    u32 own = reduce(((u32*)&cases[threadIdx.x - lane + turn])[lane], inside ? members : ~members);
    u32 first = __shfl_sync(~0u, own, __ffs(members) - 1), differ = __any_sync(~0u, inside && own != first);
    if (lane == turn) result = differ ? ~first : first;
  }
  return result;
}
)";

Term reduced(const Form& f, Format format, const Term& a, const Term& b) {
  if (format.is_float())
    return float_extremum({.format = format, .is_max = f.has("max"), .keeps_nan = f.has("NaN")}, {a, b})
        .value;
  return wrap(updated(f.update().value(), format, false, a, b).value, format);
}

Draft reduction(const Form& f, const std::string& call) {
  const Type type = f.type();
  const Type lanes = packed(type.format, warp_size);
  const auto meaning = [=](const Terms& x) {
    Term sum = 0;
    for (int lane = 0; lane < warp_size; ++lane) {
      Term value = lane_of(x[0], lanes, lane);
      if (f.has("abs")) value = magnitude(f32, value);
      if (type.format.is_float()) value = select(is_nan(f32, value), f32.canonical_nan(), value);
      const Term is_first = lane == 0 ? 1 : field(x[1], 0, lane) == 0;
      sum = select(field(x[1], lane, 1), select(is_first, value, reduced(f, type.format, sum, value)), sum);
    }
    return unspecified_if(x[1] == 0, sum);
  };
  Draft op = whole(type, {lanes, word}, meaning);
  op.op().threads = warp_size;
  return op
      .wrapped("@0 = across_lanes($0, $1, [](u32 value, u32 mask) { " + call + " return value; });",
               across_lanes)
      .unobserved();
}

}  // namespace

void declare_warp(Catalog& catalog) {
  Table table(catalog, "redux");
  table.ptx(
      "redux.sync.{add,min,max}.{u32,s32} redux.sync.{and,or,xor}.b32 redux.sync.{min,max}{,.abs}{,.NaN}.f32",
      "the operation over the lanes of the mask, for each of them (PTX ISA 9.7.13.12)", [](const Form& f) {
        return reduction(f, inline_ptx(f.name() + " %0, %0, %1;", R"("+r"(value) : "r"(mask))"))
            .only_on(f.has("f32") ? Targets{sm(100), sm(109), Features::family} : Targets{sm(80)});
      });
  table.cuda("__reduce_{add,min,max}_sync.{u32,s32} __reduce_{and,or,xor}_sync.u32",
             "the operation over the lanes of the mask (CUDA Programming Guide, warp reduce functions)",
             [](const Form& f) {
               return reduction(f, fmt::format("value = {}(mask, ({})value);", f.opcode(),
                                               f.has("s32") ? "int" : "u32"))
                   .since(80)
                   .selects("redux.sync." + f[0] + ".*", 80);
             });
}

}  // namespace intrincheck::suites
