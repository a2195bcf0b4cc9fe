// Reads kernels from text.
#include <algorithm>
#include <cctype>
#include <ranges>

#include <fmt/format.h>

#include "harness/kernel/rewrite.hpp"
#include "harness/kernel/text.hpp"
#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

using Kind = Instruction::Kind;

constexpr int max_depth = 64;
constexpr std::size_t max_values = 16;
constexpr std::size_t max_text = std::size_t{1} << 20U;

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// "load.shared.b16", without its operands.
std::optional<Instruction> access_named(std::string_view word) {
  const std::vector<std::string_view> parts = split(word, ".");
  if (parts.size() != 3 || (parts[0] != "load" && parts[0] != "store")) return std::nullopt;
  const auto* const space = std::ranges::find(space_names, parts[1]);
  for (const int width : {8, 16, 32, 64}) {
    if (space != space_names.end() && parts[2] == fmt::format("b{}", width))
      return Instruction{.kind = parts[0] == "load" ? Kind::load : Kind::store,
                         .types = {scalar(unsigned_format(width))},
                         .space = static_cast<Space>(space - space_names.begin())};
  }
  return std::nullopt;
}

class Parser {
 public:
  Parser(std::string_view text, const Catalog& catalog, std::span<const Path> paths)
      : whole_(text), rest_(text), catalog_(catalog), paths_(paths) {}

  Program take() {
    if (whole_.size() > max_text) fail(fmt::format("it is longer than the limit of {} bytes", max_text));
    program_.outputs = block(true);
    if (!trim(rest_).empty()) fail("text follows its end");
    if (program_.outputs.empty()) fail("it must end with its results");
    if ((program_.uniform & per_thread_).any())
      fail("an input is written with both a small and a capital letter");
    normalise(program_);
    return std::move(program_);
  }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    throw UserError(fmt::format("cannot read '{}': {}", printable(whole_), why));
  }

  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(fmt::format("a '{}' is missing", token));
  }

  std::string_view word() {
    const auto end = std::min(rest_.find_first_of("(),;{}"), rest_.size());
    return trim(std::exchange(rest_, rest_.substr(end)).substr(0, end));
  }

  /// Takes "x =" or "x, y =". Empty if that is not what comes next.
  std::vector<std::string_view> bound_names() {
    const std::string_view before = rest_;
    std::vector<std::string_view> names;
    do {
      rest_ = trim(rest_);
      names.emplace_back(rest_.begin(), std::ranges::find_if_not(rest_, is_name_character));
      rest_.remove_prefix(names.back().size());
    } while (names.size() <= max_values && take(","));
    const auto is_name = [](std::string_view name) {
      return !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
             name != "operator";
    };
    if (std::ranges::all_of(names, is_name) && take("=")) return names;
    rest_ = before;
    return {};
  }

  bool is_at_end_of_block() { return trim(rest_).empty() || trim(rest_).front() == '}'; }

  /// Statements, and then the values that they give.
  Operands block(bool is_outermost = false) {
    while (!is_at_end_of_block()) {
      const std::vector<std::string_view> names = bound_names();
      Operands values = expression();
      if (names.empty() && !values.empty()) return last_values(std::move(values), is_outermost);
      if (names.size() > values.size())
        fail(fmt::format("{} for {}", counted(names.size(), "name"), counted(values.size(), "value")));
      for (std::size_t i = 0; i < names.size(); ++i) names_.emplace_back(names[i], values[i]);
      if (!is_at_end_of_block()) expect(";");
    }
    return {};
  }

  /// One call at the end of a program gives all its results, and elsewhere its first.
  Operands last_values(Operands first, bool is_outermost) {
    const bool is_list = trim(rest_).starts_with(',');
    if (is_list || (!is_outermost && program_.op_of(first.front()) != nullptr)) first.resize(1);
    while (take(",") && first.size() <= max_values) first.push_back(value());
    if (first.size() > max_values) fail(fmt::format("a list has more than {} values", max_values));
    if (take(";") && !is_at_end_of_block()) fail("a value is neither named nor last");
    return first;
  }

  Operand value() {
    Operands all = expression();
    if (all.empty()) fail("a statement stands where a value is needed");
    return std::move(all.front());
  }

  Operands expression() {
    if (++depth_ > max_depth) fail(fmt::format("it nests more than {} deep", max_depth));
    const std::string_view head = word();
    Operands values = !take("(") ? Operands{leaf(head)}
                                 : (head == "if" ? branch() : (head == "loop" ? loop() : call(head)));
    --depth_;
    return values;
  }

  Operands appended(Instruction instruction) {
    return program_.results_of(program_.append(std::move(instruction)).index);
  }

  Operands call(std::string_view name) {
    Operands operands{value()};
    while (take(",")) operands.push_back(value());
    expect(")");
    Instruction instruction = access_named(name).value_or(Instruction{});
    if (instruction.is_call()) instruction.op = &catalog_.resolve(name, paths_, operands.size());
    const std::size_t count =
        instruction.is_call() ? instruction.op->operands.size() : (instruction.kind == Kind::load ? 1 : 2);
    if (operands.size() != count)
      fail(fmt::format("{} takes {}", name_of(instruction), counted(count, "operand")));
    instruction.operands = std::move(operands);
    return appended(std::move(instruction));
  }

  /// Its names stay visible until the caller forgets them.
  Operands braced_block() {
    expect("{");
    Operands values = block();
    expect("}");
    return values;
  }

  Operands branch() {
    program_.append({.kind = Kind::begin_if, .operands = {value()}});
    expect(")");
    const std::size_t outer_names = names_.size();
    const Operands first = braced_block();
    const std::vector<Type> types(first.size());
    program_.append({.kind = Kind::begin_else, .operands = first, .types = types});
    names_.resize(outer_names);
    const Operands second = take("else") ? braced_block() : Operands{};
    names_.resize(outer_names);
    if (first.size() != second.size()) fail("the two arms of an if must give as many values");
    return appended({.kind = Kind::end_if, .operands = second, .types = types});
  }

  Operands loop() {
    const int trips = parse_number<int>(word()).value_or(0);
    if (trips < 1 || trips > Program::max_trips)
      fail(fmt::format("a loop begins with its greatest number of trips, from 1 to {}", Program::max_trips));
    std::vector<std::string_view> variables;
    Operands values;
    while (take(",")) {
      std::ranges::copy(bound_names(), std::back_inserter(variables));
      values.push_back(value());
      if (variables.size() != values.size() || values.size() > max_values)
        fail(fmt::format("a loop has up to {} variables, each written as in x=a", max_values));
    }
    expect(")");
    const std::vector<Type> types(values.size());
    const std::size_t outer_names = names_.size();
    for (const Operand& variable :
         appended({.kind = Kind::begin_loop, .operands = values, .types = types, .max_trips = trips}))
      names_.emplace_back(variables[variable.result], variable);
    values = braced_block();
    if (values.size() != variables.size())
      fail("a loop's body must end with the next value of each variable");
    values.push_back(Operand::of_constant({1}));
    if (take("while")) {
      expect("(");
      values.back() = value();
      expect(")");
    }
    names_.resize(outer_names);
    return appended({.kind = Kind::end_loop, .operands = values, .types = types, .max_trips = trips});
  }

  Operand leaf(std::string_view name) {
    const auto bound = std::ranges::find_if(std::views::reverse(names_),
                                            [&](const auto& each) { return each.first == name; });
    if (bound != names_.rend()) return bound->second;
    const char letter = name.size() == 1 ? name.front() : ' ';
    const bool is_uniform = letter >= 'A' && letter <= 'Z';
    if (is_uniform || (letter >= 'a' && letter <= 'z')) {
      const std::size_t number = letter - (is_uniform ? 'A' : 'a');
      (is_uniform ? program_.uniform : per_thread_).set(number);
      return Operand::of_input(number);
    }
    auto words = parse_hex(name);
    if (!words)
      fail(fmt::format("'{}' is not a call, an input from a to z, a named value, or a constant such as 0x1f",
                       printable(name)));
    return Operand::of_constant(std::move(*words));
  }

  std::string_view whole_;
  std::string_view rest_;
  const Catalog& catalog_;
  std::span<const Path> paths_;
  Program program_;
  std::bitset<Program::max_inputs> per_thread_;
  /// The innermost last.
  std::vector<std::pair<std::string_view, Operand>> names_;
  int depth_ = 0;
};

