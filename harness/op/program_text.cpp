// Programs as text.
#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "harness/op/program.hpp"
#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr int max_depth = 32;
constexpr std::size_t digits_per_word = 16;

class Parser {
 public:
  Parser(std::string_view text, const Catalog& catalog, std::span<const Path> paths)
      : whole_(text), rest_(text), catalog_(catalog), paths_(paths) {}

  Expression parse_all() {
    Expression expression = parse(0);
    if (!trim(rest_).empty()) fail("text follows its end");
    return expression;
  }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    throw UserError(fmt::format("cannot read '{}': {}", printable(whole_), why));
  }

  bool take(char c) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  Expression parse(int depth) {
    if (depth > max_depth) fail(fmt::format("it nests more than {} deep", max_depth));
    const auto end = std::min(rest_.find_first_of("(),"), rest_.size());
    const std::string_view word = trim(rest_.substr(0, end));
    rest_.remove_prefix(end);
    if (!take('(')) return leaf(word);

    std::vector<Expression> arguments{parse(depth + 1)};
    while (take(',')) arguments.push_back(parse(depth + 1));
    if (!take(')')) fail("a ')' is missing");
    const Op& op = catalog_.resolve(word, paths_, arguments.size());
    if (op.operands.size() != arguments.size())
      fail(fmt::format("{} takes {}", op.id, counted(op.operands.size(), "operand")));
    return Expression::call(op, std::move(arguments));
  }

  Expression leaf(std::string_view word) const {
    if (word.size() == 1 && word.front() >= 'a' && word.front() <= 'z')
      return Expression::of_input(word.front() - 'a');
    auto words = parse_hex(word);
    if (!words)
      fail(fmt::format("'{}' is not a call, an input from a to z, or a constant such as 0x1f",
                       printable(word)));
    return Expression::of_constant(std::move(*words));
  }

  std::string_view whole_;
  std::string_view rest_;
  const Catalog& catalog_;
  std::span<const Path> paths_;
};

}  // namespace

std::string hex_of(std::span<const Bits> words, int digits) {
  while (words.size() > 1 && words.back() == 0) words = words.first(words.size() - 1);
  const int below = static_cast<int>(digits_per_word * (words.size() - 1));
  std::string text = fmt::format("0x{:0{}x}", words.back(), std::max(digits - below, 1));
  for (std::size_t i = words.size() - 1; i-- > 0;) text += fmt::format("{:016x}", words[i]);
  return text;
}

std::optional<std::vector<Bits>> parse_hex(std::string_view text) {
  if (text.size() < 3 || !(text.starts_with("0x") || text.starts_with("0X"))) return std::nullopt;
  text.remove_prefix(std::min(text.find_first_not_of('0', 2), text.size() - 1));
  std::vector<Bits> words;
  while (!text.empty()) {
    const std::string_view low = text.substr(text.size() - std::min(text.size(), digits_per_word));
    const auto [end, error] = std::from_chars(low.begin(), low.end(), words.emplace_back(), 16);
    if (error != std::errc{} || end != low.end()) return std::nullopt;
    text.remove_suffix(low.size());
  }
  return words;
}

std::string text_of(const Expression& expression) {
  if (expression.is_input()) return {static_cast<char>('a' + expression.input)};
  if (!expression.is_call()) return hex_of(expression.constant);
  std::string text = expression.op->id;
  char separator = '(';
  for (const Expression& argument : expression.arguments)
    text += std::exchange(separator, ',') + text_of(argument);
  return text + ")";
}

Expression parse_expression(std::string_view text, const Catalog& catalog, std::span<const Path> paths) {
  return Parser(text, catalog, paths).parse_all();
}

Program program_named(std::string_view name, const Catalog& catalog, std::span<const Path> paths,
                      std::optional<std::size_t> operands) {
  const std::string_view head = name.substr(0, name.find('@'));
  const Surroundings surroundings = Surroundings::parse(name.substr(head.size()));
  if (!contains(head, "("))
    return Program(plain_program(catalog.resolve(head, paths, operands)).root(), surroundings);
  // A name such as abs.f32 is on several paths, and the outermost op says which is meant.
  const Expression first = parse_expression(head, catalog, paths);
  return Program(first.is_call() ? parse_expression(head, catalog, std::array{first.op->path}) : first,
                 surroundings);
}

std::string outline_of(std::string text) {
  for (auto at = text.find("0x", 1); at != std::string::npos; at = text.find("0x", at + 1)) {
    if (text[at - 1] == '(' || text[at - 1] == ',') text.replace(at, text.find_first_of(",)", at) - at, "#");
  }
  return text;
}

}  // namespace intrincheck
