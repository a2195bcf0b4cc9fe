// Changes to a program that keep it well formed.
#pragma once

#include "harness/kernel/program.hpp"

namespace intrincheck {

/// Makes one call of equal ones and drops what nothing uses. Straight-line code is put in the order in which
/// its outputs need it, so two ways to write one computation give equal programs. Throws UserError if it is
/// too long.
void normalise(Program& program);

/// Numbers the inputs in the order of their first use. Returns the number that each had.
std::vector<std::size_t> renumber_inputs(Program& program);

/// In every use.
void replace(Program& program, const Operand& old, const Operand& value);

/// Removes the instructions from `first` to `last`, whose results must have no use outside them.
void erase(Program& program, std::size_t first, std::size_t last);

/// Each puts a block in the place of the if or the loop that opens at `marker`. The loop's body runs once.
void inline_arm(Program& program, std::size_t marker, bool first_arm);
void inline_body(Program& program, std::size_t marker);

}  // namespace intrincheck
