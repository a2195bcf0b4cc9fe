// Translates PTX's variables, symbols, literals and addresses.
#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/format.h>

#include "harness/device/device.hpp"
#include "harness/device/ptx/translator.hpp"
#include "harness/support/text.hpp"
#include "reference/ops/convert.hpp"

namespace intrincheck::ptx {
namespace {

Bits literal_as(const Operand& literal, Format format) {
  // Any number but zero is true.
  if (format == pred) return literal.value != 0 ? 1 : 0;
  const Format written = literal.kind == Operand::Kind::f32 ? f32 : f64;
  if (literal.kind == Operand::Kind::integer || (format != f32 && format != f64) || format == written)
    return literal.value;
  return Formula({convert({written, format}, literal.value).value})
      .evaluate({.count = 1}, Engine::words)[0][0];
}

}  // namespace

std::span<const Operand> parts_of(const Operand& operand) {
  return operand.kind == Operand::Kind::list ? std::span(operand.parts) : std::span(&operand, 1);
}

machine::Register Translator::new_register(std::string name) {
  register_names_.push_back(std::move(name));
  return static_cast<Register>(register_names_.size() - 1);
}

// Shared variables have addresses of 32 bits, so they lie in one region. Each other has its own.
Bits Translator::allocate(const Variable& variable, machine::Region::Owner owner) {
  if (variable.space == Space::shared) {
    std::size_t& size = kernel_.regions[machine::shared_region].size;
    const std::size_t start = (size + variable.alignment - 1) / variable.alignment * variable.alignment;
    size = start + variable.bytes();
    return start;
  }
  const std::size_t element = variable.bits / 8;
  std::string& initial = initial_bytes_.emplace_back();
  for (std::size_t i = 0; element <= sizeof(Bits) && i < variable.initial.size(); ++i)
    initial.append(std::bit_cast<std::array<char, sizeof(Bits)>>(variable.initial[i]).data(), element);
  kernel_.regions.push_back({variable.name, variable.bytes(), variable.alignment, owner, initial,
                             owner == machine::Region::Owner::thread});
  return machine::start_of_region(kernel_.regions.size() - 1);
}

machine::Source Translator::read_symbol(const std::string& name) {
  using enum machine::Special;
  static const std::map<std::string_view, machine::Special> specials{
      {"%tid.x", thread},      {"%ctaid.x", block}, {"%smid", block},
      {"%ntid.x", block_size}, {"%laneid", lane},   {"%nctaid.x", block_count}};
  if (const auto found = specials.find(name); found != specials.end()) {
    const Register value = new_register();
    emit(machine::ReadSpecial{found->second, value});
    return value;
  }
  if (glob_matches("%*t*id.[yz]", name)) return Source::of(name.starts_with("%n") ? 1 : 0);
  if (const auto found = globals_.find(name); found != globals_.end()) return Source::of(found->second);
  const auto variable = std::ranges::find(module_.variables, name, &Variable::name);
  if (variable == module_.variables.end()) throw CannotRun("the model does not know " + printable(name));
  return Source::of(globals_[name] = allocate(*variable, machine::Region::Owner::launch));
}

machine::Source Translator::read(const Operand& operand, Format format) {
  if (operand.kind == Operand::Kind::symbol) return read_symbol(operand.text);
  if (operand.kind == Operand::Kind::list || operand.kind == Operand::Kind::address)
    throw CannotRun("the model does not know a list or an address in this place");
  if (operand.kind == Operand::Kind::sink) return new_register("_");
  if (operand.kind != Operand::Kind::variable) return Source::of(literal_as(operand, format));
  if (!operand.text.empty() || (operand.negated && bits_of(operand) != 1))
    throw CannotRun("the model does not know selectors and negated operands");
  if (!operand.negated) return frame_->places[operand.value];
  const Register inverse = new_register();
  compute("not", {frame_->places[operand.value]}, 1, {inverse}, [](const Terms& x) { return Terms{!x[0]}; });
  return inverse;
}

machine::Register Translator::destination(const Operand& operand) const {
  if (operand.kind == Operand::Kind::sink) return Register::discard;
  const Variable* variable =
      operand.kind == Operand::Kind::variable ? &frame_->function->variables[operand.value] : nullptr;
  if (variable == nullptr || variable->space != Space::reg || variable->bits > 64 ||
      variable->elements != 1 || !operand.text.empty())
    throw CannotRun("the model writes only to whole registers of at most 64 bits");
  return *frame_->places[operand.value].held_in;
}

int Translator::bits_of(const Operand& operand) const {
  return operand.kind == Operand::Kind::variable ? frame_->function->variables[operand.value].bits : 0;
}

machine::Address Translator::address_of(const Form& form, const Operand& operand) {
  if (operand.kind != Operand::Kind::address)
    throw CannotRun("the model expects an address in " + printable(form.name()));
  const Source base = read(operand.parts.front());
  machine::Address address{.offset = operand.value + base.constant,
                           .region = contains(form.name(), ".shared") ? machine::shared_region : 0};
  if (base.held_in) address.parts.push_back({.low = base, .low_bits = bits_of(operand.parts.front())});
  return address;
}

void Translator::compute(const std::string& name, std::vector<Source> inputs, int width,
                         std::vector<Register> outputs, const std::function<Terms(const Terms&)>& make) {
  const Formula* const formula = instructions_.formulas().named(
      fmt::format("{} {} {} {}", name, inputs.size(), width, outputs.size()), [&] {
        Terms terms;
        for (std::size_t i = 0; i < inputs.size(); ++i)
          terms.push_back(Term::input(static_cast<int>(i), width));
        return make(terms);
      });
  emit(machine::Compute{formula, std::move(inputs), std::move(outputs)});
}

}  // namespace intrincheck::ptx
