// The model's data flow: operands, moves, loads, stores and arithmetic.
#include <algorithm>
#include <bit>
#include <cstring>

#include "harness/device/device.hpp"
#include "harness/device/model/machine.hpp"
#include "harness/support/text.hpp"
#include "reference/ops/convert.hpp"

namespace intrincheck::model {
namespace {

using ptx::Instruction;
using ptx::Operand;

[[noreturn]] void unknown(const Instruction& instruction) {
  throw CannotRun("the model does not know " + printable(instruction.opcode));
}

/// The type that an opcode ends with.
Type type_of(const Instruction& instruction) {
  const auto type =
      parse_type(std::string_view(instruction.opcode).substr(instruction.opcode.rfind('.') + 1));
  if (!type || type->width > 64 || instruction.operands.size() != 2) unknown(instruction);
  return *type;
}

std::span<const Operand> parts_of(const Operand& operand) {
  return operand.kind == Operand::Kind::list ? std::span(operand.parts) : std::span(&operand, 1);
}

Bits literal_as(const Operand& literal, Format format) {
  const Format written = literal.kind == Operand::Kind::f32 ? f32 : f64;
  if (literal.kind == Operand::Kind::integer || (format != f32 && format != f64) || format == written)
    return literal.value;
  return Formula({convert({written, format}, literal.value).value})
      .evaluate({.count = 1}, Engine::words)[0][0];
}

bool is_carry(Type type) { return type == scalar(unsigned_format(1)); }

}  // namespace

Column Machine::read_symbol(const std::string& name, const Threads& threads) {
  const std::map<std::string_view, Bits> uniform{{"%ntid.x", block_size_},
                                                 {"%nctaid.x", thread_count_ / block_size_},
                                                 {"%ntid.y", 1},
                                                 {"%ntid.z", 1},
                                                 {"%nctaid.y", 1},
                                                 {"%nctaid.z", 1},
                                                 {"%tid.y", 0},
                                                 {"%tid.z", 0},
                                                 {"%ctaid.y", 0},
                                                 {"%ctaid.z", 0}};
  Column values(threads.size());
  const bool is_thread = name == "%tid.x";
  if (is_thread || name == "%ctaid.x" || name == "%smid") {
    const auto size = static_cast<Thread>(block_size_);
    std::ranges::transform(threads, values.begin(),
                           [=](Thread thread) { return is_thread ? thread % size : thread / size; });
  } else {
    std::ranges::fill(values, uniform.contains(name) ? uniform.at(name) : address_of(name));
  }
  return values;
}

Column Machine::read(Frame& frame, const Operand& operand, const Threads& threads, Format format) {
  if (operand.kind == Operand::Kind::symbol) return read_symbol(operand.text, threads);
  if (operand.kind == Operand::Kind::address) {
    Column addresses = read(frame, operand.parts.front(), threads);
    for (Bits& address : addresses) address += operand.value;
    return addresses;
  }
  if (operand.kind == Operand::Kind::list) throw CannotRun("the model does not know a list in this place");
  if (operand.kind != Operand::Kind::variable)
    return Column(threads.size(), operand.kind == Operand::Kind::sink ? poison : literal_as(operand, format));

  const ptx::Variable& variable = frame.function->variables[operand.value];
  const Column& stored = frame.values[operand.value];
  if (variable.space != ptx::Space::reg) return Column(threads.size(), stored.front());
  if (!operand.text.empty() || (operand.negated && variable.bits != 1))
    throw CannotRun("the model does not know selectors and negated operands");
  if (stored.empty()) return Column(threads.size(), poison & low_mask(variable.bits));
  if (threads.size() == thread_count_ && !operand.negated) return stored;
  Column values(threads.size());
  std::ranges::transform(threads, values.begin(),
                         [&](Thread thread) { return stored[thread] ^ (operand.negated ? 1U : 0U); });
  return values;
}

void Machine::write(Frame& frame, const Operand& operand, const Threads& threads, const Column& values,
                    Format format) const {
  if (operand.kind == Operand::Kind::sink) return;
  const ptx::Variable* variable =
      operand.kind == Operand::Kind::variable ? &frame.function->variables[operand.value] : nullptr;
  if (variable == nullptr || variable->space != ptx::Space::reg || variable->bits > 64 ||
      variable->elements != 1 || !operand.text.empty()) {
    throw CannotRun("the model writes only to whole registers of at most 64 bits");
  }
  const Bits mask = low_mask(variable->bits);
  const Bits kept = format.width == 0 ? mask : low_mask(format.width);
  const Bits sign = format.is_signed() ? format.sign_bit() : 0;
  Column& stored = frame.values[operand.value];
  stored.resize(thread_count_, poison & mask);
  for (std::size_t i = 0; i < threads.size(); ++i)
    stored[threads[i]] = (((values[i] & kept) ^ sign) - sign) & mask;
}

void Machine::move(Frame& frame, const Instruction& instruction, const Threads& threads) {
  const Type type = type_of(instruction);
  const auto destinations = parts_of(instruction.operands[0]);
  const auto sources = parts_of(instruction.operands[1]);
  if (contains(instruction.opcode, ".v") || destinations.empty() || sources.empty()) unknown(instruction);

  Column joined = read(frame, sources[0], threads, type.format);
  const std::size_t source_width = type.width / sources.size();
  for (std::size_t part = 1; part < sources.size(); ++part) {
    const Column values = read(frame, sources[part], threads);
    const int position = static_cast<int>(part * source_width);
    for (std::size_t i = 0; i < joined.size(); ++i)
      joined[i] = (joined[i] & low_mask(position)) | (values[i] << position);
  }
  // Any number but zero is true.
  if (type.format == pred)
    std::ranges::transform(joined, joined.begin(), [](Bits bits) { return bits != 0 ? 1U : 0U; });
  const std::size_t width = type.width / destinations.size();
  for (const Operand& destination : destinations) {
    write(frame, destination, threads, joined, unsigned_format(static_cast<int>(width)));
    if (destinations.size() > 1)
      std::ranges::transform(joined, joined.begin(), [=](Bits bits) { return bits >> width; });
  }
}

void Machine::access(Frame& frame, const Instruction& instruction, const Threads& threads) {
  const bool stores = instruction.stem() == "st";
  const Type type = type_of(instruction);
  const Operand& address = instruction.operands[stores ? 0 : 1];
  const auto registers = parts_of(instruction.operands[stores ? 1 : 0]);
  const std::size_t size = type.width / 8;
  if (address.kind != Operand::Kind::address || !std::has_single_bit(size * registers.size()))
    unknown(instruction);

  const Column addresses = read(frame, address, threads);
  std::vector<std::uint8_t*> places(threads.size());
  for (std::size_t i = 0; i < threads.size(); ++i)
    places[i] = memory_.at(addresses[i], size * registers.size(), threads[i]);
  for (std::size_t part = 0; part < registers.size(); ++part) {
    Column values = stores ? read(frame, registers[part], threads, type.format) : Column(threads.size(), 0);
    for (std::size_t i = 0; i < threads.size(); ++i) {
      std::uint8_t* const place = places[i] + (part * size);
      if (stores) {
        std::memcpy(place, &values[i], size);
      } else {
        std::memcpy(&values[i], place, size);
      }
    }
    if (!stores)
      write(frame, registers[part], threads, values,
            {type.format.kind, static_cast<std::uint8_t>(type.width)});
  }
}

void Machine::compute(Frame& frame, const Instruction& instruction, const Threads& threads) {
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
  const Arithmetic* arithmetic = instructions_.find(instruction.opcode, "");
  if (!fits(arithmetic))
    arithmetic = instructions_.find(instruction.opcode,
                                    destinations.size() == 2 ? "both" : std::to_string(sources.size()));
  if (!fits(arithmetic)) unknown(instruction);

  const Op& op = *arithmetic->op;
  Columns inputs;
  for (const Type type : op.operands) {
    if (is_carry(type)) {
      std::ranges::transform(threads, std::back_inserter(inputs.emplace_back()),
                             [&](Thread thread) { return carry_[thread]; });
    } else {
      inputs.push_back(read(frame, *sources[inputs.size()], threads, type.format));
    }
  }
  const Columns outputs = arithmetic->formula.evaluate(rows_of(inputs), fastest_engine());
  for (std::size_t r = 0; r < outputs.size(); ++r) {
    const Type type = op.results[r];
    if (!is_carry(type)) {
      write(frame, destinations[r], threads, outputs[r], type.lanes == 1 ? type.format : Format{});
      continue;
    }
    for (std::size_t i = 0; i < threads.size(); ++i) carry_[threads[i]] = outputs[r][i];
  }
}

}  // namespace intrincheck::model
