// Translates SASS instructions for the machine, one at a time.
#pragma once

#include "harness/device/sass/emitter.hpp"
#include "harness/device/sass/meanings.hpp"

namespace intrincheck::sass {

/// Any thread may call it.
class Translator {
 public:
  Translator();

  /// An instruction that it does not know stops only a launch that reaches it. The result points into the
  /// translator.
  machine::Instruction translate(std::string_view text, InstructionWord word, Bits address);

 private:
  /// What all instructions share that differ only in their registers' numbers and their immediates.
  struct Shape {
    Formula formula;
    std::vector<Binding> inputs;
    std::vector<Binding> outputs;
  };

  const Shape& shape_of(const Syntax& syntax, void (*meaning)(Operands&));
  std::vector<machine::Operation> operations_of(const Syntax& syntax);

  Meanings meanings_;
  Actions actions_;
  machine::Formulas formulas_;
  std::mutex mutex_;
  std::unordered_map<std::string, Shape> shapes_;
};

}  // namespace intrincheck::sass
