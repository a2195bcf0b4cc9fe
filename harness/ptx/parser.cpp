#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <map>
#include <optional>
#include <ranges>

#include "harness/ptx/lexer.hpp"
#include "harness/ptx/syntax.hpp"
#include "harness/support/text.hpp"

namespace intrincheck::ptx {
namespace {

constexpr std::size_t max_nesting = 64;
constexpr std::size_t max_elements = std::size_t{1} << 24U;

std::optional<Space> space_named(std::string_view word) {
  static const std::map<std::string_view, Space> spaces{
      {".reg", Space::reg},       {".param", Space::param},   {".local", Space::local},
      {".shared", Space::shared}, {".global", Space::global}, {".const", Space::constant}};
  const auto found = spaces.find(word.substr(0, word.find('.', 1)));
  return found == spaces.end() ? std::nullopt : std::optional(found->second);
}

bool starts_with_digit(std::string_view word) {
  return !word.empty() && word.front() >= '0' && word.front() <= '9';
}

/// The names of one pair of braces. `%r<9>` declares %r0 to %r8, each of which gets a variable on first use.
struct Scope {
  std::map<std::string_view, std::size_t> names;
  std::map<std::string_view, Variable> ranges;
  std::size_t number = 0;
  std::size_t first_instruction = 0;
  std::vector<std::string_view> labels;
};

class Parser {
 public:
  explicit Parser(std::string_view source) : lexer_(source) {}

  Module parse_module() {
    while (!lexer_.peek().empty()) {
      const std::string_view word = lexer_.peek();
      if (word == ".entry" || word == ".func") {
        parse_function();
      } else if (space_named(word)) {
        parse_declaration([this](std::string_view, Variable variable,
                                 bool) { module_.variables.push_back(std::move(variable)); },
                          true);
      } else if (word == ".visible" || word == ".extern" || word == ".weak" || word == ".common") {
        lexer_.take();
      } else if (word == ".section") {
        while (lexer_.take() != "}") {
        }
      } else if (word.starts_with('.')) {
        lexer_.skip_line();
      } else {
        lexer_.fail("expected a directive, not '" + printable(word, 40) + "'");
      }
    }
    return std::move(module_);
  }

 private:
  Operand parse_number() {
    const bool negative = lexer_.take_if("-");
    const std::string_view word = lexer_.take();
    std::string_view digits = word.ends_with('U') ? word.substr(0, word.size() - 1) : word;
    Operand number{Operand::Kind::integer};
    if (contains(word, ".")) {
      double value = 0;
      if (std::from_chars(word.begin(), word.end(), value).ptr != word.end())
        lexer_.fail("cannot read the number " + printable(word, 40));
      return {Operand::Kind::f64, std::bit_cast<Bits>(negative ? -value : value)};
    }
    int base = digits.size() > 1 && digits.front() == '0' ? 8 : 10;
    if (const auto letter = base == 8 ? std::string_view("xXfFdDbB").find(digits[1]) : std::string_view::npos;
        letter != std::string_view::npos) {
      constexpr std::array kinds{Operand::Kind::integer, Operand::Kind::f32, Operand::Kind::f64,
                                 Operand::Kind::integer};
      number.kind = kinds.at(letter / 2);
      base = letter < 6 ? 16 : 2;
      digits.remove_prefix(2);
    }
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number.value, base);
    if (error != std::errc{} || end != digits.end())
      lexer_.fail("cannot read the number " + printable(word, 40));
    if (negative && number.kind == Operand::Kind::integer) number.value = -number.value;
    if (negative && number.kind != Operand::Kind::integer)
      number.value ^= (number.kind == Operand::Kind::f32 ? f32 : f64).sign_bit();
    return number;
  }

  std::size_t parse_count() {
    const Bits count = parse_number().value;
    if (count > max_elements) lexer_.fail("a size is above the limit of " + with_commas(max_elements));
    return count;
  }

