#include "harness/device/sass/emitter.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace intrincheck::sass {
namespace {

using Kind = Operand::Kind;

/// Registers are numbered by their file. One of several words may run past the file's end.
constexpr std::array<std::string_view, 7> file_names{"R", "UR", "P", "UP", "B", "Rpc", "a temporary "};
constexpr std::array<int, 7> file_starts{1, 265, 529, 537, 545, 562, 563};

machine::Register register_in(std::size_t file, int number) {
  return static_cast<machine::Register>(file_starts.at(file) + number);
}

}  // namespace

machine::Register register_of(Kind kind, int number) {
  if (kind == Kind::all_predicates || kind == Kind::all_uniform_predicates)
    return register_in(kind == Kind::all_predicates ? 2 : 3, number);
  return register_in(kind == Kind::barrier ? 4 : static_cast<std::size_t>(kind), number);
}

machine::Register return_address() { return register_in(5, 0); }

std::string name_of(machine::Register each) {
  const int number = static_cast<int>(each);
  const auto file =
      std::max<std::ptrdiff_t>(std::ranges::upper_bound(file_starts, number) - file_starts.begin() - 1, 0);
  return fmt::format("{}{}", file_names.at(file), number - file_starts.at(file));
}

machine::Register Emitter::temporary() { return register_in(file_starts.size() - 1, temporaries_++); }

machine::Register Emitter::destination_of(const Operand& operand, int word) {
  return operand.is_fixed() ? Register::discard
                            : register_of(operand.kind, operand.number.value_or(0) + word);
}

machine::Source Emitter::word_of(const Operand& operand, int word) {
  if (operand.kind == Kind::special || operand.kind == Kind::address || operand.real) refuse();
  if (operand.kind == Kind::immediate)
    return Source::of(word == 0 ? operand.value & low_mask(32) : operand.value >> 32U);
  if (operand.is_fixed()) return Source::of(operand.is_predicate() ? 1 : 0);
  if (operand.kind != Kind::constant) return destination_of(operand, word);
  machine::Address address = address_of(operand, bank_region(operand.number.value()), false);
  address.offset += Bits{4} * word;
  const Register value = temporary();
  emit(machine::Load{std::move(address), u32, {value}});
  return value;
}

machine::Source Emitter::source() {
  const std::size_t position = take();
  const Source plain = word_of(operand(position), 0);
  if (!marked(position, "~")) return plain;
  if (!plain.held_in) return Source::of(~plain.constant);
  const Register inverse = temporary();
  compute("not", {plain}, inverse, [](const Terms& x) { return ~x[0]; });
  return inverse;
}

std::vector<machine::Source> Emitter::sources(int words) {
  const Operand& from = operand(take());
  std::vector<Source> all(words);
  for (int word = 0; word < words; ++word) all[word] = word_of(from, word);
  return all;
}

std::vector<machine::Register> Emitter::destinations(int words) {
  const Operand& to = operand(take());
  if (to.kind > Kind::barrier) refuse();
  std::vector<Register> all(words);
  for (int word = 0; word < words; ++word) all[word] = destination_of(to, word);
  return all;
}

machine::Address Emitter::address_of(const Operand& operand, std::size_t region, bool is_wide) {
  if (operand.kind != Kind::address && operand.kind != Kind::constant) refuse();
  machine::Address address{.offset = operand.value, .region = region};
  for (const Operand& each : operand.parts) {
    machine::Address::Part part{.low = destination_of(each, 0), .low_bits = 32};
    const std::string_view suffix = each.marks.empty() ? std::string_view() : each.marks.front();
    const std::map<std::string_view, Bits> scales{{"", 1},   {"64", 1}, {"U32", 1},
                                                  {"X4", 4}, {"X8", 8}, {"X16", 16}};
    if (each.marks.size() > 1 || !scales.contains(suffix)) refuse();
    part.scale = scales.at(suffix);
    if (suffix == "64" || (is_wide && suffix.empty())) part.high = destination_of(each, 1);
    address.parts.push_back(part);
  }
  return address;
}

const Formula* Emitter::formula(const std::string& name, std::size_t count,
                                const std::function<Terms(const Terms&)>& make) {
  return formulas_.named(name, [&] {
    Terms inputs;
    for (std::size_t i = 0; i < count; ++i) inputs.push_back(Term::input(static_cast<int>(i), 32));
    Terms outputs = make(inputs);
    for (Term& output : outputs) output = field(output, 0, 32);
    return outputs;
  });
}

void Emitter::compute(const std::string& name, std::vector<Source> inputs, Register to,
                      const std::function<Term(const Terms&)>& make) {
  const Formula* const made = formula(name, inputs.size(), [&](const Terms& x) { return Terms{make(x)}; });
  emit(machine::Compute{made, std::move(inputs), {to}});
}

}  // namespace intrincheck::sass
