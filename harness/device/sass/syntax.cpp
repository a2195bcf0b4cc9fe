#include "harness/device/sass/syntax.hpp"

#include <algorithm>
#include <array>

#include "harness/device/device.hpp"
#include "harness/support/text.hpp"

namespace intrincheck::sass {
namespace {

using Kind = Operand::Kind;

[[noreturn]] void unreadable(std::string_view text) {
  throw CannotRun("the evaluator cannot read the operand " + printable(text, 60));
}

bool take(std::string_view& text, std::string_view lead) {
  const bool found = text.starts_with(lead);
  if (found) text.remove_prefix(lead.size());
  return found;
}

std::optional<Operand> immediate(std::string_view text) {
  take(text, "+");
  const bool is_negative = take(text, "-");
  Operand operand;
  if (take(text, "0x")) {
    const auto size = parse_number<Bits>(text, 16);
    operand.value = is_negative ? -size.value_or(0) : size.value_or(0);
    return size ? std::optional(operand) : std::nullopt;
  }
  const auto size = parse_number<double>(text.ends_with("NAN") ? "nan" : text);
  if (!size) return std::nullopt;
  operand.real = is_negative ? -*size : *size;
  return operand;
}

void read_register(std::string_view name, Operand& operand) {
  struct File {
    std::string_view letters;
    Kind kind;
    int size;
  };
  constexpr std::array files{File{"UR", Kind::uniform, 255}, File{"UP", Kind::uniform_predicate, 7},
                             File{"R", Kind::reg, 255}, File{"P", Kind::predicate, 7},
                             File{"B", Kind::barrier, 16}};
  if (name == "PR" || name == "UPR") {
    operand.kind = name == "PR" ? Kind::all_predicates : Kind::all_uniform_predicates;
    return;
  }
  for (const File& file : files) {
    std::string_view rest = name;
    if (!take(rest, file.letters)) continue;
    operand.kind = file.kind;
    operand.number = parse_number<std::uint8_t>(rest);
    if (operand.number ? *operand.number < file.size
                       : operand.is_fixed() && rest == (operand.is_predicate() ? "T" : "Z"))
      return;
  }
  unreadable(name);
}

Operand read_operand(std::string_view text);

/// Takes "[R2.64+UR4+0x10]" from the start of the text.
void read_brackets(std::string_view& text, Operand& operand) {
  const auto end = text.find(']');
  if (!text.starts_with('[') || end == std::string_view::npos) unreadable(text);
  for (const std::string_view each : split(text.substr(1, end - 1), "+")) {
    Operand part = read_operand(each);
    if (part.real || (part.kind > Kind::uniform && part.kind != Kind::immediate)) unreadable(each);
    operand.value += part.value;
    if (part.number) operand.parts.push_back(std::move(part));
  }
  text = trim(text.substr(end + 1));
}

Operand read_operand(std::string_view text) {
  if (auto number = immediate(text)) return std::move(*number);
  Operand operand;
  if (take(text, "-")) operand.marks.emplace_back("-");
  if (take(text, "~") || take(text, "!")) operand.marks.emplace_back("~");
  if (take(text, "|")) operand.marks.emplace_back("|");
  // A descriptor only says how to cache.
  if (text.starts_with("desc[")) text.remove_prefix(text.find(']') + 1);
  if (text.starts_with("SR") || text.starts_with("Rpc")) {
    operand.kind = Kind::special;
    operand.name = std::exchange(text, {});
  } else if (text.starts_with("c[")) {
    Operand bank;
    read_brackets(text = text.substr(1), bank);
    if (!bank.parts.empty() || bank.value >= 32) unreadable(text);
    operand.kind = Kind::constant;
    operand.number = static_cast<int>(bank.value);
    read_brackets(text, operand);
  } else if (text.starts_with('[')) {
    operand.kind = Kind::address;
    read_brackets(text, operand);
  } else {
    const auto end = std::min(text.find_first_of(".|"), text.size());
    read_register(text.substr(0, end), operand);
    text.remove_prefix(end);
  }
  for (const std::string_view suffix : split(text, ".| ")) {
    if (suffix != "reuse") operand.marks.emplace_back(suffix);
  }
  return operand;
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text = trim(text.substr(word.size()));
  return word;
}

}  // namespace

Syntax parse(std::string_view text, InstructionWord word, Bits address) {
  Syntax syntax{.immediate_bits = static_cast<std::uint32_t>(word[0] >> 32U), .address = address};
  if (take(text, "@")) syntax.guard = read_operand(take_word(text));
  if (syntax.guard && !syntax.guard->is_predicate()) unreadable(text);
  syntax.form = take_word(text);
  // A return and an indirect branch have no comma before their offset.
  const bool has_bare_offset = syntax.form.starts_with("RET") || syntax.form.starts_with("BRX");
  for (const std::string_view each : split(text, has_bare_offset ? ", " : ",")) {
    Operand operand = read_operand(trim(each));
    // Two halves are printed apart, and are one immediate.
    if (!operand.real || syntax.operands.empty() || !syntax.operands.back().real)
      syntax.operands.push_back(std::move(operand));
  }
  return syntax;
}

std::string_view form_in(std::string_view text) {
  if (text.starts_with('@')) text = trim(text.substr(std::min(text.find(' '), text.size())));
  return text.substr(0, text.find(' '));
}

}  // namespace intrincheck::sass