  Variable parse_attributes() {
    Variable variable;
    variable.space = space_named(lexer_.peek()).value_or(Space::reg);
    if (!space_named(lexer_.peek()))
      lexer_.fail("expected a state space before '" + printable(lexer_.peek(), 40) + "'");
    bool is_pointer = false;
    while (lexer_.peek().starts_with('.')) {
      for (const std::string_view word : split(lexer_.take(), ".")) {
        is_pointer = is_pointer || word == "ptr";
        if (const auto type = parse_type(word)) variable.bits = type->width;
        if (word == "v2" || word == "v4") variable.elements = word.back() - '0';
        if (word != "align") continue;
        const std::size_t alignment = parse_count();
        if (!is_pointer) variable.alignment = alignment;
      }
    }
    variable.alignment = std::max({variable.alignment, variable.bytes(), std::size_t{1}});
    return variable;
  }

  void parse_initializer(Variable& variable) {
    // An address among the values counts as zero: only the tables of numbers matter here.
    while (lexer_.peek() != ";") {
      if (starts_with_digit(lexer_.peek()) || lexer_.peek() == "-") {
        variable.initial.push_back(parse_number().value);
      } else {
        lexer_.take();
      }
    }
    variable.elements = std::max(variable.elements, variable.initial.size());
  }

  template <class Declare>
  void parse_declaration(Declare declare, bool is_statement) {
    const Variable shape = parse_attributes();
    do {
      Variable variable = shape;
      const std::string_view name = lexer_.take();
      variable.name = name;
      const bool is_range = lexer_.take_if("<");
      if (is_range) {
        variable.elements = parse_count();
        lexer_.expect(">");
      }
      while (lexer_.take_if("[")) {
        if (lexer_.peek() != "]")
          variable.elements = std::min(variable.elements * parse_count(), max_elements);
        lexer_.expect("]");
      }
      if (lexer_.take_if("=")) parse_initializer(variable);
      declare(name, std::move(variable), is_range);
    } while (is_statement && lexer_.take_if(","));
    if (is_statement) lexer_.expect(";");
  }

  void parse_local(bool is_statement) {
    parse_declaration(
        [this](std::string_view name, Variable variable, bool is_range) {
          if (is_range) {
            scopes_.back().ranges[name] = std::move(variable);
          } else {
            scopes_.back().names[name] = function_.variables.size();
            function_.variables.push_back(std::move(variable));
          }
        },
        is_statement);
  }

  std::size_t parse_parameters() {
    const std::size_t before = function_.variables.size();
    if (lexer_.take_if("(") && !lexer_.take_if(")")) {
      do parse_local(false);
      while (lexer_.take_if(","));
      lexer_.expect(")");
    }
    return function_.variables.size() - before;
  }

  std::optional<std::size_t> look_up(std::string_view name) {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    for (Scope& scope : std::views::reverse(scopes_)) {
      if (const auto found = scope.names.find(name); found != scope.names.end()) return found->second;
      const auto range = scope.ranges.find(stem);
      if (range == scope.ranges.end() || stem == name) continue;
      function_.variables.push_back({std::string(name), Space::reg, range->second.bits});
      return scope.names[name] = function_.variables.size() - 1;
    }
    return std::nullopt;
  }

  Operand parse_simple() {
    if (starts_with_digit(lexer_.peek())) return parse_number();
    if (lexer_.peek() == "-") {
      Lexer ahead = lexer_;
      ahead.take();
      if (starts_with_digit(ahead.peek())) return parse_number();
    }
    const bool negated = lexer_.take_if("!") || lexer_.take_if("-");
    const std::string_view word = lexer_.take();
    if (word == "_") return {};
    const auto dot = std::min(word.find('.'), word.size());
    if (const auto variable = look_up(word.substr(0, dot))) {
      return {Operand::Kind::variable, *variable, std::string(word.substr(std::min(dot + 1, word.size()))),
              negated};
    }
    return {Operand::Kind::symbol, 0, std::string(word), negated};
  }

