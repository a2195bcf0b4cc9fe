// Interval analysis of terms. It picks the machine word for a formula, so that no meaning has to.
#include <algorithm>
#include <stdexcept>

#include "reference/term_node.hpp"

namespace intrincheck {
namespace {

constexpr int max_left_shift = 4096;

int length(const BigInt& value) {
  if (value < 0) return length(-value - 1);
  return value == 0 ? 0 : static_cast<int>(msb(value)) + 1;
}

int signed_bits(const Range& range) { return std::max(length(range.low), length(range.high)) + 1; }
BigInt power_of_two(int exponent) {
  BigInt power;
  bit_set(power, static_cast<unsigned>(exponent));
  return power;
}
bool is_point(const Range& range) { return range.low == range.high; }

Range hull(const Range& a, const Range& b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

/// The range of a function that is monotonic in each argument.
template <class Function>
Range corners(const Range& a, const Range& b, Function function) {
  const auto [low, high] = std::minmax(
      {function(a.low, b.low), function(a.low, b.high), function(a.high, b.low), function(a.high, b.high)});
  return {low, high};
}

Range bitwise(Opcode opcode, const Range& a, const Range& b) {
  if (is_point(a) && is_point(b)) {
    BigInt value = a.low ^ b.low;
    if (opcode != Opcode::bit_xor) value = opcode == Opcode::bit_and ? a.low & b.low : a.low | b.low;
    return {value, value};
  }
  if (opcode == Opcode::bit_and && (a.low >= 0 || b.low >= 0)) {
    if (a.low >= 0 && b.low >= 0) return {0, std::min(a.high, b.high)};
    return {0, a.low >= 0 ? a.high : b.high};
  }
  const BigInt bound = power_of_two(signed_bits(hull(a, b)) - 1);
  return {a.low >= 0 && b.low >= 0 ? BigInt(0) : -bound, bound - 1};
}

Analysis extracted(const Mode& mode, const Range& a) {
  const Range all = range_of(mode.to);
  const int word_bits = mode.position + mode.to.width;
  const BigInt low = a.low >> mode.position;
  const BigInt high = a.high >> mode.position;
  const BigInt wrapped = ((low - all.low) & (all.high - all.low)) + all.low;
  if (wrapped + (high - low) <= all.high) return {{wrapped, wrapped + (high - low)}, word_bits};
  return {all, word_bits};
}

Range condition(bool always, bool never) { return {always ? 1 : 0, never ? 0 : 1}; }

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

Analysis shifted(Opcode opcode, const Range& a, const Range& count) {
  require(count.low >= 0, "a shift count may be negative");
  if (opcode == Opcode::shift_left) {
    require(count.high <= max_left_shift, "a left shift has no bound");
    return {corners(a, count, [](const BigInt& x, const BigInt& n) { return x << static_cast<int>(n); }),
            signed_bits(count)};
  }
  const BigInt enough = signed_bits(a);
  return {
      corners(a, count,
              [&](const BigInt& x, const BigInt& n) { return x >> static_cast<int>(std::min(n, enough)); }),
      signed_bits(hull(a, count))};
}

/// The widest intermediate of each routine in reference/steps/, with a sign bit and room to round.
int float_word_bits(Opcode opcode, const Mode& mode, const Range& first) {
  const int precision = mode.from.precision();
  switch (opcode) {
    case Opcode::float_add:
    case Opcode::float_divide:
    case Opcode::float_sqrt: return precision + 7;
    case Opcode::float_multiply:
    case Opcode::float_fma: return (2 * precision) + 7;
    case Opcode::float_rsqrt: return (2 * precision) + 10;
    case Opcode::integer_to_float: return signed_bits(first) + 3;
    default: return precision + 4;
  }
}

}  // namespace

int pattern_bits(const Range& range) { return signed_bits(range) - (range.low >= 0 ? 1 : 0); }

Range range_of(Format field) {
  if (field.is_signed()) return {-power_of_two(field.width - 1), power_of_two(field.width - 1) - 1};
  return {0, power_of_two(field.width) - 1};
}

Analysis analyse(Opcode opcode, const Mode& mode, const std::vector<const Range*>& arguments) {
  if (arguments.empty()) return {range_of(mode.to), mode.to.width};
  const Range& a = *arguments.front();
  const Range& b = *arguments.at(arguments.size() > 1 ? 1 : 0);
  switch (opcode) {
    case Opcode::add: return {{a.low + b.low, a.high + b.high}};
    case Opcode::subtract: return {{a.low - b.high, a.high - b.low}};
    case Opcode::multiply: return {corners(a, b, std::multiplies<BigInt>{})};
    case Opcode::divide:
      require(a.low >= 0 && b.low >= 1, "a quotient's operands may be out of range");
      return {{a.low / b.high, a.high / b.low}, signed_bits(hull(a, b)) + 1};
    case Opcode::bit_and:
    case Opcode::bit_or:
    case Opcode::bit_xor: return {bitwise(opcode, a, b)};
    case Opcode::shift_left:
    case Opcode::shift_right: return shifted(opcode, a, b);
    case Opcode::extract: return extracted(mode, a);
    case Opcode::minimum:
      return {{std::min(a.low, b.low), std::min(a.high, b.high)}, signed_bits(hull(a, b))};
    case Opcode::maximum:
      return {{std::max(a.low, b.low), std::max(a.high, b.high)}, signed_bits(hull(a, b))};
    case Opcode::less: return {condition(a.high < b.low, a.low >= b.high), signed_bits(hull(a, b))};
    case Opcode::equal:
      return {condition(is_point(hull(a, b)), a.high < b.low || b.high < a.low), pattern_bits(hull(a, b))};
    case Opcode::select: return {hull(b, *arguments.at(2)), pattern_bits(a)};
    case Opcode::bit_length:
      require(a.low >= 0, "a bit length's operand may be negative");
      return {{length(a.low), length(a.high)}, pattern_bits(a)};
    default: break;
  }
  if (opcode != Opcode::integer_to_float) {
    for (const Range* argument : arguments) {
      require(argument->low >= 0 && pattern_bits(*argument) <= mode.from.width,
              "an operand is wider than its format");
    }
  }
  return {range_of(unsigned_format(mode.to.width)),
          std::max({float_word_bits(opcode, mode, a), int{mode.from.width}, int{mode.to.width}})};
}

}  // namespace intrincheck
