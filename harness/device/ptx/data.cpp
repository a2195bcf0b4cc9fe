// Translates PTX's moves, loads, stores, arithmetic, atomics and warp-wide instructions.
#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "harness/device/device.hpp"
#include "harness/device/ptx/translator.hpp"
#include "harness/support/text.hpp"
#include "reference/ops/float_bits.hpp"
#include "reference/ops/floating.hpp"

namespace intrincheck::ptx {
namespace {

/// The type that an opcode ends with, if it is one of at most 64 bits.
std::optional<Type> type_of(const Instruction& instruction) {
  const auto type =
      parse_type(std::string_view(instruction.opcode).substr(instruction.opcode.rfind('.') + 1));
  return type && type->width <= 64 ? type : std::nullopt;
}

bool is_carry(Type type) { return type == scalar(unsigned_format(1)); }

Term is_shared(const Term& address) { return (address >> 32) == machine::shared_region; }

}  // namespace

void Translator::move(const Instruction& instruction) {
  const std::optional<Type> type = type_of(instruction);
  if (!type || instruction.operands.size() != 2 || contains(instruction.opcode, ".v")) unknown(instruction);
  std::vector<Register> to;
  std::vector<Source> from;
  for (const Operand& part : parts_of(instruction.operands[0])) to.push_back(destination(part));
  for (const Operand& part : parts_of(instruction.operands[1])) from.push_back(read(part, type->format));
  if (to.empty() || from.empty() || std::max(to.size(), from.size()) > type->width) unknown(instruction);
  if (to.size() == 1 && from.size() == 1) {
    emit(machine::Move{from.front(), to.front()});
    return;
  }
  const int source_width = type->width / static_cast<int>(from.size());
  const int width = type->width / static_cast<int>(to.size());
  compute("mov", from, source_width, to, [&](const Terms& x) {
    const Term joined = join({x.begin(), x.end()}, source_width).value;
    Terms parts;
    for (int part = 0; part < std::ssize(to); ++part) parts.push_back(field(joined, part * width, width));
    return parts;
  });
}

// Every address is a generic one, but for those of shared memory.
void Translator::convert_address(const Instruction& instruction) {
  const Form form(replace_all(instruction.opcode, "::", "."), {});
  const bool is_test = instruction.stem() == "isspacep";
  if (instruction.operands.size() != 2 || form.has("u32") || (is_test && !form.has("shared")))
    unknown(instruction);
  const Register to = destination(instruction.operands[0]);
  const Source from = read(instruction.operands[1]);
  if (!form.has("shared")) {
    emit(machine::Move{from, to});
    return;
  }
  compute(form.name(), {from}, 64, {to}, [&](const Terms& x) {
    return Terms{is_test ? is_shared(x[0])
                         : field(x[0], 0, 32) |
                               (form.has("to") ? 0 : machine::start_of_region(machine::shared_region))};
  });
}

void Translator::access(const Instruction& instruction) {
  const bool stores = instruction.stem() == "st";
  const std::optional<Type> type = type_of(instruction);
  if (!type || instruction.operands.size() != 2) unknown(instruction);
  const auto registers = parts_of(instruction.operands[stores ? 1 : 0]);
  if (!std::has_single_bit(type->width / 8 * registers.size())) unknown(instruction);
  const machine::Address address = address_of({instruction.opcode, {}}, instruction.operands[stores ? 0 : 1]);
  const Format element{type->lanes == 1 ? type->format.kind : Kind::untyped,
                       static_cast<std::uint8_t>(type->width)};
  if (stores) {
    machine::Store store{address, element};
    for (const Operand& part : registers) store.from.push_back(read(part, type->format));
    emit(std::move(store));
  } else {
    machine::Load load{address, element};
    for (const Operand& part : registers) load.to.push_back(destination(part));
    emit(std::move(load));
  }
}

void Translator::arithmetic(const Instruction& instruction) {
  std::vector<const Operand*> sources;
  for (const Operand& operand : std::span(instruction.operands).subspan(1)) {
    for (const Operand& part : parts_of(operand)) sources.push_back(&part);
  }
  const auto destinations = parts_of(instruction.operands.front());
  const auto fits = [&](const Arithmetic* found) {
    const auto written = [](const std::vector<Type>& types) {
      return types.size() - std::ranges::count_if(types, is_carry);
    };
    return found != nullptr && written(found->op->operands) == sources.size() &&
           written(found->op->results) == destinations.size();
  };
  const Arithmetic* found = instructions_.find(instruction.opcode, "");
  if (!fits(found))
    found = instructions_.find(instruction.opcode,
                               destinations.size() == 2 ? "both" : std::to_string(sources.size()));
  if (!fits(found)) unknown(instruction);

  machine::Compute step{&found->formula};
  for (const Type type : found->op->operands)
    step.inputs.push_back(is_carry(type) ? carry_ : read(*sources[step.inputs.size()], type.format));
  for (const Type type : found->op->results)
    step.outputs.push_back(is_carry(type) ? carry_ : destination(destinations[step.outputs.size()]));
  const Register first = step.outputs.front();
  emit(std::move(step));
  // cvt may write a register that is wider than its type.
  const Type type = found->op->results.front();
  if (type.format.is_signed() && type.lanes == 1 && bits_of(destinations.front()) > type.format.width) {
    compute("extend", {first}, type.format.width, {first},
            [&](const Terms& x) { return Terms{field(wrap(x[0], type.format), 0, 64)}; });
  }
}

void Translator::atomic(const Instruction& instruction) {
  const Form form(replace_all(instruction.opcode, "::", "."), {});
  const std::optional<Type> type = type_of(instruction);
  const bool returns = instruction.stem() == "atom";
  const bool compares = form.has("cas");
  const std::span<const Operand> operands = std::span(instruction.operands).subspan(returns ? 1 : 0);
  if (!type || type->width < 16 || (!compares && !form.update()) || operands.size() != (compares ? 3 : 2))
    unknown(instruction);
  machine::Atomic step{address_of(form, operands[0]), unsigned_format(type->width)};
  const std::size_t count = parts_of(operands[1]).size();
  if (!std::has_single_bit(count) || (compares && count > 1)) unknown(instruction);
  for (const Operand& operand : operands.subspan(1)) {
    for (const Operand& part : parts_of(operand)) step.operands.push_back(read(part, type->format));
  }
  for (const Operand& part : returns ? parts_of(instruction.operands[0]) : std::span<const Operand>())
    step.old.push_back(destination(part));
  step.old.resize(count, Register::discard);
  // An f32 add flushes subnormals in global memory only.
  step.operands.push_back(form.has("shared") ? Source::of(machine::start_of_region(machine::shared_region))
                                             : read(operands[0].parts.front()));
  step.formula = instructions_.formulas().named(fmt::format("{} {}", form.name(), count), [&] {
    const auto input = [&](std::size_t number) { return Term::input(static_cast<int>(number), type->width); };
    if (compares) return Terms{select(input(0) == input(1), input(2), input(0))};
    const Term keeps = Term(form.has("noftz")) | is_shared(Term::input(static_cast<int>(2 * count), 64));
    const Meaning update = lanewise(*type, {*type, *type}, [&](const Terms& x) {
      const auto with = [&](bool flushes) {
        return updated(*form.update(), type->format, flushes, x[0], x[1]).value;
      };
      return type->format == f32 ? select(keeps, with(false), with(true)) : with(false);
    });
    Terms cells;
    for (std::size_t k = 0; k < count; ++k)
      cells.push_back(update({input(k), input(count + k)}).front().value);
    return cells;
  });
  emit(std::move(step));
}

void Translator::collective(const Instruction& instruction) {
  const Form form(instruction.opcode, {});
  const std::string_view stem = instruction.stem();
  const std::vector<Operand>& operands = instruction.operands;
  if (stem == "activemask") {
    emit(machine::Ballot{Source::of(1), destination(operands.front())});
    return;
  }
  const std::size_t count = stem == "shfl" ? 5 : (stem.starts_with("bar") ? 1 : 3);
  if (!form.has("sync") || operands.size() != count) unknown(instruction);
  if (count == 1 && !form.has("warp")) {
    emit(machine::Barrier{});
    return;
  }
  emit(machine::Converge{read(operands.back())});
  if (count == 1) return;
  start_instruction();
  const auto results = parts_of(operands.front());
  if (results.empty()) unknown(instruction);
  const Register to = destination(results.front());
  const Register spare = new_register();
  const Source value = read(operands[1], stem == "vote" ? pred : Format{});
  if (stem == "shfl") {
    const auto mode =
        form.pick<Shuffle>({{"up", Shuffle::up}, {"down", Shuffle::down}, {"bfly", Shuffle::butterfly}});
    emit(machine::ReadSpecial{machine::Special::lane, spare});
    compute(form.name(), {spare, read(operands[2]), read(operands[3])}, 32,
            {spare, results.size() > 1 ? destination(results[1]) : Register::discard},
            [&](const Terms& x) { return shuffled_lane(mode, field(x[0], 0, 5), x[1], x[2]); });
    emit(machine::Exchange{value, spare, to});
  } else if (stem == "vote") {
    emit(machine::Ballot{Source::of(1), spare});
    emit(machine::Ballot{value, to});
    const auto mode = form.pick<Vote>({{"any", Vote::any}, {"uni", Vote::uniform}});
    if (!form.has("ballot"))
      compute(form.name(), {spare, to}, 32, {to},
              [&](const Terms& x) { return Terms{voted(mode, x[0], x[1])}; });
  } else {
    const std::optional<Type> type = type_of(instruction);
    if (!type || type->format.is_float() || !form.update()) unknown(instruction);
    const Formula* const fold = instructions_.formulas().named(form.name(), [&] {
      const auto input = [&](int number) { return wrap(Term::input(number, 32), type->format); };
      return Terms{field(updated(*form.update(), type->format, false, input(0), input(1)).value, 0, 32)};
    });
    emit(machine::Reduce{fold, value, to});
  }
}

}  // namespace intrincheck::ptx