  Operand parse_operand() {
    if (lexer_.take_if("[")) {
      Operand address{.kind = Operand::Kind::address, .parts = {parse_simple()}};
      if (lexer_.take_if("+") || lexer_.peek() == "-") address.value = parse_number().value;
      lexer_.expect("]");
      return address;
    }
    Operand list{Operand::Kind::list};
    if (lexer_.peek() == "{" || lexer_.peek() == "(") {
      const std::string_view close = lexer_.take() == "{" ? "}" : ")";
      while (!lexer_.take_if(close)) {
        if (!list.parts.empty()) lexer_.expect(",");
        list.parts.push_back(parse_simple());
      }
      return list;
    }
    Operand first = parse_simple();
    if (!lexer_.take_if("|")) return first;
    list.parts = {std::move(first), parse_simple()};
    return list;
  }

  void parse_instruction() {
    Instruction instruction{.marked = lexer_.marked()};
    if (lexer_.take_if("@")) instruction.guard = parse_simple();
    const std::string_view word = lexer_.take();
    if (lexer_.take_if(":")) {
      scopes_.back().labels.push_back(word);
      instruction.operands.push_back({Operand::Kind::symbol, 0, std::string(word)});
    } else {
      instruction.opcode = word;
      while (lexer_.peek().starts_with('.')) instruction.opcode += lexer_.take();
      while (!lexer_.take_if(";")) {
        if (!instruction.operands.empty()) lexer_.expect(",");
        instruction.operands.push_back(parse_operand());
      }
    }
    function_.body.push_back(std::move(instruction));
  }

  /// Labels are local to their braces, so those of an inner block get names of their own.
  void close_scope() {
    Scope& scope = scopes_.back();
    std::ranges::sort(scope.labels);
    for (std::size_t i = scope.first_instruction; !scope.labels.empty() && i < function_.body.size(); ++i) {
      for (Operand& operand : function_.body[i].operands) {
        if (operand.kind == Operand::Kind::symbol &&
            std::ranges::binary_search(scope.labels, std::string_view(operand.text))) {
          operand.text += "#" + std::to_string(scope.number);
        }
      }
    }
    scopes_.pop_back();
  }

  void parse_body() {
    for (std::size_t opened = 0; opened == 0 || scopes_.size() > 1;) {
      const std::string_view word = lexer_.peek();
      function_.last_line = lexer_.line();
      if (lexer_.take_if("{")) {
        if (scopes_.size() > max_nesting)
          lexer_.fail("braces nest deeper than the limit of " + std::to_string(max_nesting));
        scopes_.push_back({.number = opened++, .first_instruction = function_.body.size()});
      } else if (lexer_.take_if("}")) {
        close_scope();
      } else if (space_named(word)) {
        parse_local(true);
      } else if (word.starts_with('.')) {
        lexer_.skip_line();
      } else if (!lexer_.take_if(";")) {
        parse_instruction();
      }
    }
  }

  void parse_function() {
    function_ = {.first_line = lexer_.line()};
    scopes_.assign(1, {});
    function_.is_kernel = lexer_.take() == ".entry";
    function_.result_count = parse_parameters();
    function_.name = lexer_.take();
    function_.parameter_count = parse_parameters();
    while (lexer_.peek() != "{") {
      if (lexer_.take() == ";") return;
    }
    parse_body();
    module_.functions.push_back(std::move(function_));
  }

  Lexer lexer_;
  Module module_;
  Function function_;
  std::vector<Scope> scopes_;
};

}  // namespace

const Function* Module::find(std::string_view name) const {
  const auto found = std::ranges::find(functions, name, &Function::name);
  return found == functions.end() ? nullptr : &*found;
}

Module parse(std::string_view source) {
  if (source.size() > max_source_bytes)
    throw SyntaxError("the PTX is larger than the limit of " + std::to_string(max_source_bytes >> 20U) +
                      " MiB");
  return Parser(source).parse_module();
}

}  // namespace intrincheck::ptx
