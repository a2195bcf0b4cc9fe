// SASS's loads, stores and atomics.
#include <algorithm>

#include "harness/device/sass/emitter.hpp"
#include "reference/ops/float_bits.hpp"
#include "reference/ops/warp.hpp"

namespace intrincheck::sass {
namespace {

using machine::Register;
using machine::Source;

constexpr std::size_t generic = 0;

/// Every access takes effect at once, in the order of the code, so these change no value.
void ignore_hints(Emitter& x) {
  x.ignore({"SYS", "GPU", "SM", "CTA", "STRONG", "CONSTANT", "MMIO", "PRIVATE", "EF", "EL", "EU", "LU", "NA",
            "U", "LTC64B", "LTC128B", "LTC256B"});
}

struct Size {
  Format element;
  int count;
};

Size size_of(Emitter& x) {
  return x.pick<Size>({{"U8", {unsigned_format(8), 1}},
                       {"S8", {signed_format(8), 1}},
                       {"U16", {unsigned_format(16), 1}},
                       {"S16", {signed_format(16), 1}},
                       {"64", {u32, 2}},
                       {"128", {u32, 4}}},
                      Size{u32, 1});
}

machine::Address address_in(Emitter& x, std::size_t region) {
  ignore_hints(x);
  const Operand& operand = x.operand(x.take());
  const bool is_constant = operand.kind == Operand::Kind::constant;
  return Emitter::address_of(operand, is_constant ? bank_region(operand.number.value()) : region, x.has("E"));
}

template <std::size_t Region>
void load(Emitter& x) {
  const Size size = size_of(x);
  std::vector<Register> to = x.destinations(size.count);
  x.emit(machine::Load{address_in(x, Region), size.element, std::move(to)});
}

template <std::size_t Region>
void store(Emitter& x) {
  const Size size = size_of(x);
  const machine::Address address = address_in(x, Region);
  x.emit(machine::Store{address, size.element, x.sources(size.count)});
}

Type cell_of(Emitter& x) {
  return x.pick<Type>({{"S32", scalar(s32)},
                       {"64", scalar(unsigned_format(64))},
                       {"S64", scalar(signed_format(64))},
                       {"F32", scalar(f32)},
                       {"F32x2", packed(f32, 2)},
                       {"F32x4", packed(f32, 4)},
                       {"F64", scalar(f64)},
                       {"F16x2", packed(f16, 2)},
                       {"F16x4", packed(f16, 4)},
                       {"F16x8", packed(f16, 8)},
                       {"BF16x2", packed(bf16, 2)},
                       {"BF16x4", packed(bf16, 4)},
                       {"BF16x8", packed(bf16, 8)}},
                      scalar(u32));
}

/// The nth value of `words` words each.
Term value_in(const Terms& inputs, int words, int number) {
  Term value = 0;
  for (int word = 0; word < words; ++word)
    value = value | (inputs.at((number * words) + word) << (32 * word));
  return value;
}

/// The memory's adder passes an f64 NaN on as it is, the operand's before the cell's.
Term new_cell(Update update, Format format, bool flushes, const Term& a, const Term& b) {
  const Term value = updated(update, format, flushes, a, b).value;
  return format == f64 ? select(is_nan(f64, b), b, select(is_nan(f64, a), a, value)) : value;
}

/// Region 0 stands for global memory.
void test_space(Emitter& x, const machine::Address& address, std::size_t region, Register to) {
  if (address.parts.size() != 1 || !address.parts.front().high) Fields::refuse();
  x.compute("in region " + std::to_string(region), {*address.parts.front().high}, to, [&](const Terms& in) {
    return region == generic ? in[0] > machine::local_region : in[0] == region;
  });
}

/// .CAST gives whether it stored, in place of the old value.
void compare_and_swap(Emitter& x, machine::Atomic atomic, bool gives_success) {
  const int words = static_cast<int>(atomic.old.size());
  const std::vector<Source> expected = atomic.operands;
  std::ranges::copy(x.sources(words), std::back_inserter(atomic.operands));
  const auto is_equal = [=](const Terms& in) { return value_in(in, words, 0) == value_in(in, words, 1); };
  atomic.formula = x.formula("CAS " + std::to_string(words), 3 * atomic.old.size(), [&](const Terms& in) {
    Terms cell;
    for (int word = 0; word < words; ++word)
      cell.push_back(select(is_equal(in), in[(2 * words) + word], in[word]));
    return cell;
  });
  const std::vector<Register> results = atomic.old;
  std::vector<Source> compared;
  compared.reserve(atomic.old.size());
  for (Register& old : atomic.old) compared.emplace_back(gives_success ? old = x.temporary() : old);
  x.emit(std::move(atomic));
  if (!gives_success) return;
  compared.insert(compared.end(), expected.begin(), expected.end());
  x.compute("equal " + std::to_string(words), compared, results.front(), is_equal);
  if (words > 1) x.emit(machine::Move{Source::of(0), results.back()});
}

template <std::size_t Region, bool Returns>
void atomic(Emitter& x) {
  const Type type = cell_of(x);
  const int words = type.width / 32;
  const bool gives_success = x.has("CAST");
  std::vector<Register> old(words, Register::discard);
  Register is_done = Register::discard;
  if (gives_success && x.has_predicate()) {
    old.front() = x.destination();
  } else if (Returns) {
    if (x.has_predicate()) is_done = x.destination();
    old = x.destinations(words);
  }
  machine::Atomic step{address_in(x, Region), u32, nullptr, x.sources(words), old};
  // Only global memory has arithmetic on floats and on 64 bits. Elsewhere the instruction does nothing, and
  // its predicate says so.
  const bool may_decline = is_done != Register::discard;
  if (may_decline &&
      (Region != generic || x.syntax().form.contains("CAS") || (!type.format.is_float() && words == 1)))
    Fields::refuse();
  if (may_decline) {
    test_space(x, step.address, generic, is_done);
    step.operands.emplace_back(is_done);
  }
  if (gives_success || x.has("CAS")) {
    x.ignore({"SPIN"});
    compare_and_swap(x, std::move(step), gives_success);
    return;
  }
  using enum Update;
  const auto update = x.pick<Update>({{"ADD", add},
                                      {"MIN", minimum},
                                      {"MAX", maximum},
                                      {"INC", increment},
                                      {"DEC", decrement},
                                      {"AND", bit_and},
                                      {"OR", bit_or},
                                      {"XOR", bit_xor},
                                      {"EXCH", exchange}});
  x.ignore({"RN"});
  const bool flushes = x.has("FTZ");
  step.formula = x.formula(
      x.syntax().form + (may_decline ? " if" : ""), old.size() + step.operands.size(), [&](const Terms& in) {
        // A lane at a time, so that no value is wider than 64 bits.
        const int group = type.format.width > 32 ? 2 : 1;
        const Type part = packed(type.format, 32 * group / type.format.width);
        const Meaning change = lanewise(part, {part, part}, [&](const Terms& v) {
          return new_cell(update, type.format, flushes, v[0], v[1]);
        });
        Terms cell;
        for (int k = 0; k < words / group; ++k) {
          const Term before = value_in(in, group, k);
          Term value = change({before, value_in(in, group, (words / group) + k)}).front().value;
          if (may_decline) value = select(field(in.back(), 0, 1), value, before);
          for (int word = 0; word < group; ++word) cell.push_back(value >> (32 * word));
        }
        return cell;
      });
  x.emit(std::move(step));
}

/// QSPC: whether a generic address is in a state space.
void query_space(Emitter& x) {
  const auto space =
      x.pick<std::size_t>({{"S", machine::shared_region}, {"L", machine::local_region}, {"G", generic}});
  const Register to = x.destination();
  if (x.destination() != Register::discard) Fields::refuse();
  test_space(x, address_in(x, generic), space, to);
}

}  // namespace

Actions memory_actions() {
  using machine::local_region;
  using machine::shared_region;
  return {{"ATOM", atomic<generic, true>},
          {"ATOMG", atomic<generic, true>},
          {"ATOMS", atomic<shared_region, true>},
          {"LD", load<generic>},
          {"LDC", load<generic>},
          {"LDCU", load<generic>},
          {"LDG", load<generic>},
          {"LDL", load<local_region>},
          {"LDS", load<shared_region>},
          {"QSPC", query_space},
          {"RED", atomic<generic, false>},
          {"REDG", atomic<generic, false>},
          {"ST", store<generic>},
          {"STG", store<generic>},
          {"STL", store<local_region>},
          {"STS", store<shared_region>},
          {"ULDC", load<generic>}};
}

}  // namespace intrincheck::sass
