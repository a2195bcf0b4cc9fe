#include "harness/kernel/pattern.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "harness/kernel/algebra.hpp"
#include "harness/kernel/text.hpp"
#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

using Node = Pattern::Node;
using Matches = std::vector<Match>;

bool matches_name(const Node& node, const std::string& name) {
  return std::ranges::any_of(
      node.globs, [&](const std::string& glob) { return glob == name || glob_matches(glob, name); });
}

/// An op goes by its id, by the instruction that it stands for, and by the op that flags turn it into.
bool matches_op(const Node& node, const Op& op) {
  const std::string& instruction = op.selection.instruction;
  return matches_name(node, op.id) || (op.name != op.id && matches_name(node, op.name)) ||
         (!instruction.empty() && instruction != op.name && matches_name(node, instruction)) ||
         (op.stands_for != nullptr && matches_name(node, op.stands_for->id));
}

/// Each function adds to `found` every way to extend a partial match.
class Matcher {
 public:
  explicit Matcher(const Program& program) : program_(program) {}

  void call(const Node& node, std::uint32_t position, const Match& partial, Matches& found) const {
    const Op& op = *program_.code[position].op;
    if (!matches_op(node, op)) {
      // x * -1 and 0 - x are negations too.
      if (op.operands.size() < 2 || !matches_name(node, fmt::format("neg.s{}", op.results.front().width)))
        return;
      if (const auto operand = operand_of_unary(program_, position, Unary::negation))
        operands(node, {{position, *operand}}, partial, found);
      return;
    }
    std::vector<Use> uses;
    uses.reserve(op.operands.size());
    for (std::uint32_t i = 0; i < op.operands.size(); ++i) uses.push_back({position, i});
    operands(node, uses, partial, found);
    if (node.is_unordered || node.operands.empty() || uses.size() < 2) return;
    std::swap(uses[0], uses[1]);
    Matches swapped;
    operands(node, uses, partial, swapped);
    if (!swapped.empty() && is_commutative(op)) found.append_range(swapped);
  }

 private:
  /// More would only repeat what the first ones show.
  static constexpr std::size_t match_limit = 64;

  void operands(const Node& node, const std::vector<Use>& uses, const Match& partial, Matches& found,
                std::size_t next = 0) const {
    if (found.size() >= match_limit) return;
    if (next == node.operands.size()) {
      found.push_back(partial);
      return;
    }
    for (std::size_t u = 0; u < std::min(uses.size(), node.is_unordered ? uses.size() : 1); ++u) {
      Matches extended;
      operand(node.operands[next], uses[u], partial, extended);
      std::vector<Use> rest = uses;
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(u));
      for (const Match& each : extended) operands(node, rest, each, found, next + 1);
    }
  }

  void operand(const Node& node, Use use, Match partial, Matches& found) const {
    const Operand* value = &use.in(program_);
    if (node.variable &&
        partial.variables.try_emplace(*node.variable, use).first->second.in(program_) != *value)
      return;
    if (node.is_marked && program_.code[use.instruction].is_immediate(use.operand)) return;
    if (node.is_marked) partial.marked.push_back(use);
    if (node.kind != Node::Kind::call) {
      const auto constant =
          node.kind == Node::Kind::constant ? constant_value(program_, *value) : std::nullopt;
      if (node.kind == Node::Kind::anything || (constant && (!node.value || constant == node.value)))
        found.push_back(std::move(partial));
      return;
    }
    // A compiler sees through a copy.
    for (const std::size_t before = found.size(); program_.op_of(*value) != nullptr;) {
      call(node, value->index, partial, found);
      const auto source = found.size() > before || value->result > 0
                              ? std::nullopt
                              : operand_of_unary(program_, value->index, Unary::copy);
      if (!source) return;
      value = &program_.code[value->index].operands[*source];
    }
  }

  const Program& program_;
};

}  // namespace

class Pattern::Parser {
 public:
  Parser(std::string_view text, Pattern& pattern) : whole_(text), rest_(text), pattern_(pattern) {}

