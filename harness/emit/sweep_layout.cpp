#include "harness/emit/sweep_layout.hpp"

#include <algorithm>

#include "generators/cases.hpp"

namespace intrincheck {
namespace {

constexpr std::uint64_t max_blocks = 4096;
constexpr std::uint64_t min_block_size = 4096;

}  // namespace

SweepLayout::SweepLayout(const Kernel& kernel)
    : exhaustive(intrincheck::exhaustive(kernel.inputs())),
      count(exhaustive ? exhaustive->count : structured_count),
      block_size(static_cast<std::uint32_t>(std::max(count / max_blocks, std::min(count, min_block_size)))),
      block_count(static_cast<std::uint32_t>(count / block_size)) {}

Terms digest_pieces(const std::vector<Type>& types, const Terms& words) {
  Terms pieces;
  for (std::size_t i = 0; i < types.size(); ++i) {
    for (int position = 0; position < types[i].width; position += 32)
      pieces.push_back(field(words.at(i), position, 32));
  }
  return pieces;
}

Terms digest_factors(const Terms& pieces) {
  // Without this a result of zero would add nothing, just as a case that never ran does.
  constexpr std::uint32_t offset = 0x6a09e667;
  const Term weight = scramble(Term::index()) | 1;
  Terms factors;
  for (const Term& piece : pieces) factors.insert(factors.end(), {piece ^ offset, weight});
  return factors;
}

std::size_t digest_count(const Kernel& kernel) {
  std::size_t count = 0;
  for (const Type word : kernel.result_words()) count += word.width > 32 ? 2 : 1;
  return count;
}

}  // namespace intrincheck
