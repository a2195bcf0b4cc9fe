// A shape of calls to look for in a kernel. docs/known-issues.md gives the grammar.
#pragma once

#include <map>

#include "harness/kernel/kernel.hpp"

namespace intrincheck {

/// One operand of one instruction.
struct Use {
  std::uint32_t instruction = 0;
  std::uint32_t operand = 0;

  const Operand& in(const Program& program) const { return program.code[instruction].operands[operand]; }
  Type type_in(const Program& program) const { return program.code[instruction].operand_type(operand); }
  friend auto operator<=>(const Use&, const Use&) = default;
};

struct Match {
  /// The program's number in its kernel, and the position of the outermost call.
  std::size_t program = 0;
  std::uint32_t root = 0;
  /// By number: 0 is a.
  std::map<std::size_t, Use> variables;
  /// What the pattern marks with '!'.
  std::vector<Use> marked;
  bool marks_surroundings = false;
};

class Pattern {
 public:
  struct Node {
    enum class Kind : std::uint8_t { anything, constant, call };

    Kind kind = Kind::anything;
    std::optional<std::size_t> variable;
    bool is_marked = false;
    /// Of a constant, unless any will do.
    std::optional<Bits> value;
    std::vector<std::string> globs;
    std::vector<Node> operands;
    bool is_unordered = false;
  };

  /// Throws UserError.
  explicit Pattern(std::string_view text);

  /// In the order of the code.
  std::vector<Match> matches(const Kernel& kernel) const;
  bool has_mark() const { return has_mark_; }
  /// A pattern that names no variable has the operands of its outermost call as a, b, c and so on.
  bool may_bind(std::size_t variable) const { return variables_.none() || variables_[variable]; }

 private:
  class Parser;

  Node root_;
  /// The kernel must have one of these suffixes.
  std::vector<std::string> suffixes_;
  bool marks_surroundings_ = false;
  bool has_mark_ = false;
  std::bitset<Program::max_inputs> variables_;
};

}  // namespace intrincheck
