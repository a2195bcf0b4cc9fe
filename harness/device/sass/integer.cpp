// The meanings of SASS's integer, bit and predicate instructions.
#include "reference/ops/integer.hpp"

#include "harness/device/sass/meanings.hpp"
#include "reference/ops/bits.hpp"
#include "reference/outcome.hpp"

namespace intrincheck::sass {
namespace {

using Result = Operands::Result;

constexpr Format u64 = unsigned_format(64);
constexpr Format s64 = signed_format(64);

int words_of(Operands& x) { return x.has("64") ? 2 : 1; }

Format format_of(Operands& x) {
  return x.pick<Format>({{"U32", u32}, {"S32", s32}, {"U64", u64}, {"S64", s64}}, s32);
}

/// The lanes that the V instructions work on.
Type lanes_of(Operands& x, Format otherwise) {
  const auto of = [](Format format) { return packed(format, 32 / format.width); };
  return x.pick<Type>({{"U32", of(u32)},
                       {"32", of(u32)},
                       {"S32", of(s32)},
                       {"16x2", of(unsigned_format(16))},
                       {"U16x2", of(unsigned_format(16))},
                       {"S16x2", of(signed_format(16))},
                       {"U8x4", of(unsigned_format(8))},
                       {"S8x4", of(signed_format(8))}},
                      of(otherwise));
}

/// Each lane's value, negated if the operand is.
Terms lanes(Operands& x, Type type) {
  const std::size_t position = x.take();
  const Term bits = x.bits_at(position);
  const bool is_negated = x.marked(position, "-");
  Terms values;
  for (int lane = 0; lane < type.lanes; ++lane)
    values.push_back(is_negated ? -lane_of(bits, type, lane) : lane_of(bits, type, lane));
  return values;
}

template <class Each>
Term joined(Type type, const Each& each) {
  Outcomes values;
  for (int lane = 0; lane < type.lanes; ++lane) values.emplace_back(each(lane));
  return join(values, type.stride()).value;
}

Term carries_in(Operands& x, int count) {
  Term sum = 0;
  const bool is_extended = x.has("X");
  for (int k = 0; is_extended && k < count; ++k) sum = sum + x.truth();
  return sum;
}

void add(Operands& x, int addends) {
  const int words = words_of(x);
  const Result sum = x.result();
  const std::array carries{x.predicate_result(), x.predicate_result()};
  Term total = 0;
  for (int k = 0; k < addends; ++k) total = total + x.addend(words);
  total = total + carries_in(x, addends - 1);
  x.set(sum, total, words);
  x.set(carries[0], total >> (32 * words) >= 1);
  x.set(carries[1], total >> (32 * words) >= 2);
}

void multiply_add(Operands& x) {
  x.ignore({"MOV", "SHL", "IADD"});
  const bool is_wide = x.has("WIDE");
  const bool is_high = x.has("HI");
  const int words = is_wide || is_high ? 2 : 1;
  const Format format = format_of(x);
  const Result result = x.result();
  const Result carry = x.predicate_result();
  const Term a = x.integer(format);
  const Term product = field(a * x.integer(format), 0, 32 * words);
  const Term c = x.addend(words);
  const Term total = product + c + carries_in(x, 1);
  x.set(result, is_high ? field(total, 0, 64) >> 32 : total, is_wide ? 2 : 1);
  x.set(carry, field(total, 32 * words, 1));
}

void shift_add(Operands& x) {
  const bool is_high = x.has("HI");
  const bool extends_sign = x.has("SX32");
  const Result result = x.result();
  const Result carry = x.predicate_result();
  const std::size_t first = x.take();
  const Term low = x.bits_at(first);
  const Term b = x.addend();
  const Term value = extends_sign ? wrap(low, s32) : (is_high ? (x.bits() << 32) | low : low);
  const Term shifted = field(value << field(x.bits(), 0, 5), is_high ? 32 : 0, 32);
  const Term total = x.with_sign_of(first, shifted) + b + carries_in(x, 1);
  x.set(result, total);
  x.set(carry, total > low_mask(32));
}

void funnel(Operands& x) {
  const bool left = x.pick<bool>({{"L", true}, {"R", false}});
  const bool wraps = x.has("W");
  const Format format = format_of(x);
  const Result result = x.result();
  const Term low = x.bits();
  const Term amount = x.bits();
  const Term value = wrap((x.bits() << 32) | low, format.is_signed() ? s64 : u64);
  const Term count = wraps ? amount & (format.width - 1) : min(amount, format.width);
  x.set(result, field(left ? value << count : value >> count, x.has("HI") ? 32 : 0, 32));
}

void logic(Operands& x) {
  x.ignore({"LUT"});
  const Result is_set = x.predicate_result();
  const Result result = x.result();
  const Terms in{x.bits(), x.bits(), x.bits(), x.bits()};
  const Term value = field(look_up_bits(in[0], in[1], in[2], field(in[3], 0, 8)), 0, 32);
  const Term other = x.truth();
  x.set(result, value);
  x.set(is_set, x.has("PAND") ? (value != 0) & other : (value != 0) | other);
}

void predicate_logic(Operands& x) {
  x.ignore({"LUT"});
  const std::array results{x.result(), x.result()};
  const auto condition = [&] {
    if (x.has_predicate()) return x.truth();
    const std::size_t position = x.take();
    if (!x.marked(position, "SIGN")) Fields::refuse();
    return x.bits_at(position) >> 31;
  };
  const Terms in{condition(), condition(), condition()};
  for (const Result result : results)
    x.set(result, field(x.bits(), 0, 8) >> ((4 * in[0]) + (2 * in[1]) + in[2]));
}

void compare(Operands& x) {
  const Relation relation = relation_of(x);
  const Format format = format_of(x);
  const std::array results{x.result(), x.result()};
  const Terms in{wrap(x.bits(format.width / 32), format), wrap(x.bits(format.width / 32), format)};
  const Combination combination(x);
  Term holds = integer_compare(relation, in[0], in[1]);
  // The last predicate is the same comparison of the lower words. For sm_75, PT is not printed there.
  if (x.has("EX")) holds = select(in[0] == in[1], x.left() > 0 ? x.truth() : 1, holds);
  x.set(results[0], combination.with(holds));
  x.set(results[1], combination.with(!holds));
}

Term extremum(const Term& is_min, const Term& a, const Term& b) {
  return select(is_min, min(a, b), max(a, b));
}

/// Takes a predicate that has no known meaning unless it is PT or !PT.
void require_fixed(Operands& x, bool value) {
  if (!x.truth().is(value ? 1 : 0)) Fields::refuse();
}

void scalar_extremum(Operands& x) {
  const Format format = format_of(x);
  const bool has_flags = x.has_predicate();
  while (x.has_predicate()) require_fixed(x, true);
  const Result result = x.result();
  const Terms in{wrap(x.bits(format.width / 32), format), wrap(x.bits(format.width / 32), format)};
  x.set(result, extremum(x.truth(), in[0], in[1]), format.width / 32);
  if (has_flags) require_fixed(x, false);
}

/// VIMNMX of two or three values, or of a sum and a value.
void lane_extremum(Operands& x, int count, bool adds) {
  const Type type = lanes_of(x, s32);
  const Result result = x.result();
  const std::array flags{x.predicate_result(), x.predicate_result()};
  std::vector<Terms> in;
  for (int k = 0; k < count; ++k) {
    for (Term& lane : in.emplace_back(lanes(x, type))) lane = wrap(lane, type.format);
  }
  const Term is_min = x.truth();
  const bool relu = x.has("RELU");
  x.set(result, joined(type, [&](int lane) {
          Term best = adds ? wrap(in[0][lane] + in[1][lane], type.format)
                           : extremum(is_min, in[0][lane], in[1][lane]);
          if (count == 3) best = extremum(is_min, best, in[2][lane]);
          return relu ? max(best, 0) : best;
        }));
  for (int lane = 0; lane < 2; ++lane) {
    const bool is_used = flags.at(lane).operand && !x.operand(*flags.at(lane).operand).is_fixed();
    if (is_used && (count != 2 || type.lanes != 2 || relu)) Fields::refuse();
    if (is_used) x.set(flags.at(lane), extremum(is_min, in[0][lane], in[1][lane]) == in[0][lane]);
  }
}

void lane_add(Operands& x) {
  const Type type = lanes_of(x, u32);
  const Result result = x.result();
  const std::array in{lanes(x, type), lanes(x, type)};
  const bool saturates = x.has("ISAT");
  x.set(result, joined(type, [&](int lane) {
          return saturates ? clamp(in[0][lane] + in[1][lane], type.format) : in[0][lane] + in[1][lane];
        }));
}

void absolute_differences(Operands& x) {
  const Type type = packed(x.has("U8") ? unsigned_format(8) : signed_format(8), 4);
  const Result result = x.result();
  const std::array in{lanes(x, type), lanes(x, type)};
  const auto distance = [&](int lane) { return abs(in[0][lane] - in[1][lane]); };
  const Term c = x.bits();
  x.set(result,
        x.has("ACC") ? c + distance(0) + distance(1) + distance(2) + distance(3) : joined(type, distance));
}

void dot(Operands& x) {
  const bool is_high = x.has("HI");
  x.ignore({"4A", "2A", "LO"});
  const auto type = [&] {
    const auto format = x.pick<Format>({{"U8", unsigned_format(8)},
                                        {"S8", signed_format(8)},
                                        {"U16", unsigned_format(16)},
                                        {"S16", signed_format(16)}});
    return packed(format, 32 / format.width);
  };
  const std::array types{type(), type()};
  const Result result = x.result();
  const Terms in{x.bits(), x.bits(), x.addend()};
  x.set(result, dot_product(types[0], in[0], types[1], in[1], is_high ? 2 : 0, in[2]));
}

void permute(Operands& x) {
  using enum PermuteMode;
  using Mode = std::optional<PermuteMode>;
  const auto mode = x.pick<Mode>(
      {{"F4E", f4e}, {"B4E", b4e}, {"RC8", rc8}, {"ECL", ecl}, {"ECR", ecr}, {"RC16", rc16}}, Mode());
  const Result result = x.result();
  const Terms in{x.bits(), x.bits(), x.bits()};
  x.set(result, permute_bytes(in[0], in[2], mode ? mode_selectors(*mode, in[1]) : in[1]));
}

void pack_predicates(Operands& x) {
  const int position = x.pick<int>({{"B1", 8}, {"B2", 16}, {"B3", 24}}, 0);
  const Result result = x.result();
  const Terms in{x.bits(), x.bits(), x.bits()};
  const Term mask = field(in[2], 0, 8) << position;
  x.set(result, (in[1] & ~mask) | ((in[0] << position) & mask));
}

void unpack_predicates(Operands& x) {
  const Result result = x.result();
  const Term kept = x.bits_at(0);
  const Term byte = x.part(unsigned_format(8));
  const Term mask = x.left() > 0 ? x.bits() : 0xff;
  x.set(result, (kept & ~mask) | (byte & mask));
}

void move(Operands& x) {
  const int words = words_of(x);
  const Result result = x.result();
  x.set(result, x.bits(words), words);
}

void choose(Operands& x) {
  const int words = words_of(x);
  const Result result = x.result();
  const Terms in{x.bits(words), x.bits(words)};
  x.set(result, select(x.truth(), in[0], in[1]), words);
}

Excess excess_of(Operands& x) { return x.has("W") ? Excess::wrap : Excess::clamp; }

/// For an instruction with one result of 32 bits, and operands that are each read once in their order.
template <Term (*Function)(Operands&)>
void simple(Operands& x) {
  const Result result = x.result();
  x.set(result, Function(x));
}

Term extend(Operands& x) {
  const Terms in{x.bits(), x.bits()};
  return extend_low_bits(in[0], !x.has("U32"), in[1], excess_of(x));
}

Term mask(Operands& x) {
  const Terms in{x.bits(), x.bits()};
  return field_mask(in[0], in[1], excess_of(x));
}

Term distance(Operands& x) {
  const Format format = format_of(x);
  const Terms in{wrap(x.bits(), format), wrap(x.bits(), format), x.bits()};
  return abs(in[0] - in[1]) + in[2];
}

Term compared_to_mask(Operands& x) {
  if (!x.has("BM")) Fields::refuse();
  const Relation relation = relation_of(x);
  const auto format = x.pick<Format>({{"U32", u32}, {"S32", s32}});
  const Terms in{wrap(x.bits(), format), wrap(x.bits(), format)};
  return integer_compare(relation, in[0], in[1]) * low_mask(32);
}

Term top_bit(Operands& x) { return find_top_bit(wrap(x.addend(), format_of(x)), 32, x.has("SH")); }
Term ones(Operands& x) { return count_ones(field(x.addend(), 0, 32), 32); }
Term reversed(Operands& x) { return reverse(x.bits(), 32, 1); }
Term absolute(Operands& x) { return abs(wrap(x.bits(), s32)); }

}  // namespace

Relation relation_of(Operands& x) {
  using enum Relation;
  return x.pick<Relation>({{"F", never},
                           {"LT", less},
                           {"EQ", equal},
                           {"LE", less | equal},
                           {"GT", greater},
                           {"NE", less | greater},
                           {"GE", greater | equal},
                           {"NUM", less | equal | greater},
                           {"NAN", unordered},
                           {"LTU", less | unordered},
                           {"EQU", equal | unordered},
                           {"LEU", less | equal | unordered},
                           {"GTU", greater | unordered},
                           {"NEU", less | greater | unordered},
                           {"GEU", greater | equal | unordered},
                           {"T", less | equal | greater | unordered}});
}

Combination::Combination(Operands& x)
    : function_(x.pick<decltype(function_)>(
          {{"AND", &intrincheck::operator&}, {"OR", &intrincheck::operator|}, {"XOR", &intrincheck::operator^}})),
      other_(x.truth()) {}

Term Combination::with(const Term& condition) const { return function_(condition, other_); }

Meanings integer_meanings() {
  return {{"BMSK", simple<mask>},
          {"BREV", simple<reversed>},
          {"FLO", simple<top_bit>},
          {"IABS", simple<absolute>},
          {"IADD", [](Operands& x) { add(x, 2); }},
          {"IADD3", [](Operands& x) { add(x, 3); }},
          {"IDP", dot},
          {"IMAD", multiply_add},
          {"IMNMX", scalar_extremum},
          {"ISETP", compare},
          {"LEA", shift_add},
          {"LOP3", logic},
          {"MOV", move},
          {"P2R", pack_predicates},
          {"P2UR", pack_predicates},
          {"PLOP3", predicate_logic},
          {"POPC", simple<ones>},
          {"PRMT", permute},
          {"R2P", unpack_predicates},
          {"R2UP", unpack_predicates},
          {"SEL", choose},
          {"SGXT", simple<extend>},
          {"SHF", funnel},
          {"VABSDIFF", simple<distance>},
          {"VABSDIFF4", absolute_differences},
          {"VIADD", lane_add},
          {"VIADDMNMX", [](Operands& x) { lane_extremum(x, 3, true); }},
          {"VIMNMX", [](Operands& x) { lane_extremum(x, 2, false); }},
          {"VIMNMX3", [](Operands& x) { lane_extremum(x, 3, false); }},
          {"VISET", simple<compared_to_mask>}};
}

}  // namespace intrincheck::sass