  void take_all() {
    pattern_.root_ = node(0);
    if (pattern_.root_.kind != Node::Kind::call || pattern_.root_.is_marked || pattern_.root_.variable)
      fail("it must begin with an op");
    pattern_.marks_surroundings_ = take('!');
    pattern_.has_mark_ = pattern_.has_mark_ || pattern_.marks_surroundings_;
    for (const std::string_view suffix : split(rest_, "| ")) {
      if (!suffix.starts_with('@')) fail("text follows its end");
      pattern_.suffixes_.push_back(Surroundings::parse(suffix).suffix());
    }
    if (pattern_.marks_surroundings_ && pattern_.suffixes_.empty()) fail("a suffix must follow the last '!'");
  }

 private:
  static constexpr int depth_limit = 8;
  static constexpr std::size_t operand_limit = 8;

  [[noreturn]] void fail(std::string_view why) const {
    throw UserError(fmt::format("cannot read the pattern '{}': {}", printable(whole_), why));
  }

  bool take(char token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_ = trim(rest_.substr(1));
    return true;
  }

  static bool is_letter(std::string_view word) {
    return word.size() == 1 && word[0] >= 'a' && word[0] <= 'z';
  }

  void name(Node& made, char letter) {
    made.variable = letter - 'a';
    pattern_.variables_.set(*made.variable);
  }

  Node node(int depth) {
    if (depth > depth_limit) fail(fmt::format("it nests more than {} deep", depth_limit));
    Node made{.is_marked = take('!')};
    pattern_.has_mark_ = pattern_.has_mark_ || made.is_marked;
    if (const auto equals = rest_.find('=');
        equals != std::string_view::npos && is_letter(trim(rest_.substr(0, equals)))) {
      name(made, rest_.front());
      rest_.remove_prefix(equals + 1);
    }
    const auto end = std::min({rest_.find_first_of("(){},@"), rest_.find("!@"), rest_.size()});
    const std::string_view word = trim(std::exchange(rest_, rest_.substr(end)).substr(0, end));
    if (word.empty()) fail("an op or an operand is missing");
    if (is_letter(word)) name(made, word.front());
    if (is_letter(word) || word == "_") return made;
    if (const auto words = parse_hex(word); words || word == "const") {
      made.kind = Node::Kind::constant;
      if (words) made.value = words->front();
      return made;
    }
    made.kind = Node::Kind::call;
    for (const std::string_view glob : split(word, "| \n")) made.globs.emplace_back(glob);
    made.is_unordered = take('{');
    if (!made.is_unordered && !take('(')) return made;
    do {
      made.operands.push_back(node(depth + 1));
    } while (made.operands.size() < operand_limit && take(','));
    if (!take(made.is_unordered ? '}' : ')'))
      fail(made.is_unordered ? "a '}' is missing" : "a ')' is missing");
    return made;
  }

  std::string_view whole_;
  std::string_view rest_;
  Pattern& pattern_;
};

Pattern::Pattern(std::string_view text) { Parser(text, *this).take_all(); }

std::vector<Match> Pattern::matches(const Kernel& kernel) const {
  Matches found;
  if (!suffixes_.empty() &&
      std::ranges::none_of(suffixes_, [own = kernel.surroundings().suffix()](const std::string& each) {
        return own.contains(each);
      }))
    return found;
  const bool needs_call_or_constant =
      std::ranges::any_of(root_.operands, [](const Node& each) { return each.kind != Node::Kind::anything; });
  if (needs_call_or_constant && kernel.is_plain() && kernel.op().immediate < 0) return found;
  for (std::size_t p = 0; p < kernel.program_count(); ++p) {
    const Program& program = kernel.program(p);
    for (std::uint32_t position = 0; position < program.code.size(); ++position) {
      if (program.code[position].is_call())
        Matcher(program).call(root_, position, {p, position, {}, {}, marks_surroundings_}, found);
    }
  }
  for (Match& match : found) {
    const std::size_t count =
        variables_.none() ? kernel.program(match.program).code[match.root].operands.size() : 0;
    for (std::uint32_t i = 0; i < count; ++i) match.variables[i] = {match.root, i};
  }
  return found;
}

}  // namespace intrincheck
