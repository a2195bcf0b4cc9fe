// Spelling patterns, and the forms that they expand to.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "reference/ops/warp.hpp"
#include "reference/step.hpp"

namespace intrincheck {

/// One spelling, such as "add.rn.f32". Text after a slash names a variant in how the operands are written.
class Form {
 public:
  Form(std::string name, std::vector<std::string> choices)
      : name_(std::move(name)), choices_(std::move(choices)) {}

  const std::string& name() const { return name_; }
  std::string_view instruction() const {
    return std::string_view(name_).substr(0, name_.find('/', name_.find('.')));
  }
  std::string_view opcode() const { return std::string_view(name_).substr(0, name_.find('.')); }
  /// What the pattern's nth pair of braces stood for.
  const std::string& operator[](std::size_t group) const { return choices_.at(group); }

  /// Whether a word stands in the name between dots, underscores or slashes.
  bool has(std::string_view word) const;
  /// The nth word of the instruction that names a type.
  Type type(std::size_t position = 0) const;
  /// The rounding that a word names in PTX or CUDA; to nearest even if none does.
  Rounding rounding() const;

  /// The operation that a word of an atomic or a reduction names.
  std::optional<Update> update() const;

  /// The value for the first of these words that the name has.
  template <class T>
  T pick(std::initializer_list<std::pair<std::string_view, T>> words, T otherwise = {}) const {
    for (const auto& [word, value] : words) {
      if (has(word)) return value;
    }
    return otherwise;
  }

 private:
  std::string name_;
  std::vector<std::string> choices_;
};

/// Expands braces as a shell does: "add{,.sat}.s32" gives add.s32 and add.sat.s32. Braces do not nest. Spaces
/// separate several patterns.
std::vector<Form> expand(std::string_view patterns);

}  // namespace intrincheck
