#include "reference/ops/tensor.hpp"

#include <algorithm>

#include "reference/ops/convert.hpp"

namespace intrincheck {
namespace {

/// size * 2^(exponent - point), or a special value.
struct Addend {
  Term size;
  int point;
  Term exponent;
  Term negative;
  Term infinite;
  Term invalid;
  Term subnormal;
};

Addend addend_of(Format format, const Term& x) {
  return {significand(format, x), format.fraction_bits,   binade(format, x) + format.min_exponent(),
          sign_of(format, x),     is_infinite(format, x), is_nan(format, x),
          is_subnormal(format, x)};
}

Addend product_of(const Addend& a, const Addend& b) {
  return {a.size * b.size,
          a.point + b.point,
          a.exponent + b.exponent,
          a.negative ^ b.negative,
          a.infinite | b.infinite,
          a.invalid | b.invalid | (a.infinite & (b.size == 0)) | (b.infinite & (a.size == 0)),
          a.subnormal | b.subnormal};
}

std::vector<Addend> products(const DotTypes& types, const Terms& x, Format widened = {}) {
  const auto factor = [&](Type type, const Term& vector, int lane) {
    const Term bits = lane_of(vector, type, lane);
    if (types.is_tf32) return addend_of(tf32, bits >> (f32.width - tf32.width));
    return widened.is_float() ? addend_of(widened, convert({type.format, widened}, bits).value)
                              : addend_of(type.format, bits);
  };
  std::vector<Addend> all;
  all.reserve(types.a.lanes);
  for (int lane = 0; lane < types.a.lanes; ++lane)
    all.push_back(product_of(factor(types.a, x[0], lane), factor(types.b, x[1], lane)));
  return all;
}

/// Addends in units of 2^place, each cut toward zero.
struct Aligned {
  Aligned(const std::vector<Addend>& addends, int kept_bits, int lowest_exponent) {
    Term top = lowest_exponent;
    for (const Addend& each : addends) top = max(top, select(each.size == 0, lowest_exponent, each.exponent));
    place = top - kept_bits;
    for (const Addend& each : addends) {
      const Term lifted = each.size << std::max(kept_bits - each.point, 0);
      const Term size = lifted >> min(max(top - each.exponent, 0) + std::max(each.point - kept_bits, 0), 63);
      sizes.push_back(size);
      sum = sum + select(each.negative, -size, size);
      invalid = invalid | each.invalid;
      upward = upward | (each.infinite & !each.negative);
      downward = downward | (each.infinite & each.negative);
    }
  }