Kernel single_kernel(std::string_view name, const Catalog& catalog, std::span<const Path> paths,
                     std::optional<std::size_t> operands) {
  const std::string_view head = trim(name.substr(0, name.find('@')));
  const Surroundings surroundings = Surroundings::parse(name.substr(std::min(name.find('@'), name.size())));
  if (!contains(head, "("))
    return Kernel(plain_kernel(catalog.resolve(head, paths, operands)).program(), surroundings);
  // A name such as abs.f32 is on several paths, and the last op says which is meant.
  Program first = parse_program(head, catalog, paths);
  const auto last = std::ranges::find_if(std::views::reverse(first.code), std::mem_fn(&Instruction::is_call));
  if (last == first.code.rend() || paths.size() == 1) return Kernel(std::move(first), surroundings);
  return Kernel(parse_program(head, catalog, std::array{last->op->path}), surroundings);
}

}  // namespace

Program parse_program(std::string_view text, const Catalog& catalog, std::span<const Path> paths) {
  return Parser(text, catalog, paths).take();
}

Kernel kernel_named(std::string_view name, const Catalog& catalog, std::span<const Path> paths,
                    std::optional<std::size_t> operands) {
  if (!contains(name, program_separator)) return single_kernel(name, catalog, paths, operands);
  std::vector<Path> chosen(paths.begin(), paths.end());
  std::deque<Kernel> parts;
  std::vector<const Kernel*> all;
  for (std::string_view rest = name; !trim(rest).empty();) {
    const std::string_view text = rest.substr(0, rest.find(program_separator));
    rest.remove_prefix(std::min(text.size() + program_separator.size(), rest.size()));
    chosen = {
        all.emplace_back(&parts.emplace_back(single_kernel(text, catalog, chosen, std::nullopt)))->path()};
  }
  return Kernel::packed(all);
}

bool is_kernel_text(std::string_view pattern) {
  return pattern.find_first_of("(@") != std::string_view::npos || contains(pattern, program_separator);
}

}  // namespace intrincheck
