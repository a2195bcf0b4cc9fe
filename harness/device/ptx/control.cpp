// Translates PTX's functions, branches and calls.
#include <algorithm>
#include <bit>

#include "harness/device/device.hpp"
#include "harness/device/ptx/translator.hpp"
#include "harness/support/text.hpp"

namespace intrincheck::ptx {

using Owner = machine::Region::Owner;

Translator::Translator(const Module& module, const Function& kernel, InstructionSet& instructions)
    : module_(module), instructions_(instructions), carry_(new_register("the carry flag")) {
  kernel_.regions.resize(machine::local_region + 1);
  kernel_.regions[machine::shared_region] = {
      .name = "shared memory", .owner = Owner::block, .starts_unset = true};
  kernel_.register_name = [this](Register each) {
    return register_names_.at(static_cast<std::size_t>(each));
  };
  const Frame& first = frame_of(kernel);
  for (std::size_t p = 0; p < kernel.parameter_count; ++p)
    kernel_.parameters.push_back(
        {first.places[kernel.result_count + p].constant, kernel.variables[kernel.result_count + p].bytes()});
  // Calls add frames.
  for (std::size_t done = 0; done != frames_.size();) translate_function(frames_[done++]);
  for (const auto& [position, callee] : calls_)
    std::get<machine::Branch>(code_[position].operations.back()).distance =
        static_cast<std::ptrdiff_t>(callee->start - position);
  if (std::ranges::count(module.variables, constant_table, &Variable::name) > 0)
    kernel_.table = read_symbol(std::string(constant_table)).constant;
  for (const machine::Instruction& instruction : code_) kernel_.code.push_back(&instruction);
}

void Translator::unknown(const Instruction& instruction) {
  throw CannotRun("the model does not know " + printable(instruction.opcode));
}

Translator::Frame& Translator::frame_of(const Function& function) {
  const auto found = std::ranges::find(frames_, &function, &Frame::function);
  if (found != frames_.end()) return *found;
  Frame frame{&function, {}, new_register()};
  for (const Variable& variable : function.variables) {
    const bool is_parameter =
        function.is_kernel && frame.places.size() < function.result_count + function.parameter_count;
    frame.places.push_back(variable.space == Space::reg
                               ? Source(new_register(variable.name))
                               : Source::of(allocate(variable, is_parameter ? Owner::block : Owner::thread)));
  }
  return frames_.emplace_back(std::move(frame));
}

void Translator::emit(machine::Operation operation) {
  code_.back().operations.push_back(std::move(operation));
}

void Translator::start_instruction() { code_.push_back({code_.back().guard, code_.back().guard_value}); }

void Translator::translate_function(Frame& frame) {
  frame_ = &frame;
  frame.start = code_.size();
  std::map<std::string_view, std::size_t> labels;
  for (const Instruction& instruction : frame.function->body) {
    if (instruction.opcode.empty()) {
      labels[instruction.operands.front().text] = code_.size();
      continue;
    }
    code_.emplace_back();
    try {
      if (instruction.guard.kind != Operand::Kind::sink)
        code_.back() = {destination(instruction.guard), !instruction.guard.negated};
      translate(instruction);
    } catch (const CannotRun& reason) {
      code_.back().operations = {machine::Unknown{reason.what()}};
    }
  }
  code_.emplace_back();
  leave(false);
  for (const auto& [position, label] : std::exchange(jumps_, {})) {
    const auto target = labels.find(label);
    if (target == labels.end()) {
      code_[position].operations = {machine::Unknown{"a branch has no label to go to"}};
    } else {
      code_[position].operations = {machine::Branch{static_cast<std::ptrdiff_t>(target->second - position)}};
    }
  }
}

void Translator::leave(bool is_exit) {
  if (is_exit || frame_->function->is_kernel) {
    emit(machine::Exit{});
  } else {
    emit(machine::Branch{.distance = 1 - std::ssize(code_), .further = frame_->return_address});
  }
}

void Translator::translate(const Instruction& instruction) {
  const std::string_view stem = instruction.stem();
  const auto is = [&](std::initializer_list<std::string_view> stems) {
    return std::ranges::count(stems, stem) > 0;
  };
  if (is({"ret", "exit"})) {
    leave(stem == "exit");
  } else if (stem == "trap") {
    emit(machine::Fault{"it reached a trap"});
  } else if (is({"membar", "fence"})) {
    // Every access takes effect at once.
  } else if (instruction.operands.empty()) {
    unknown(instruction);
  } else if (stem == "bra") {
    jumps_.emplace_back(code_.size() - 1, instruction.operands.front().text);
  } else if (stem == "call") {
    call(instruction);
  } else if (stem == "mov") {
    move(instruction);
  } else if (is({"cvta", "isspacep"})) {
    convert_address(instruction);
  } else if (is({"ld", "ldu", "st"})) {
    access(instruction);
  } else if (is({"atom", "red"})) {
    atomic(instruction);
  } else if (is({"bar", "barrier", "activemask", "shfl", "vote", "redux"})) {
    collective(instruction);
  } else {
    arithmetic(instruction);
  }
}

void Translator::pass(const Frame& from, const Operand& source, const Frame& to, const Operand& destination) {
  const auto in_memory = [](const Frame& frame, const Operand& operand) -> const Variable* {
    if (operand.kind != Operand::Kind::variable) return nullptr;
    const Variable& variable = frame.function->variables[operand.value];
    return variable.space == Space::reg ? nullptr : &variable;
  };
  const Variable* const given = in_memory(from, source);
  const Variable* const taken = in_memory(to, destination);
  if (destination.kind != Operand::Kind::variable || (given == nullptr) != (taken == nullptr) ||
      (given != nullptr && given->bytes() != taken->bytes()))
    throw CannotRun("a call's argument does not match its parameter");
  const Source origin = source.kind == Operand::Kind::variable ? from.places[source.value] : read(source);
  if (given == nullptr) {
    emit(machine::Move{origin, *to.places[destination.value].held_in});
    return;
  }
  const Register carrier = new_register();
  const int size = 1 << std::countr_zero(given->bytes() | given->alignment | taken->alignment | sizeof(Bits));
  for (std::size_t offset = 0; offset < given->bytes(); offset += size) {
    emit(machine::Load{{.offset = origin.constant + offset}, unsigned_format(8 * size), {carrier}});
    emit(machine::Store{
        {.offset = to.places[destination.value].constant + offset}, unsigned_format(8 * size), {carrier}});
  }
}

void Translator::call(const Instruction& instruction) {
  const auto name = std::ranges::find(instruction.operands, Operand::Kind::symbol, &Operand::kind);
  const Function* function = name == instruction.operands.end() ? nullptr : module_.find(name->text);
  if (function == nullptr || function->is_kernel) {
    throw CannotRun("the model cannot call " +
                    (name == instruction.operands.end() ? "through a pointer" : printable(name->text)));
  }
  const std::vector<Operand> none;
  const std::vector<Operand>& results =
      name == instruction.operands.begin() ? none : instruction.operands.front().parts;
  const std::vector<Operand>& arguments = name + 1 == instruction.operands.end() ? none : (name + 1)->parts;
  if (results.size() != function->result_count || arguments.size() != function->parameter_count)
    throw CannotRun("a call of " + printable(name->text) + " does not match its declaration");
  const Frame& callee = frame_of(*function);
  std::vector<const Frame*> reached{&callee};
  for (std::size_t next = 0; next != reached.size();) {
    std::ranges::copy_if(reached[next++]->callees, std::back_inserter(reached),
                         [&](const Frame* each) { return std::ranges::count(reached, each) == 0; });
  }
  if (std::ranges::count(reached, frame_) > 0) throw CannotRun("the model does not do recursion");
  frame_->callees.push_back(&callee);
  for (std::size_t i = 0; i < arguments.size(); ++i)
    pass(*frame_, arguments[i], callee, {Operand::Kind::variable, results.size() + i});
  emit(machine::Move{Source::of(code_.size()), callee.return_address});
  emit(machine::Branch{});
  calls_.emplace_back(code_.size() - 1, &callee);
  start_instruction();
  for (std::size_t i = 0; i < results.size(); ++i)
    pass(callee, {Operand::Kind::variable, i}, *frame_, results[i]);
}

}  // namespace intrincheck::ptx
