// One SASS instruction, as nvdisasm prints it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/toolchain/cubin.hpp"
#include "reference/format.hpp"

namespace intrincheck::sass {

struct Operand {
  enum class Kind : std::uint8_t {
    reg,
    uniform,
    predicate,
    uniform_predicate,
    all_predicates,
    all_uniform_predicates,
    barrier,
    special,  ///< Such as SR_TID.X.
    immediate,
    constant,  ///< c[number][parts + value]
    address,   ///< [parts + value]
  };

  Kind kind = Kind::immediate;
  /// A register's number, or a constant's bank. RZ and PT have none.
  std::optional<int> number;
  /// An integer immediate, or an offset.
  Bits value = 0;
  /// An immediate that is printed in decimal.
  std::optional<double> real;
  /// "-", "~", "|" for an absolute value, and each suffix. "!" is "~" too.
  std::vector<std::string> marks;
  std::string name;
  std::vector<Operand> parts;

  bool is_predicate() const { return kind == Kind::predicate || kind == Kind::uniform_predicate; }
  /// RZ, URZ, PT or UPT.
  bool is_fixed() const { return kind <= Kind::uniform_predicate && !number; }
};

struct Syntax {
  std::optional<Operand> guard;
  /// With its modifiers: "ISETP.GE.AND".
  std::string form;
  std::vector<Operand> operands;
  /// The field of the instruction word that holds an immediate. The text leaves out the payload of a NaN.
  std::uint32_t immediate_bits = 0;
  /// Its address among the words that nvdisasm was given, from which it counted a branch's target.
  Bits address = 0;
};

/// Throws CannotRun for text that it cannot read.
Syntax parse(std::string_view text, InstructionWord word, Bits address);

/// The opcode and modifiers in an instruction's text.
std::string_view form_in(std::string_view text);

}  // namespace intrincheck::sass
