// Writes programs as text.
#include "harness/kernel/text.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

namespace intrincheck {
namespace {

using Kind = Instruction::Kind;

constexpr std::size_t digits_per_word = 16;
/// Up to this many calls, a shared value is written out at each use. It is also the depth at which a value
/// gets a name.
constexpr std::size_t expression_limit = 32;

bool is_short_expression(const Program& program) {
  if (!program.is_straight() || !program.ends_in_call()) return false;
  std::vector<std::size_t> sizes;
  for (const Instruction& call : program.code) {
    std::size_t size = 1;
    for (const Operand& operand : call.operands) {
      if (operand.result != 0) return false;
      if (operand.is_result()) size += sizes[operand.index];
    }
    if (size > expression_limit) return false;
    sizes.push_back(size);
  }
  return true;
}

std::string leaf_text(const Program& program, const Operand& leaf) {
  if (leaf.is_constant()) return hex_of(leaf.words);
  return {static_cast<char>((program.uniform[leaf.index] ? 'A' : 'a') + leaf.index)};
}

class Writer {
 public:
  explicit Writer(const Program& program) : program_(program), is_inline_(program.code.size(), true) {
    if (!is_short_expression(program)) choose_inline();
  }

  std::string take() {
    for (std::size_t position = 0; position < program_.code.size(); ++position) {
      if (!is_inline_[position]) statement(position);
    }
    if (program_.ends_in_call())
      call(program_.code.back());
    else
      list(program_.outputs);
    return std::move(text_);
  }

 private:
  /// A value that has one use is written there if reading that back gives the same order of instructions.
  void choose_inline() {
    is_inline_.assign(is_inline_.size(), false);
    names_.resize(is_inline_.size());
    uses_.resize(is_inline_.size());
    program_.for_each_operand([&](const Operand& operand) {
      if (operand.is_result()) ++uses_[operand.index];
    });
    std::size_t next = program_.code.size();
    if (program_.ends_in_call()) {
      is_inline_[--next] = true;
      absorb(program_.code.back().operands, next, 1);
    } else if (program_.outputs.size() > 1 || program_.op_of(program_.outputs.front()) == nullptr) {
      // One call at the end would stand for all of its results.
      absorb(program_.outputs, next, 0);
    }
    while (next > 0) {
      --next;
      absorb(program_.code[next].operands, next, 1);
    }
  }

  /// `next` is the first instruction whose place in the text is settled.
  void absorb(const Operands& operands, std::size_t& next, std::size_t depth) {
    for (auto operand = operands.rbegin(); operand != operands.rend() && depth < expression_limit;
         ++operand) {
      if (next == 0 || *operand != Operand::of_result(next - 1) || uses_[next - 1] != 1 ||
          program_.code[next - 1].is_marker())
        continue;
      is_inline_[--next] = true;
      absorb(program_.code[next].operands, next, depth + 1);
    }
  }

  void value(const Operand& operand) {
    if (!operand.is_result())
      text_ += leaf_text(program_, operand);
    else if (is_inline_[operand.index])
      call(program_.code[operand.index]);
    else
      text_ += fmt::format("v{}", names_[operand.index] + operand.result);
  }

  void list(std::span<const Operand> operands) {
    for (const Operand& operand : operands) {
      if (&operand != operands.data()) text_ += ',';
      value(operand);
    }
  }

  void call(const Instruction& instruction) {
    text_.append(name_of(instruction)).append("(");
    list(instruction.operands);
    text_ += ')';
  }

  void name_results(std::size_t position) {
    names_[position] = name_count_ + 1;
    name_count_ += program_.code[position].results().size();
  }

  void bind(std::size_t position) {
    name_results(position);
    list(program_.results_of(position));
    if (!program_.code[position].results().empty()) text_ += '=';
  }

  void begin_loop(std::size_t position) {
    const Instruction& marker = program_.code[position];
    bind(program_.end_of_block(position));
    name_results(position);
    text_ += fmt::format("loop({}", marker.max_trips);
    for (const Operand& variable : program_.results_of(position)) {
      text_ += ',';
      value(variable);
      text_ += '=';
      value(marker.operands[variable.result]);
    }
    text_ += "){";
  }

  void end_block(const Instruction& marker) {
    list(std::span(marker.operands).first(marker.types.size()));
    text_ += marker.kind == Kind::begin_else ? "}else{" : "}";
    if (marker.kind == Kind::end_loop && marker.operands.back() != Operand::of_constant({1})) {
      text_ += "while(";
      value(marker.operands.back());
      text_ += ')';
    }
    if (marker.kind != Kind::begin_else) text_ += ';';
  }

  void statement(std::size_t position) {
    const Instruction& instruction = program_.code[position];
    if (!instruction.is_marker()) {
      bind(position);
      call(instruction);
      text_ += ';';
    } else if (instruction.kind == Kind::begin_if) {
      bind(program_.end_of_block(program_.end_of_block(position)));
      call(instruction);
      text_ += '{';
    } else if (instruction.kind == Kind::begin_loop) {
      begin_loop(position);
    } else {
      end_block(instruction);
    }
  }

  const Program& program_;
  std::vector<bool> is_inline_;
  std::vector<int> uses_;
  /// The number in the name of each instruction's first result.
  std::vector<std::size_t> names_;
  std::size_t name_count_ = 0;
  std::string text_;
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

std::string text_of(const Program& program) { return Writer(program).take(); }

std::string text_of(const Program& program, const Operand& value) {
  return value.is_result() ? "the result of " + name_of(program.code[value.index])
                           : leaf_text(program, value);
}

std::string name_of(const Instruction& instruction) {
  if (instruction.is_call()) return instruction.op->id;
  if (instruction.is_marker()) return instruction.kind >= Instruction::Kind::begin_loop ? "loop" : "if";
  return fmt::format("{}.{}.b{}", instruction.kind == Instruction::Kind::load ? "load" : "store",
                     name_of(instruction.space), instruction.types.front().width);
}

std::string outline_of(std::string text) {
  for (auto at = text.find("0x", 1); at != std::string::npos; at = text.find("0x", at + 1)) {
    if (std::string_view("(,={;").contains(text[at - 1]))
      text.replace(at, text.find_first_of(",)}", at) - at, "#");
  }
  return text;
}

}  // namespace intrincheck
