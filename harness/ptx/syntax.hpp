// PTX as the parser hands it on, with every name resolved to its declaration.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "reference/format.hpp"

namespace intrincheck::ptx {

enum class Space : std::uint8_t { reg, param, local, shared, global, constant };

struct Variable {
  std::string name;
  Space space = Space::reg;
  /// The width of one element.
  int bits = 0;
  std::size_t elements = 1;
  std::size_t alignment = 1;
  std::vector<Bits> initial;

  std::size_t bytes() const { return elements * static_cast<std::size_t>(bits) / 8; }
};

struct Operand {
  enum class Kind : std::uint8_t {
    variable,  ///< One of the function's: a register, a parameter or a local array.
    symbol,    ///< A label, a function, a special register or a variable of the module.
    integer,
    f32,
    f64,
    address,  ///< [parts[0] + value]
    list,     ///< {a, b}, (a, b) or a|b
    sink,
  };
  Kind kind = Kind::sink;
  /// The number's bits, the variable's position in its function, or the address's offset.
  Bits value = 0;
  /// A symbol's name, or the selector after a register: "b0".
  std::string text;
  /// Written with ! or -.
  bool negated = false;
  std::vector<Operand> parts;
};

struct Instruction {
  /// With all its modifiers. Empty for a label, whose name is its one operand.
  std::string opcode;
  std::vector<Operand> operands;
  /// The predicate that it runs under, or a sink.
  Operand guard;
  /// It stands in inline PTX that this suite wrote.
  bool marked = false;

  std::string_view stem() const { return std::string_view(opcode).substr(0, opcode.find('.')); }
};

struct Function {
  std::string name;
  bool is_kernel = false;
  /// The results come first, then the parameters, then what the body declares.
  std::vector<Variable> variables;
  std::size_t result_count = 0;
  std::size_t parameter_count = 0;
  std::vector<Instruction> body;
  int first_line = 0;
  int last_line = 0;
};

struct Module {
  std::vector<Variable> variables;
  /// Only those with a body.
  std::vector<Function> functions;

  const Function* find(std::string_view name) const;
};

class SyntaxError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr std::size_t max_source_bytes = std::size_t{64} << 20U;

/// Throws SyntaxError, naming the line.
Module parse(std::string_view source);

}  // namespace intrincheck::ptx
