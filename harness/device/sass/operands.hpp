// The operands of an instruction that only computes, as terms. Each call takes the next operand.
#pragma once

#include "harness/device/sass/fields.hpp"
#include "reference/term.hpp"

namespace intrincheck::sass {

/// Where one input or output of a formula lies in an instruction.
struct Binding {
  /// How an immediate gives the word: as printed, as encoded, as a printed f64, or encoded as the upper of
  /// two.
  enum class Literal : std::uint8_t { integer, field, f64, upper };

  std::size_t operand = 0;
  /// Which 32 bits of it, or which predicate of all.
  int word = 0;
  Literal literal = Literal::integer;
};

class Operands : public Fields {
 public:
  using Fields::Fields;

  /// A destination, which gets its value later.
  struct Result {
    std::optional<std::size_t> operand;
  };

  Result result() { return {take()}; }
  /// A destination that is printed only when it is used.
  Result predicate_result() { return has_predicate() ? result() : Result{}; }
  void set(Result result, const Term& value, int words = 1);

  /// The double-precision unit leaves the sign of a NaN alone, in operands of any format.
  void use_double_precision_unit() { is_double_precision_ = true; }

  Term bits(int words = 1) { return bits_at(take(), words); }
  /// With ~, and with - as ~x + 1, so that the negation of 0 carries.
  Term addend(int words = 1);
  /// Applies an operand's - or ~ to another value.
  Term with_sign_of(std::size_t position, const Term& value, int words = 1);
  /// A value of 32 or 64 bits. It is negated without wrapping.
  Term integer(Format format);
  Term truth();
  /// An f32 or an f64, with its absolute value and negation.
  Term number(Format format);
  /// The two lanes of a pair of halves, low first.
  Terms halves(Format format);
  /// One half or byte of a register, which a suffix chooses; or a whole f32, f64 or integer.
  Term part(Format format);

  Term bits_at(std::size_t position, int words = 1, Binding::Literal literal = Binding::Literal::integer);
  /// The lanes of an f32 or of a pair of halves, before the absolute value and the negation.
  Terms plain_lanes(std::size_t position, Format format);
  Term with_float_sign_of(std::size_t position, Format format, const Term& bits);

  const std::vector<Binding>& inputs() const { return inputs_; }
  const std::vector<Binding>& outputs() const { return outputs_; }
  const Terms& values() const { return values_; }

 private:
  Term input(Binding binding, int width);

  std::vector<Binding> inputs_;
  std::vector<Binding> outputs_;
  Terms values_;
  bool is_double_precision_ = false;
};

inline constexpr int predicate_count = 7;

}  // namespace intrincheck::sass
