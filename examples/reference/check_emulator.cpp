// Holds an emulator's cvt.rn.bf16.f32 to the reference. The emulator here has a fault, and the program shows
// it.
#include <iostream>

#include "reference/formula.hpp"
#include "reference/ops/convert.hpp"

namespace {

using namespace intrincheck;

/// It rounds ties away from zero, where the instruction rounds them to even.
Bits emulated(Bits a) { return (a + 0x8000) >> 16U; }

}  // namespace

int main() {
  Columns cases(2);
  for (Bits a = 0x3f800000; a < 0x3f900000; ++a) {
    cases[0].push_back(a);
    cases[1].push_back(emulated(a));
  }
  const Outcome outcome = convert({.from = f32, .to = bf16}, Term::input(0, f32.width));
  const Formula judge({allows(scalar(bf16), outcome, Term::input(1, bf16.width)), outcome.value});
  const Columns answers = judge.evaluate(rows_of(cases), fastest_engine());
  for (std::size_t row = 0; row < cases[0].size(); ++row) {
    if (answers[0][row] != 0) continue;
    std::cout << std::hex << "0x" << cases[0][row] << ": want 0x" << answers[1][row] << ", got 0x"
              << cases[1][row] << "\n";
    return 1;
  }
  return 0;
}
