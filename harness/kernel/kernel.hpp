// What is compiled and launched: one program or several, and where their values come from and go.
#pragma once

#include <deque>
#include <memory>

#include "harness/kernel/program.hpp"
#include "harness/kernel/surroundings.hpp"

namespace intrincheck {

inline constexpr std::size_t threads_per_block = 256;
/// How many cases a launch of a packed kernel on the asm path computes. Its code has that number built in.
inline constexpr std::size_t packed_cases = 512;

/// Words as one value, the lowest first.
Term joined_words(const Terms& words);
/// Values of these types, from the columns that hold their words.
Terms column_terms(std::span<const Type> types);

class Kernel {
 public:
  static constexpr std::size_t max_programs = 64;

  /// Throws UserError if the program's types do not fit together, or do not suit the surroundings.
  explicit Kernel(Program program, Surroundings surroundings = {});
  /// The programs of these kernels in turn, each with inputs and results of its own. Throws UserError unless
  /// they are of one path and `can_pack`.
  static Kernel packed(std::span<const Kernel* const> kernels);

  /// The same kernel with the contracts that a compiler's flags document.
  Kernel under(const FloatFlags& flags) const;

  std::size_t program_count() const { return programs_.size(); }
  const Program& program(std::size_t number = 0) const { return *programs_.at(number); }
  /// A kernel of just that program.
  Kernel part(std::size_t number) const;
  Surroundings surroundings() const { return surroundings_; }
  bool is_packed() const { return is_packed_; }
  bool can_pack() const;
  /// Whether its source is PTX, which needs no front end and so compiles five times as fast.
  bool is_ptx() const { return is_packed_ && path() == Path::inline_asm; }

  /// The last op of its first program, which names its results in a report.
  const Op& op() const { return *op_; }
  /// Every op, each once, in the order of the code.
  std::vector<const Op*> ops() const;
  Path path() const { return op().path; }
  Targets targets() const;
  bool has_loop() const;
  bool uses(Space space) const;

  /// Of all its programs in turn.
  const std::vector<Type>& inputs() const { return is_packed_ ? inputs_ : program().inputs; }
  const std::vector<Type>& results() const { return is_packed_ ? results_ : program().results; }
  std::size_t input_words() const { return words_in(inputs()); }
  /// The type of each word of the results.
  std::vector<Type> result_words() const;
  /// The results, and then what else the kernel keeps in its output buffer.
  std::vector<Type> output_types() const;
  bool is_uniform(std::size_t input) const;
  /// Whether any input is uniform, so that each case is a launch of its own.
  bool has_parameters() const;

  /// Whether it is one op on its own loaded inputs, apart from an operand that has to be constant.
  bool is_plain() const { return is_one_op_ && surroundings_.are_plain() && !has_parameters(); }
  /// Whether the reference claims to know which of the allowed results sm_90 gives.
  bool is_observed() const {
    return is_plain() && path() != Path::ir && !op().reports_fusion && op().is_observed &&
           targets().includes(observed_arch);
  }
  /// Whether the full tier sweeps it. Others that are plain get more seeded cases, except on the ir path.
  bool has_sweep() const;
  /// The op's id if that says it all, else the whole text.
  std::string name() const;
  std::string text() const;

  /// The bound that judges it, or null. A bounded op is judged only on inputs of its own.
  const Approximation* approximation() const { return is_one_op_ ? op().approximation.get() : nullptr; }
  /// The bounds on its result, under the same condition.
  std::optional<Interval> interval(const Terms& inputs) const;
  InputSpec spec() const;
  /// One program's share of the values of all inputs.
  Terms inputs_of(std::size_t number, const Terms& all) const;
  Terms input_terms() const { return column_terms(inputs()); }

  friend bool operator==(const Kernel& a, const Kernel& b);

 private:
  Kernel() = default;
  void describe();

  std::vector<std::shared_ptr<const Program>> programs_;
  Surroundings surroundings_;
  bool is_packed_ = false;
  bool is_one_op_ = false;
  const Op* op_ = nullptr;
  /// Only if it is packed.
  std::vector<Type> inputs_;
  std::vector<Type> results_;
  /// The ops that `under` made.
  std::shared_ptr<const std::deque<Op>> adapted_;
};

/// The op on inputs of its own. An operand that has to be constant is `immediate`.
Kernel plain_kernel(const Op& op, Bits immediate = 0);
/// The kernels that test an op: the plain one, or one for each value of its immediate operand.
std::vector<Kernel> kernels_for(const Op& op);

}  // namespace intrincheck
