// The statements that each language can print. lowering.hpp decides which a kernel needs.
#pragma once

#include "harness/kernel/kernel.hpp"

namespace intrincheck {

/// An expression of the language.
struct Value {
  std::string text;
  Type type;
};

using Values = std::vector<Value>;

/// Where a kernel finds one input.
struct InputPlace {
  /// Among all its inputs.
  std::size_t number = 0;
  std::size_t column = 0;
  Type type;
  InputMode mode = InputMode::loads;
};

struct Access {
  Space space = Space::local;
  /// 32 bits, of which those in `offset_mask` count.
  Value offset;
  Type type;
};

/// Predicate logic on two values of 32 bits, %1 and %2, for %0. Some of ptxas's passes run only in a kernel
/// that has such logic.
inline constexpr std::string_view unrelated_logic =
    "{ .reg .pred p, q; setp.ne.u32 p, %1, 0; setp.ne.u32 q, %2, 0; and.pred p, p, q; selp.u32 %0, 1, 0, p; "
    "setp.ne.u32 p, %0, 0; setp.lo.or.u32 p, %1, 7, p; selp.u32 %0, 1, 0, p; }";

/// An op's code with these results for @0, @1 and these operands for $0, $1.
std::string filled_in(std::string code, const Values& results, const Values& operands);

class Printer {
 public:
  Printer() = default;
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  virtual ~Printer() = default;

  virtual Value input(const InputPlace& place) = 0;
  virtual void output(const Value& value, std::size_t column, OutputMode mode) = 0;
  /// What a crowded or a located kernel writes after its results.
  virtual Value extra_output(OutputMode mode) = 0;

  virtual Value constant(Type type, const std::vector<Bits>& words, bool is_immediate) = 0;
  /// The same bits as another type of that width.
  virtual Value reinterpreted(const Value& value, Type type) = 0;
  virtual Values call(const Op& op, const Values& operands) = 0;

  /// Variables carry values out of blocks. Reading one copies it.
  virtual Value variable(Type type) = 0;
  virtual void assign(const Value& variable, const Value& value) = 0;
  virtual Value read(const Value& variable) = 0;
  virtual void begin_if(const Value& condition) = 0;
  virtual void begin_else() = 0;
  virtual void end_if() = 0;
  virtual void begin_loop() = 0;
  virtual void end_loop(const Value& goes_on, int max_trips) = 0;

  /// Global memory is in the output buffer, from this column on.
  virtual void declare(Space space, std::size_t column) = 0;
  virtual Value load(const Access& access) = 0;
  virtual void store(const Access& access, const Value& value) = 0;
};

}  // namespace intrincheck
