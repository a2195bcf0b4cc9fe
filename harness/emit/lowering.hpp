// Turns a kernel into statements, in whichever language.
#pragma once

#include "harness/emit/printer.hpp"

namespace intrincheck {

/// For each program in turn: takes its inputs, computes, and stores its results.
void lower(const Kernel& kernel, Printer& printer);

/// Only computes, and returns the results.
Values lower(const Program& program, const Values& inputs, Printer& printer);

}  // namespace intrincheck
