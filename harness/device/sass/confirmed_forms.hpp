// The forms of instruction on which the evaluator and a GPU have agreed. docs/sass.md gives the file format.
#pragma once

#include <map>
#include <set>
#include <string>

#include "harness/op/arch.hpp"

namespace intrincheck {

/// A form is an opcode, its modifiers and the number of its operands: "IADD3.X/6".
class ConfirmedForms {
 public:
  /// Throws UserError, naming the origin and the line.
  void add(std::string_view text, std::string_view origin);
  void add(Arch gpu, const std::set<std::string>& forms) { forms_[gpu].insert(forms.begin(), forms.end()); }

  /// On a GPU of any architecture.
  bool contains(const std::string& form) const;
  /// The architectures of those GPUs.
  std::vector<Arch> gpus() const;
  std::string text() const;

 private:
  std::map<Arch, std::set<std::string>> forms_;
};

}  // namespace intrincheck
