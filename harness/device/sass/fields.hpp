// An instruction's modifiers and operands, for code that gives it a meaning. Whatever that code does not ask
// about makes the instruction unknown, so nothing is ever guessed.
#pragma once

#include <set>

#include "harness/device/sass/syntax.hpp"

namespace intrincheck::sass {

class Fields {
 public:
  explicit Fields(const Syntax& syntax);

  std::string_view opcode() const { return opcode_; }
  const Syntax& syntax() const { return syntax_; }

  /// Whether it has the modifier. Each is found once, in the order printed.
  bool has(std::string_view modifier);
  /// Takes modifiers that change no value.
  void ignore(std::initializer_list<std::string_view> modifiers);

  /// The value for the first modifier that is among the choices.
  template <class T>
  T pick(std::initializer_list<std::pair<std::string_view, T>> choices,
         std::optional<T> otherwise = std::nullopt) {
    for (const std::string_view modifier : unread_) {
      for (const auto& [name, value] : choices) {
        if (name == modifier && has(name)) return value;
      }
    }
    if (!otherwise) refuse();
    return *otherwise;
  }

  /// The position of the next operand that has not been taken.
  std::size_t take();
  /// How many operands are left.
  std::size_t left() const { return syntax_.operands.size() - next_; }
  /// Whether the operand that many after the next is a predicate.
  bool has_predicate(std::size_t ahead = 0) const {
    return ahead < left() && operand(next_ + ahead).is_predicate();
  }
  const Operand& operand(std::size_t position) const { return syntax_.operands.at(position); }
  /// Whether an operand has a prefix or a suffix.
  bool marked(std::size_t position, std::string_view mark);

  /// Refuses the instruction unless all of it has been asked about.
  void require_all_read() const;
  /// Throws CannotRun.
  [[noreturn]] static void refuse();

 private:
  const Syntax& syntax_;
  std::string_view opcode_;
  std::vector<std::string_view> unread_;
  std::size_t next_ = 0;
  std::set<const std::string*> read_marks_;
};

}  // namespace intrincheck::sass
