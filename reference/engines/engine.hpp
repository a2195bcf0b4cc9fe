// What Formula asks of an engine. Each engine is one translation unit.
#pragma once

#include <cstddef>

#include "reference/step.hpp"

namespace intrincheck::engines {

/// Plain pointers, so that the units built for AVX share no library code with the rest of the program.
struct Task {
  const Step* steps;
  std::size_t step_count;
  const Slot* outputs;
  std::size_t output_count;
  std::size_t slot_count;
  int word_bits;
  const Bits* const* inputs;
  std::size_t rows;
  std::uint64_t first;
  Bits* const* results;  ///< A column for each output, or null.
  Bits* sums;            ///< A sum for each pair of outputs, or null.
};

void run_multiprecision(const Task& task);
void run_words(const Task& task);
void run_lanes_portable(const Task& task);
void run_lanes_avx2(const Task& task);
void run_lanes_avx512(const Task& task);

}  // namespace intrincheck::engines
