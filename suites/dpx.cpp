// CUDA's dynamic-programming intrinsics: minima and maxima fused with an add, a third operand or a clamp.
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

Term best(bool is_max, const Term& a, const Term& b) { return is_max ? max(a, b) : min(a, b); }

/// The first braces of every pattern hold min or max, and the second the type.
Type type_of(const Form& f) { return type_named(f[1]); }

Draft dpx_extremum(const Form& f, std::size_t arity, bool adds) {
  const Type type = type_of(f);
  Draft op =
      each_lane(type, times(arity, type), [=, is_max = f[0] == "max", relu = f.has("relu")](const Terms& x) {
        const Term first = adds ? wrap(x[0] + x[1], type.format) : best(is_max, x[0], x[1]);
        const Term result = best(is_max, first, x.back());
        // Only the sum of two unsigned words has a documented overflow, that of C++.
        const Term overflows = adds && type != scalar(u32) ? first != x[0] + x[1] : 0;
        return unspecified_if(overflows, relu ? max(result, 0) : result);
      }).selects(f[0] + "." + f[1] + (f.has("relu") ? ".relu" : ""), 90);
  if (arity == 3) op.op().selection.except = sm(110);
  return op;
}

Draft with_predicates(const Form& f) {
  const Type type = type_of(f);
  std::vector<Type> results = times(1 + type.lanes, predicate);
  results.front() = type;
  const auto meaning = [type, is_max = f[0] == "max"](const Terms& x) {
    Outcomes outcomes =
        lanewise(type, {type, type}, [=](const Terms& lane) { return best(is_max, lane[0], lane[1]); })(x);
    for (int lane = type.lanes - 1; lane >= 0; --lane) {
      outcomes.emplace_back(lane_of(outcomes.front().value, type, lane) == lane_of(x[0], type, lane));
    }
    return outcomes;
  };
  return Draft(results, {type, type}, meaning)
      .code(call_with(f, {"", ""}, type.lanes == 2 ? "&@1, &@2" : "&@1"));
}

}  // namespace

void declare_dpx(Catalog& catalog) {
  Table table(catalog, "dpx");
  constexpr std::string_view rule =
      "the minimum or maximum in each lane, with _relu at least 0 (CUDA Math API, SIMD intrinsics)";
  table.cuda("__vi{min,max}_{s32,s16x2}_relu", rule, [](const Form& f) { return dpx_extremum(f, 2, false); });
  table.cuda("__vi{min,max}3_{s32,s16x2}{,_relu} __vi{min,max}3_{u32,u16x2}", rule,
             [](const Form& f) { return dpx_extremum(f, 3, false); });
  table.cuda("__viadd{min,max}_{s32,s16x2}{,_relu} __viadd{min,max}_{u32,u16x2}",
             "the minimum or maximum of a + b and c in each lane, with _relu at least 0 (CUDA Math API, SIMD "
             "intrinsics)",
             [](const Form& f) { return dpx_extremum(f, 3, true).helpers("add.*"); });
  table.cuda("__vib{min,max}_{s32,u32,s16x2,u16x2}",
             "the minimum or maximum, and for each lane, the highest first, whether a is it (CUDA Math API, "
             "SIMD intrinsics)",
             with_predicates);
}

}  // namespace intrincheck::suites
