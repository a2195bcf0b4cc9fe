// A computation in SSA form. Control flow is structured: markers in the list of instructions open and close
// blocks, and a value is visible from its definition to the end of its block.
#pragma once

#include <bitset>
#include <span>

#include "harness/op/op.hpp"

namespace intrincheck {

struct Operand {
  enum class Kind : std::uint8_t { constant, input, result };

  Kind kind = Kind::constant;
  /// Which result of its instruction.
  std::uint8_t result = 0;
  /// The number of the input, or the position of the instruction.
  std::uint32_t index = 0;
  /// Of a constant, the lowest first.
  std::vector<Bits> words;

  static Operand of_constant(std::vector<Bits> words) { return {.words = std::move(words)}; }
  static Operand of_input(std::size_t number) { return {Kind::input, 0, static_cast<std::uint32_t>(number)}; }
  static Operand of_result(std::size_t instruction, std::size_t result = 0) {
    return {Kind::result, static_cast<std::uint8_t>(result), static_cast<std::uint32_t>(instruction)};
  }
  bool is_constant() const { return kind == Kind::constant; }
  bool is_input() const { return kind == Kind::input; }
  bool is_result() const { return kind == Kind::result; }
  friend bool operator==(const Operand&, const Operand&) = default;
};

using Operands = std::vector<Operand>;

/// Each case has `scratch_bytes` of its own in each space, which start as zeros.
enum class Space : std::uint8_t { local, shared, global };

inline constexpr std::array<std::string_view, 3> space_names{"local", "shared", "global"};
inline constexpr int scratch_bytes = 32;
inline std::string_view name_of(Space space) { return space_names.at(static_cast<std::size_t>(space)); }
/// The bits of an offset that count. Every access is thus aligned and in bounds.
constexpr Bits offset_mask(Type accessed) { return scratch_bytes - (accessed.width / 8); }

struct Instruction {
  enum class Kind : std::uint8_t {
    call,
    load,        ///< Takes a byte offset.
    store,       ///< Takes a byte offset and a value.
    begin_if,    ///< Takes the condition.
    begin_else,  ///< Takes the values of the first arm.
    end_if,      ///< Takes the values of the second arm, and gives those of the arm that ran.
    begin_loop,  ///< Takes the first values of the loop's variables, and gives those of this trip.
    end_loop,    ///< Takes their next values and the condition to go on, and gives their last values.
  };

  Kind kind = Kind::call;
  const Op* op = nullptr;
  Operands operands;
  /// The type that is loaded or stored, or those of the values that a marker passes on.
  std::vector<Type> types;
  Space space = Space::local;
  /// On both markers of a loop. It bounds the trips whatever the condition says, so every loop ends.
  int max_trips = 0;

  bool is_call() const { return kind == Kind::call; }
  bool is_marker() const { return kind >= Kind::begin_if; }
  bool is_immediate(std::size_t operand) const { return is_call() && std::cmp_equal(operand, op->immediate); }
  std::span<const Type> results() const;
  Type operand_type(std::size_t operand) const;
  friend bool operator==(const Instruction&, const Instruction&) = default;
};

struct Program {
  static constexpr std::size_t max_inputs = 26;
  static constexpr int max_trips = 64;
  /// With every loop unrolled.
  static constexpr std::size_t max_instructions = 1024;

  std::vector<Instruction> code;
  Operands outputs;
  /// The inputs that are kernel parameters, and so the same for all threads.
  std::bitset<max_inputs> uniform;
  /// `check_types` fills these in.
  std::vector<Type> inputs;
  std::vector<Type> results;

  /// Both return the instruction's first result.
  Operand append(Instruction instruction);
  Operand call(const Op& op, Operands operands) {
    return append({.op = &op, .operands = std::move(operands)});
  }
  Operands results_of(std::size_t instruction) const;
  /// Makes all results of a value's instruction the outputs, or else the input or constant itself.
  void give(const Operand& value) { outputs = value.is_result() ? results_of(value.index) : Operands{value}; }

  /// Whether it has nothing but calls.
  bool is_straight() const;
  /// Whether its outputs are the results of its last instruction, which is a call.
  bool ends_in_call() const;
  /// One more than the highest number of an input that it uses.
  std::size_t input_count() const;
  /// The position of the marker that ends the block which a marker opens.
  std::size_t end_of_block(std::size_t marker) const;
  /// Null unless the value is the result of a call.
  const Op* op_of(const Operand& value) const { return value.is_result() ? code[value.index].op : nullptr; }

  template <class Visit>
  void for_each_operand(const Visit& visit) {
    visit_operands(*this, visit);
  }
  template <class Visit>
  void for_each_operand(const Visit& visit) const {
    visit_operands(*this, visit);
  }
  friend bool operator==(const Program&, const Program&) = default;

 private:
  static void visit_operands(auto& self, const auto& visit) {
    for (auto& instruction : self.code) {
      for (auto& operand : instruction.operands) visit(operand);
    }
    for (auto& output : self.outputs) visit(output);
  }
};

/// Gives each input, and each value that control flow passes on, the type of its first use, or else u32.
/// Throws UserError if the widths do not fit together, or if the inputs have a gap.
void check_types(Program& program);

}  // namespace intrincheck
