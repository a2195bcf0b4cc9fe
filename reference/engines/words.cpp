// Every step over a 128-bit integer. Built with -fwrapv.
#include <bit>

#include "reference/engines/batches.hpp"
#include "reference/engines/scalar.hpp"

namespace intrincheck::engines {
namespace {

struct WordOps {
  using Value = Int128;
  static constexpr int width = 128;

  static Int128 shift_left(Int128 a, Int128 count) {
    return count < width ? a << static_cast<int>(count) : 0;
  }
  static Int128 shift_right(Int128 a, Int128 count) {
    return a >> (count < width ? static_cast<int>(count) : width - 1);
  }
  static int bit_length(Int128 a) {
    const auto high = static_cast<Bits>(a >> 64);
    return high != 0 ? width - std::countl_zero(high) : 64 - std::countl_zero(static_cast<Bits>(a));
  }
};

}  // namespace

void run_words(const Task& task) { Batches<Scalar<WordOps>>(task).run(); }

}  // namespace intrincheck::engines