  Terms sizes;
  Term place = 0;
  Term sum = 0;
  Term invalid = 0;
  Term upward = 0;
  Term downward = 0;
};

Term block_sum(const std::vector<Addend>& addends, Format format, const Accumulation& model) {
  const Aligned block(addends, model.kept_bits, model.lowest_exponent);
  const Term total = abs(block.sum);
  Term size =
      float_of(format, total, block.place, format == f32 ? Rounding::toward_zero : Rounding::nearest_even);
  if (format == f32) {
    const Term overflows = (bit_length(total) + block.place > format.bias() + 1) & (total != 0);
    size = select(overflows, format.overflow(), size & ~low_mask(format.fraction_bits - model.sum_bits));
  }
  const Term number = with_sign(format, size, (block.sum < 0) & (size != 0));
  return select(
      block.invalid | (block.upward & block.downward), format.canonical_nan(),
      select(block.upward | block.downward, with_sign(format, format.overflow(), block.downward), number));
}

/// The ISA does not say what becomes of a tf32 factor whose low bits are set.
Term has_excess_bits(const DotTypes& types, const Terms& x) {
  Term found = 0;
  for (int lane = 0; types.is_tf32 && lane < types.a.lanes; ++lane)
    found = found | (field(lane_of(x[0], types.a, lane) | lane_of(x[1], types.b, lane), 0, 13) != 0);
  return found;
}

Term fused_sum(const DotTypes& types, int block, const Terms& x) {
  const auto wide = [](Format format, const Term& bits) {
    return format == f32 ? bits : convert({format, f32}, bits).value;
  };
  const auto factor = [&](std::size_t operand, int lane) {
    return wide(types.a.format, lane_of(x[operand], types.a, lane));
  };
  Term sum = wide(types.c, x[2]);
  for (int first = 0; first < types.a.lanes; first += block) {
    // Starting from -0 makes the first step a plain multiply.
    Term part = types.d == f16 ? f32.sign_bit() : 0;
    for (int lane = first; lane < first + block; ++lane)
      part = float_fma({f32}, factor(0, lane), factor(1, lane), part).value;
    sum = float_add({f32}, sum, part).value;
  }
  return types.d == f32 ? sum : convert({f32, types.d}, sum).value;
}

Term accumulated(const DotTypes& types, const Accumulation& model, const Terms& operands) {
  if (model.uses_fma) return fused_sum(types, model.block, operands);
  const std::vector<Addend> all = products(types, operands, model.widened);
  const int length = std::min<int>(model.block, types.a.lanes);
  const int count = types.a.lanes / length;
  Term sum = model.adds_c_last ? 0 : operands[2];
  for (int block = 0; block < count; ++block) {
    std::vector<Addend> addends{addend_of(types.d, sum)};
    for (int lane = 0; lane < types.a.lanes; ++lane) {
      if (lane / (model.run == 0 ? length : model.run) % count == block) addends.push_back(all[lane]);
    }
    sum = block_sum(addends, types.d, model);
  }
  return model.adds_c_last ? float_add({types.d}, sum, operands[2]).value : sum;
}

}  // namespace

Outcome float_dot(const DotTypes& types, const Accumulation& model, const Terms& operands) {
  const Format format = types.d;
  std::vector<Addend> addends = products(types, operands);
  addends.push_back(addend_of(types.c, operands[2]));
  constexpr int kept_bits = 40;
  const Aligned exact(addends, kept_bits, -4 * format.bias());

  Term total = 0;
  Term places = 0;
  Term is_open = exact.upward | exact.downward;
  for (std::size_t i = 0; i < addends.size(); ++i) {
    const Addend& each = addends[i];
    total = total + exact.sizes[i];
    places = places | exact.sizes[i];
    is_open = is_open | each.subnormal | ((each.size != 0) & (each.exponent - each.point < exact.place));
  }
  const Term is_not_tf32 = has_excess_bits(types, operands);
  // Every partial sum is a multiple of the lowest place in use, and no greater than the total.
  const Term lowest_bit = bit_length(places ^ max(places - 1, 0)) - 1;
  const Term needs_rounding = (bit_length(total) - lowest_bit > types.sum_precision()) |
                              (lowest_bit + exact.place < format.min_exponent()) |
                              (bit_length(total) + exact.place > format.bias() + 1);
  is_open = is_not_tf32 | ((!exact.invalid) & (is_open | (needs_rounding & (total != 0))));

  const Term observed = accumulated(types, model, operands);
  const Term sum = with_sign(format, float_of(format, abs(exact.sum), exact.place), exact.sum < 0);
  // A sum of zero may have either sign.
  const Outcome fixed = select(
      exact.invalid, any_nan(format, format.canonical_nan()),
      select(exact.sum == 0,
             Outcome(observed & format.sign_bit(), observed & format.sign_bit(), format.sign_bit()), sum));
  return select(is_open, unspecified_if(1, observed), fixed);
}

Interval float_dot_interval(const DotTypes& types, const Terms& operands) {
  const Format format = types.d;
  std::vector<Addend> addends = products(types, operands);
  addends.push_back(addend_of(types.c, operands[2]));
  Term may_be_invalid = 0;
  for (Addend& each : addends) {
    may_be_invalid = may_be_invalid | (each.infinite & each.subnormal);
    each.size = select(each.infinite | each.invalid, 0, each.size);
  }
  constexpr int kept_bits = 40;
  const Aligned exact(addends, kept_bits, -4 * f32.bias());
  Term total = 0;
  Term doubtful = 0;
  for (std::size_t i = 0; i < addends.size(); ++i) {
    total = total + exact.sizes[i];
    doubtful = doubtful + select(addends[i].subnormal, exact.sizes[i], 0);
  }
  const auto roundings = std::ssize(addends) + 1;
  const Term error =
      doubtful + (roundings * ((max(total, Bits{1} << kept_bits) >> (types.sum_precision() - 1)) + 2));
  const Term flushable = float_of(format, format == f32 ? roundings : 2, format.min_exponent());

  // The upper end, or with the signs exchanged the lower. A partial sum that overflows is an infinity, or
  // stops at the largest number.
  const auto rounded_up = [&](const Term& units) {
    return float_of(format, units, exact.place, Rounding::up);
  };
  const auto plus = [&](const Term& a, const Term& b) {
    return float_add({format, Rounding::up}, a, b).value;
  };
  const auto reach = [&](const Term& sum) { return rounded_up(((total + sum) >> 1) + error); };
  const auto overflows = [&](const Term& sum) { return !is_finite(format, reach(sum)); };
  const auto upper_end = [&](const Term& sum) {
    const Term plain = plus(rounded_up(sum + error), flushable);
    const Term stopped = plus(reach(sum), format.sign_bit() | format.max_finite());
    const Term is_higher = overflows(-sum) & float_compare(format, Relation::greater, stopped, plain);
    return select(overflows(sum), format.overflow(), select(is_higher, stopped, plain));
  };
  const Term infinity = format.overflow();
  const Term is_open = has_excess_bits(types, operands);
  const auto end = [&](const Term& toward, const Term& away, const Term& sum) {
    // With both infinities, the ends cross and only a NaN is left.
    return select(is_open, infinity,
                  select(away, negated(format, infinity), select(toward, infinity, upper_end(sum))));
  };
  const Term rises = exact.upward | overflows(exact.sum);
  const Term falls = exact.downward | overflows(-exact.sum);
  return {negated(format, end(exact.downward, exact.upward, -exact.sum)),
          end(exact.upward, exact.downward, exact.sum),
          is_open | exact.invalid | may_be_invalid | (rises & falls)};
}

Outcome double_dot(Type vector, Rounding rounding, const Terms& operands) {
  Term sum = operands[2];
  for (int lane = 0; lane < vector.lanes; ++lane)
    sum = float_fma({f64, rounding}, lane_of(operands[0], vector, lane), lane_of(operands[1], vector, lane),
                    sum)
              .value;
  return any_nan(f64, sum);
}

Term integer_dot(const DotTypes& types, const Terms& operands) {
  Term sum = wrap(operands[2], s32);
  for (int lane = 0; lane < types.a.lanes; ++lane)
    sum = sum + (lane_of(operands[0], types.a, lane) * lane_of(operands[1], types.b, lane));
  return sum;
}

}  // namespace intrincheck
