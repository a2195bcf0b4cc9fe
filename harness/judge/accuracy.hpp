// The errors of a bounded op.
#pragma once

#include "harness/kernel/kernel.hpp"
#include "reference/formula.hpp"

namespace intrincheck {

/// One case, as words.
struct Witness {
  std::vector<Bits> inputs;
  std::vector<Bits> actual;
  std::uint64_t index = 0;
};

struct Errors {
  /// By the last operand: 32 binades from 2^15 down to 2^-16 for the negative numbers, and then up again for
  /// the positive ones. The outermost bins hold all beyond them.
  static constexpr std::size_t bin_count = 64;
  static std::size_t bin_of(double argument);

  /// The greatest severity in each bin.
  std::array<float, bin_count> peaks{};
  /// A case that has a bound is worse than any that has none.
  std::pair<bool, double> rank{false, -1};
  std::optional<Witness> worst;

  Errors& operator+=(const Errors& other);
};

/// Assesses each lane of each result of a bounded op.
class BoundJudge {
 public:
  explicit BoundJudge(const Kernel& kernel);

  const Assessor& assessor(std::size_t result) const { return assessors_.at(result); }
  Arguments arguments_of(std::span<const Bits> inputs, int lane) const;

  /// Two columns: each case's `Assessment::State`, and its error as the bits of an f32.
  Columns screen(const Rows& inputs, const Rows& actual, Errors& errors) const;
  /// The worst lane of one case, by multiprecision.
  Assessment measure(const Witness& witness) const;

  /// Bytes that differ between any two judges that might differ, also across builds.
  std::string fingerprint() const;

 private:
  Bits lane_bits(Bits word, int lane) const {
    return (word >> (lane * result_.stride())) & low_mask(result_.format.width);
  }

  const Approximation& approximation_;
  std::vector<Type> operands_;
  Type result_;
  std::vector<Assessor> assessors_;
};

}  // namespace intrincheck
