// The meanings of SASS's instructions on f32, f64 and halves.
#include "reference/ops/floating.hpp"

#include "harness/device/device.hpp"
#include "harness/device/sass/meanings.hpp"
#include "reference/ops/convert.hpp"
#include "reference/ops/float_bits.hpp"
#include "reference/ops/mufu.hpp"

namespace intrincheck::sass {
namespace {

using Result = Operands::Result;

enum class Arithmetic : std::uint8_t { add, multiply, fused };

constexpr int arity_of(Arithmetic kind) { return kind == Arithmetic::fused ? 3 : 2; }

Term computed(Arithmetic kind, const FloatMode& mode, const Terms& in) {
  if (kind == Arithmetic::fused) return float_fma(mode, in[0], in[1], in[2]).value;
  return (kind == Arithmetic::add ? float_add : float_multiply)(mode, in[0], in[1]).value;
}

FloatMode mode_of(Operands& x, Format format) {
  return {format, rounding_of(x), x.has("FTZ"),
          x.pick<Clamp>({{"SAT", Clamp::unit}, {"RELU", Clamp::relu}}, Clamp::none)};
}

Format half_of(Operands& x) { return x.has("BF16_V2") || x.has("BF16") ? bf16 : f16; }

Term pair_of(const Term& low, const Term& high, int width) {
  return field(low, 0, width) | (field(high, 0, width) << width);
}

template <Arithmetic Kind, const Format& Of>
void scalar_arithmetic(Operands& x) {
  const Result result = x.result();
  Terms in;
  for (int k = 0; k < arity_of(Kind); ++k) in.push_back(x.number(Of));
  x.set(result, computed(Kind, mode_of(x, Of), in), Of.width / 32);
}

/// FMUL may scale by a power of two, with no rounding of its own.
void scaled_multiply(Operands& x) {
  const int scale = x.pick<int>({{"D8", -3}, {"D4", -2}, {"D2", -1}, {"M2", 1}, {"M4", 2}, {"M8", 3}}, 0);
  if (scale == 0) {
    scalar_arithmetic<Arithmetic::multiply, f32>(x);
    return;
  }
  const FloatMode mode = mode_of(x, f32);
  const Result result = x.result();
  const auto wide = [&] { return convert({.from = f32, .to = f64, .ftz = mode.ftz}, x.number(f32)).value; };
  const Terms in{wide(), wide()};
  const Term exact = float_multiply({f64}, float_multiply({f64}, in[0], in[1]).value,
                                    static_cast<Bits>(f64.bias() + scale) << 52U)
                         .value;
  const Term rounded = convert({f64, f32, mode.rounding, false, mode.ftz, mode.clamp}, exact).value;
  x.set(result, select(is_nan(f32, rounded), f32.canonical_nan(), rounded));
}

/// Two f32 in a pair of registers, or one for both lanes.
Terms f32_lanes(Operands& x) {
  const std::size_t position = x.take();
  const bool is_pair = x.marked(position, "F32x2");
  const Term bits = x.bits_at(position, is_pair ? 2 : 1, Binding::Literal::field);
  Terms lanes{field(bits, 0, 32), field(bits, is_pair ? 32 : 0, 32)};
  if (x.marked(position, "LO_HI")) std::swap(lanes[0], lanes[1]);
  x.marked(position, is_pair ? "HI_LO" : "F32");
  for (Term& lane : lanes) lane = x.with_float_sign_of(position, f32, lane);
  if (x.marked(position, "NP")) lanes[1] = negated(f32, lanes[1]);
  return lanes;
}

template <Arithmetic Kind>
void pair_arithmetic(Operands& x) {
  const FloatMode mode = mode_of(x, f32);
  const Result result = x.result();
  std::array<Terms, 2> in;
  for (int k = 0; k < arity_of(Kind); ++k) {
    for (std::size_t lane = 0; const Term& value : f32_lanes(x)) in.at(lane++).push_back(value);
  }
  x.set(result, pair_of(computed(Kind, mode, in[0]), computed(Kind, mode, in[1]), 32), 2);
}

/// FHADD and FHFMA: all operands but the last are halves.
template <Arithmetic Kind>
void mixed_arithmetic(Operands& x) {
  const Format half = half_of(x);
  const Result result = x.result();
  Terms in;
  for (int k = 1; k < arity_of(Kind); ++k) in.push_back(convert({half, f32}, x.part(half)).value);
  in.push_back(x.number(f32));
  x.set(result, computed(Kind, mode_of(x, f32), in));
}

template <Arithmetic Kind>
void half_arithmetic(Operands& x) {
  x.ignore({"MMA"});
  const FloatMode mode = mode_of(x, half_of(x));
  // nvdisasm shows these, and an H100 refuses them.
  if (mode.format == bf16 && (mode.ftz || mode.clamp == Clamp::unit))
    throw KernelFault(x.syntax().form +
                      " is an illegal instruction (CUDA_ERROR_ILLEGAL_INSTRUCTION on a GPU)");
  const bool zeroes_out_of_bounds = Kind == Arithmetic::fused && x.has("OOB");
  const Result result = x.result();
  std::array<Terms, 2> in;
  for (int k = 0; k < arity_of(Kind); ++k) {
    for (std::size_t lane = 0; const Term& value : x.halves(mode.format)) in.at(lane++).push_back(value);
  }
  if (Kind == Arithmetic::add && x.has("F32")) {
    for (Term& value : in[0])
      value = convert({mode.format, f32}, mode.ftz ? flushed(mode.format, value) : value).value;
    x.set(result, computed(Kind, {.format = f32, .clamp = mode.clamp}, in[0]));
    return;
  }
  const auto lane = [&](const Terms& v) {
    return zeroes_out_of_bounds ? float_fma_oob(mode, v[0], v[1], v[2]).value : computed(Kind, mode, v);
  };
  x.set(result, pair_of(lane(in[0]), lane(in[1]), 16));
}

/// Takes the predicate, which is true for a minimum.
std::function<Term(const Terms&)> extremum_of(Operands& x, Format format) {
  const Extremum least{.format = format, .ftz = x.has("FTZ"), .keeps_nan = x.has("NAN")};
  Extremum greatest = least;
  greatest.is_max = true;
  return [=, is_min = x.truth()](const Terms& in) {
    return select(is_min, float_extremum(least, in).value, float_extremum(greatest, in).value);
  };
}

/// .XORSIGN takes the signs that the operands had before their absolute values.
Term with_both_signs(Format format, const Term& best, const Term& signs) {
  return select(is_nan(format, best), best, with_sign(format, best, signs));
}

void float_extremum(Operands& x) {
  const Result result = x.result();
  Terms in;
  while (x.left() > 1) in.push_back(x.number(f32));
  if (in.size() != (x.opcode().ends_with('3') ? 3 : 2)) Fields::refuse();
  const Term best = extremum_of(x, f32)(in);
  x.set(result,
        x.has("XORSIGN")
            ? with_both_signs(f32, best, sign_of(f32, x.plain_lanes(1, f32)[0] ^ x.plain_lanes(2, f32)[0]))
            : best);
}

void half_extremum(Operands& x) {
  const Format format = half_of(x);
  const Result result = x.result();
  std::array<Terms, 2> in;
  for (int k = 0; k < (x.opcode() == "VHMNMX" ? 3 : 2); ++k) {
    for (std::size_t lane = 0; const Term& value : x.halves(format)) in.at(lane++).push_back(value);
  }
  const auto best_of = extremum_of(x, format);
  Terms best{best_of(in[0]), best_of(in[1])};
  const bool xors_signs = x.has("XORSIGN");
  for (std::size_t lane = 0; xors_signs && lane < 2; ++lane)
    best[lane] = with_both_signs(
        format, best[lane], sign_of(format, x.plain_lanes(1, format)[lane] ^ x.plain_lanes(2, format)[lane]));
  x.set(result, pair_of(best[0], best[1], 16));
}

void float_select(Operands& x) {
  const Result result = x.result();
  const Terms in{x.number(f32), x.number(f32)};
  const Term chosen = select(x.truth(), in[0], in[1]);
  x.set(result, x.has("FTZ") ? flushed(f32, chosen) : chosen);
}

Term compared(Operands& x, Format format) {
  const Terms in{x.number(format), x.number(format)};
  return float_compare(format, relation_of(x), in[0], in[1], x.has("FTZ"));
}

template <const Format& Of>
void float_compare(Operands& x) {
  const std::array results{x.result(), x.result()};
  const Term holds = compared(x, Of);
  const Combination combination(x);
  x.set(results[0], combination.with(holds));
  x.set(results[1], combination.with(!holds));
}

/// DSETP.MIN and .MAX tell whether the first operand wins, and whether both are NaNs.
void compare_doubles(Operands& x) {
  const bool is_max = x.has("MAX");
  if (!is_max && !x.has("MIN")) {
    float_compare<f64>(x);
    return;
  }
  const std::array results{x.result(), x.result()};
  const Terms in{x.number(f64), x.number(f64)};
  const Combination combination(x);
  const Term wins = float_extremum({.format = f64, .is_max = is_max}, in).value != in[1];
  x.set(results[0], combination.with(wins & !is_nan(f64, in[0])));
  x.set(results[1], combination.with(is_nan(f64, in[0]) & is_nan(f64, in[1])));
}

void compare_to_number(Operands& x) {
  const Result result = x.result();
  const Term holds = compared(x, f32);
  x.set(result, select(Combination(x).with(holds), x.has("BF") ? f32.one() : low_mask(32), 0));
}

Terms compared_halves(Operands& x, Format format) {
  const std::array in{x.halves(format), x.halves(format)};
  const Relation relation = relation_of(x);
  const bool ftz = x.has("FTZ");
  const Combination combination(x);
  const auto lane = [&](std::size_t k) {
    return combination.with(float_compare(format, relation, in[0][k], in[1][k], ftz));
  };
  return {lane(0), lane(1)};
}

void compare_halves(Operands& x) {
  const std::array results{x.result(), x.result()};
  const Terms holds = compared_halves(x, half_of(x));
  x.set(results[0], holds[0]);
  x.set(results[1], holds[1]);
}

void compare_halves_to_number(Operands& x) {
  const Format format = half_of(x);
  const Result result = x.result();
  const Terms holds = compared_halves(x, format);
  const Bits truth = x.has("BF") ? format.one() : low_mask(16);
  x.set(result, pair_of(holds[0] * truth, holds[1] * truth, 16));
}

/// Whether a division needs its slow path. Only the exponents count.
void check_division(Operands& x) {
  const Result result = x.result();
  const Terms in{field(x.number(f32), 23, 8), field(x.number(f32), 23, 8)};
  const auto is_outside = [](const Term& value, int low, int high) { return (value < low) | (value > high); };
  x.set(result,
        is_outside(in[0], 25, 254) | is_outside(in[1], 2, 251) | is_outside(in[0] - in[1], -124, 126));
}

void special_function(Operands& x) {
  const auto function = x.pick<Term (*)(const Term&)>({{"RCP", mufu::rcp},
                                                       {"RSQ", mufu::rsqrt},
                                                       {"SQRT", mufu::sqrt},
                                                       {"SIN", mufu::sin},
                                                       {"COS", mufu::cos},
                                                       {"LG2", mufu::lg2},
                                                       {"EX2", mufu::ex2},
                                                       {"TANH", mufu::tanh},
                                                       {"RCP64H", mufu::rcp_upper},
                                                       {"RSQ64H", mufu::rsqrt_upper}});
  const bool has_half_form = function == mufu::ex2 || function == mufu::tanh;
  const Type type = has_half_form ? x.pick<Type>({{"F16", scalar(f16)},
                                                  {"BF16", scalar(bf16)},
                                                  {"F16x2", packed(f16, 2)},
                                                  {"BF16x2", packed(bf16, 2)}},
                                                 scalar(f32))
                                  : scalar(f32);
  const Result result = x.result();
  const auto of = [&](const Term& a) {
    return type.format == f32 ? function(a) : mufu::of_half(function, type.format, a);
  };
  const Terms in = type.lanes == 2 ? x.halves(type.format) : Terms{x.part(type.format)};
  x.set(result, type.lanes == 2 ? pair_of(of(in[0]), of(in[1]), 16) : of(in[0]));
}

}  // namespace

Rounding rounding_of(Operands& x) {
  using enum Rounding;
  return x.pick<Rounding>({{"RN", nearest_even},
                           {"RZ", toward_zero},
                           {"RM", down},
                           {"RP", up},
                           {"TRUNC", toward_zero},
                           {"FLOOR", down},
                           {"CEIL", up}},
                          nearest_even);
}

Meanings float_meanings() {
  using enum Arithmetic;
  return {{"DADD", scalar_arithmetic<add, f64>},
          {"DFMA", scalar_arithmetic<fused, f64>},
          {"DMUL", scalar_arithmetic<multiply, f64>},
          {"DSETP", compare_doubles},
          {"FADD", scalar_arithmetic<add, f32>},
          {"FADD2", pair_arithmetic<add>},
          {"FCHK", check_division},
          {"FFMA", scalar_arithmetic<fused, f32>},
          {"FFMA2", pair_arithmetic<fused>},
          {"FHADD", mixed_arithmetic<add>},
          {"FHFMA", mixed_arithmetic<fused>},
          {"FMNMX", float_extremum},
          {"FMNMX3", float_extremum},
          {"FMUL", scaled_multiply},
          {"FMUL2", pair_arithmetic<multiply>},
          {"FSEL", float_select},
          {"FSET", compare_to_number},
          {"FSETP", float_compare<f32>},
          {"HADD2", half_arithmetic<add>},
          {"HFMA2", half_arithmetic<fused>},
          {"HMNMX2", half_extremum},
          {"HMUL2", half_arithmetic<multiply>},
          {"HSET2", compare_halves_to_number},
          {"HSETP2", compare_halves},
          {"MUFU", special_function},
          {"VHMNMX", half_extremum}};
}

}  // namespace intrincheck::sass
