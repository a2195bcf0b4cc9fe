// What each SASS instruction that only computes means, in terms of the reference.
//
// NVIDIA does not document SASS. These meanings follow from what ptxas emits for PTX, and `intrincheck gate`
// checks them against a GPU. The carries of IADD3, LEA and SHF are as Mesa's NAK compiler describes them.
#pragma once

#include <map>

#include "harness/device/sass/operands.hpp"

namespace intrincheck::sass {

/// By opcode. An instruction of the uniform datapath has the meaning of its opcode less the U.
using Meanings = std::map<std::string_view, void (*)(Operands&)>;

Meanings integer_meanings();
Meanings float_meanings();
Meanings conversion_meanings();

// What several of the tables use.

Relation relation_of(Operands& x);
Rounding rounding_of(Operands& x);

/// The .AND, .OR or .XOR of a comparison, with the predicate that it takes.
class Combination {
 public:
  explicit Combination(Operands& x);
  Term with(const Term& condition) const;

 private:
  Term (*function_)(const Term&, const Term&);
  Term other_;
};

}  // namespace intrincheck::sass
