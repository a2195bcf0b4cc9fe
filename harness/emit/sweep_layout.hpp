// What a sweep kernel and the host must agree on: the cases, their blocks, and the digest.
#pragma once

#include "generators/exhaustive.hpp"
#include "harness/kernel/kernel.hpp"

namespace intrincheck {

struct SweepLayout {
  explicit SweepLayout(const Kernel& kernel);

  /// The inputs as functions of the index. Without them, the kernel loads the structured cases.
  std::optional<Exhaustive> exhaustive;
  std::uint64_t count;
  std::uint32_t block_size;
  std::uint32_t block_count;
};

/// The 32-bit pieces of some result words, each of which has a digest of its own.
Terms digest_pieces(const std::vector<Type>& types, const Terms& words);

/// Two factors for each piece. A digest is the sum of their products over the cases, modulo 2^64.
///
/// One factor is one-to-one in the piece, and the other is an odd scramble of the index. So any one wrong
/// result changes a digest, and several leave it unchanged with a chance of about 2^-31 at most.
Terms digest_factors(const Terms& pieces);

std::size_t digest_count(const Kernel& kernel);

}  // namespace intrincheck
