// What a kernel computes: an expression of ops over inputs and constants.
#pragma once

#include <span>

#include "harness/op/catalog.hpp"
#include "harness/op/surroundings.hpp"

namespace intrincheck {

/// A call of an op, an input, or a constant. A call that feeds another gives it its first result.
struct Expression {
  const Op* op = nullptr;
  std::vector<Expression> arguments;
  int input = -1;
  /// The words of a constant, the lowest first.
  std::vector<Bits> constant;

  static Expression call(const Op& op, std::vector<Expression> arguments) {
    return {&op, std::move(arguments)};
  }
  static Expression of_input(int number) { return {.input = number}; }
  static Expression of_constant(std::vector<Bits> words) { return {.constant = std::move(words)}; }

  bool is_call() const { return op != nullptr; }
  bool is_input() const { return input >= 0; }

  friend bool operator==(const Expression&, const Expression&) = default;
};

/// "max.s32(a,neg.s32(0x5))"
std::string text_of(const Expression& expression);

/// Reads what `text_of` writes, looking ops up on the paths in order. Throws UserError.
Expression parse_expression(std::string_view text, const Catalog& catalog, std::span<const Path> paths);

/// The outcomes of an expression. Where an inner call has more than one allowed result, they are unspecified.
Outcomes outcomes_of(const Expression& expression, const Terms& inputs);

/// What the expression gives if each op that has a traced defect shows it. Nothing if none has.
std::optional<Outcomes> traced_outcomes_of(const Expression& expression, const Terms& inputs);

class Program {
 public:
  /// Each input gets the type of its first use. Throws UserError if the widths do not fit together, or if the
  /// inputs are not a, b, c and so on without a gap.
  explicit Program(Expression root, Surroundings surroundings = {});

  /// The same program with the contracts that a compiler's flags document.
  Program under(const FloatFlags& flags) const;

  const Expression& root() const { return root_; }
  Surroundings surroundings() const { return surroundings_; }
  /// The last op, whose results are the program's.
  const Op& op() const { return *root_.op; }
  /// Every op, each once, the innermost first.
  std::vector<const Op*> ops() const;
  const std::vector<Type>& inputs() const { return inputs_; }
  const std::vector<Type>& results() const { return op().results; }
  Path path() const { return op().path; }
  Targets targets() const;

  /// Whether it is one op on its own loaded inputs, apart from an operand that has to be constant.
  bool is_plain() const;
  /// Whether the reference claims to know which of the allowed results sm_90 gives.
  bool is_observed() const {
    return is_plain() && path() != Path::ir && !op().reports_fusion && op().is_observed &&
           targets().includes(observed_arch);
  }
  /// The op's id if that says it all, else the whole text.
  std::string name() const;
  std::string text() const { return text_of(root_) + surroundings_.suffix(); }
  /// The bound that judges it, or null. A bounded op is judged only on inputs of its own.
  const Approximation* approximation() const;
  /// The bounds on its result, under the same condition.
  std::optional<Interval> interval(const Terms& inputs) const;

  /// Whether the full tier sweeps it. Others that are plain get more seeded cases, except on the ir path.
  bool has_sweep() const;
  InputSpec spec() const;

  /// The inputs as terms, from the columns that hold their words.
  Terms input_terms() const;
  std::size_t input_words() const;
  /// The type of each word of the results.
  std::vector<Type> result_words() const;
  /// Cuts the outcomes of the results into one for each word.
  Outcomes in_words(const Outcomes& outcomes) const;

 private:
  Expression root_;
  Surroundings surroundings_;
  std::vector<Type> inputs_;
  /// The ops that `under` made.
  std::shared_ptr<const std::deque<Op>> adapted_;
};

/// The program that a name stands for: an op, or an expression with its surroundings. The number of operands
/// picks between ops that are spelled alike. Throws UserError.
Program program_named(std::string_view name, const Catalog& catalog, std::span<const Path> paths,
                      std::optional<std::size_t> operands = std::nullopt);

/// The op on inputs of its own.
Program plain_program(const Op& op);
/// The programs that test an op: the plain one, or one for each value of its immediate operand.
std::vector<Program> programs_for(const Op& op);

/// The first value of a list of words, the lowest first, as "0x..." with `digits` at least.
std::string hex_of(std::span<const Bits> words, int digits = 1);
/// Reads hexadecimal digits after "0x" into as many words as they need.
std::optional<std::vector<Bits>> parse_hex(std::string_view text);

/// A program's text with its constants left out.
std::string outline_of(std::string text);

}  // namespace intrincheck
