// Finds the reference's meaning for an instruction as a compiler spells it.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "harness/device/machine/formulas.hpp"
#include "harness/op/catalog.hpp"
#include "reference/formula.hpp"

namespace intrincheck::ptx {

struct Arithmetic {
  const Op* op;
  /// An input for each operand and an output for each result. Where the ISA leaves a choice, it makes
  /// sm_90's.
  Formula formula;
};

/// Any thread may call it.
class InstructionSet {
 public:
  explicit InstructionSet(const Catalog& catalog) : catalog_(catalog) {}

  /// `variant` picks among forms that are spelled alike, such as "3" or "both". Null if there is no such
  /// form.
  const Arithmetic* find(const std::string& opcode, std::string_view variant);

  /// For what is no op of the catalog.
  machine::Formulas& formulas() { return formulas_; }

 private:
  const Catalog& catalog_;
  machine::Formulas formulas_;
  std::mutex mutex_;
  std::map<std::string, const Op*> by_spelling_;
  std::map<std::string, std::unique_ptr<Arithmetic>> made_;
};

}  // namespace intrincheck::ptx
