#include "harness/ptx/lexer.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include "harness/ptx/syntax.hpp"
#include "harness/support/text.hpp"

namespace intrincheck::ptx {
namespace {

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '.' || c == '_' || c == '%' || c == '$';
}

std::size_t token_length(std::string_view text) {
  if (text.empty()) return 0;
  if (text.front() == '"') return std::min(text.find_first_of("\"\n", 1), text.size() - 1) + 1;
  std::size_t length = 0;
  while (length < text.size()) {
    if (is_word_character(text[length])) {
      ++length;
    } else if (length > 0 && text.substr(length).starts_with("::")) {
      length += 2;
    } else {
      break;
    }
  }
  return std::max<std::size_t>(length, 1);
}

}  // namespace

bool Lexer::skip_comment() {
  const bool is_block = rest_.starts_with("/*");
  if (!is_block && !rest_.starts_with("//")) return false;
  const auto end = is_block ? rest_.find("*/", 2) : rest_.find('\n');
  const std::string_view comment = rest_.substr(0, is_block && end != std::string_view::npos ? end + 2 : end);
  if (comment == marker) marked_ = true;
  if (contains(comment, "end inline asm")) marked_ = false;
  line_ += static_cast<int>(std::ranges::count(comment, '\n'));
  rest_.remove_prefix(comment.size());
  return true;
}

void Lexer::advance() {
  while (!rest_.empty()) {
    if (std::isspace(static_cast<unsigned char>(rest_.front())) != 0 || rest_.front() == '\0') {
      line_ += rest_.front() == '\n' ? 1 : 0;
      rest_.remove_prefix(1);
    } else if (rest_.front() != '/' || !skip_comment()) {
      break;
    }
  }
  token_ = rest_.substr(0, token_length(rest_));
  rest_.remove_prefix(token_.size());
}

std::string_view Lexer::take() {
  const std::string_view token = token_;
  if (token.empty()) fail("the text ends too early");
  advance();
  return token;
}

bool Lexer::take_if(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!take_if(token)) fail("expected '" + std::string(token) + "' before '" + printable(token_, 40) + "'");
}

void Lexer::skip_line() {
  rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
  advance();
}

void Lexer::fail(std::string_view why) const {
  throw SyntaxError("PTX line " + std::to_string(line_) + ": " + std::string(why));
}

}  // namespace intrincheck::ptx
