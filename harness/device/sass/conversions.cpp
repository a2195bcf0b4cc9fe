// The meanings of SASS's conversions.
#include "harness/device/sass/meanings.hpp"
#include "reference/ops/convert.hpp"
#include "reference/ops/float_bits.hpp"

namespace intrincheck::sass {
namespace {

using Result = Operands::Result;

/// ue8m0, as `convert_lane` takes it.
constexpr Format scale{Kind::untyped, 8};

Format float_format(Operands& x, std::optional<Format> otherwise = std::nullopt) {
  return x.pick<Format>({{"F16", f16},
                         {"BF16", bf16},
                         {"F32", f32},
                         {"F64", f64},
                         {"TF32", tf32},
                         {"E4M3", e4m3},
                         {"E5M2", e5m2},
                         {"E2M3", e2m3},
                         {"E3M2", e3m2},
                         {"E2M1", e2m1},
                         {"E8", scale}},
                        otherwise);
}

Format integer_format(Operands& x, std::optional<Format> otherwise = s32) {
  const auto u = unsigned_format;
  const auto s = signed_format;
  return x.pick<Format>({{"U2", u(2)},
                         {"S2", s(2)},
                         {"U4", u(4)},
                         {"S4", s(4)},
                         {"U8", u(8)},
                         {"S8", s(8)},
                         {"U16", u(16)},
                         {"S16", s(16)},
                         {"U32", u32},
                         {"S32", s32},
                         {"U64", u(64)},
                         {"S64", s(64)}},
                        otherwise);
}

int registers_of(Format format) { return format.width > 32 ? 2 : 1; }

void apply(Operands& x, Conversion conversion) {
  conversion.rounding = rounding_of(x);
  conversion.ftz = x.has("FTZ");
  if (conversion.to == f64) x.use_double_precision_unit();
  const Result result = x.result();
  x.set(result, convert(conversion, x.part(conversion.from)).value, registers_of(conversion.to));
}

void float_to_float(Operands& x) {
  const Format to = float_format(x);
  apply(x, {float_format(x), to});
}

void to_integral(Operands& x) {
  const Format format = float_format(x, f32);
  apply(x, {.from = format, .to = format, .to_integral = true});
}

void integer_to_float(Operands& x) {
  const Format to = float_format(x, f32);
  apply(x, {integer_format(x), to});
}

/// A NaN gives only the top bit, or with .NTZ zero.
std::function<Term()> integer_of_float(Operands& x, Format to) {
  const Conversion conversion{float_format(x, f32), to, rounding_of(x), false, x.has("FTZ")};
  return [&x, conversion, for_nan = x.has("NTZ") ? 0 : to.sign_bit()] {
    const Term a = x.part(conversion.from);
    return wrap(select(is_nan(conversion.from, a), for_nan, convert(conversion, a).value), conversion.to);
  };
}

void float_to_integer(Operands& x) {
  const Format to = integer_format(x);
  const Result result = x.result();
  x.set(result, integer_of_float(x, to)(), registers_of(to));
}

/// b in the low bits, then a, and then the low bits of c.
Term merged(const Term& a, const Term& b, const Term& c, int width) {
  return field(b, 0, width) | (field(a, 0, width) << width) | (c << (2 * width));
}

void pack_floats_as_integers(Operands& x) {
  const Format to = integer_format(x, std::nullopt);
  const Result result = x.result();
  const auto next = integer_of_float(x, to);
  const Terms in{next(), next(), x.part(unsigned_format(16))};
  const Term floor = x.has("RELU") ? 0 : lowest(to);
  x.set(result, merged(max(in[0], floor), max(in[1], floor), in[2], to.width));
}

/// I2I and I2IP.
Format saturated_format(Operands& x) {
  const Format to = integer_format(x, std::nullopt);
  if (integer_format(x) != s32 || !x.has("SAT")) Fields::refuse();
  return to;
}

void saturate(Operands& x) {
  const Format to = saturated_format(x);
  const Result result = x.result();
  x.set(result, clamp(x.part(s32), to));
}

void pack_integers(Operands& x) {
  const Format to = saturated_format(x);
  const Result result = x.result();
  const Terms in{x.part(s32), x.part(s32), to.width == 8 ? x.part(unsigned_format(16)) : x.bits()};
  // The suffix says how many bits of c there is room for.
  x.marked(3, std::to_string(32 - (2 * to.width)));
  x.set(result, merged(clamp(in[0], to), clamp(in[1], to), in[2], to.width));
}

void pack_floats(Operands& x) {
  const Format to = float_format(x, f16);
  const Conversion conversion{.from = float_format(x, f32),
                              .to = to,
                              .rounding = rounding_of(x),
                              .clamp = x.has("RELU") ? Clamp::relu : Clamp::none,
                              .keeps_finite = x.has("SATFINITE")};
  const auto converted = [&](const Term& a) { return convert_lane(conversion, a).value; };
  const int stride = packed(to, 2).stride();
  const Result result = x.result();
  if (x.has("PACK_B")) {
    if (to != tf32) Fields::refuse();
    x.set(result, converted(x.number(f32)) << (f32.width - tf32.width));
    return;
  }
  if (x.has("MERGE_C")) {
    if (stride != 16) Fields::refuse();
    const Term low = field(converted(x.number(f32)), 0, stride);
    x.set(result, low | (x.part(unsigned_format(16)) << 16));
    return;
  }
  const bool unpacks_and_merges = x.has("UNPACK_B_MERGE_C");
  if (unpacks_and_merges || x.has("UNPACK_B")) {
    const Type source = packed(conversion.from, 2);
    const Term b = source.width == 32 ? x.bits_at(x.take(), 1, Binding::Literal::field)
                                      : x.part(unsigned_format(source.width));
    const Term c = unpacks_and_merges ? x.part(unsigned_format(16)) : 0;
    x.set(result, merged(converted(lane_of(b, source, 1)), converted(lane_of(b, source, 0)), c, stride));
    return;
  }
  const bool merges = x.pick<bool>({{"PACK_AB_MERGE_C", true}, {"PACK_AB", false}});
  const Terms in{x.number(f32), x.number(f32)};
  if (!x.has("RS")) {
    x.set(result,
          merged(converted(in[0]), converted(in[1]), merges ? x.part(unsigned_format(16)) : 0, stride));
    return;
  }
  // Where the ISA does not place the random bits, the lower neighbour stands in for the unit's choice.
  const Term c = x.bits_at(x.take(), 1, Binding::Literal::field);
  const auto drawn = [&](const Term& a, int position) {
    const int count = f32.fraction_bits - to.fraction_bits;
    return (merges ? convert_stochastic(conversion, a)
                   : convert_stochastic(conversion, a, field(c, position, count)))
        .value;
  };
  x.set(result, merged(drawn(in[0], 16), drawn(in[1], 0), merges ? c : 0, stride));
}

}  // namespace

Meanings conversion_meanings() {
  return {{"F2F", float_to_float},           {"F2FP", pack_floats}, {"F2I", float_to_integer},
          {"F2IP", pack_floats_as_integers}, {"FRND", to_integral}, {"I2F", integer_to_float},
          {"I2FP", integer_to_float},        {"I2I", saturate},     {"I2IP", pack_integers}};
}

}  // namespace intrincheck::sass
