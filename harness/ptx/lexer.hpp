// Cuts PTX into words and punctuation.
#pragma once

#include <string_view>

namespace intrincheck::ptx {

/// Stands before the suite's own inline PTX, and so in the compiler's output.
inline constexpr std::string_view marker = "/* intrincheck */";

class Lexer {
 public:
  explicit Lexer(std::string_view source) : rest_(source) { advance(); }

  /// The next token: a word with its dots, a string, or one other character. Empty at the end.
  std::string_view peek() const { return token_; }
  /// Fails at the end.
  std::string_view take();
  bool take_if(std::string_view token);
  void expect(std::string_view token);
  /// Drops what is left of the line that the next token is on.
  void skip_line();

  int line() const { return line_; }
  /// Whether the next token is in inline PTX that begins with the suite's marker.
  bool marked() const { return marked_; }
  [[noreturn]] void fail(std::string_view why) const;

 private:
  void advance();
  bool skip_comment();

  std::string_view rest_;
  std::string_view token_;
  int line_ = 1;
  bool marked_ = false;
};

}  // namespace intrincheck::ptx
