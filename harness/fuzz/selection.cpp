#include "harness/fuzz/selection.hpp"

#include "harness/fuzz/chains.hpp"

namespace intrincheck {

std::vector<Kernel> tier_chains(const OpSampler& sampler, bool is_full) {
  constexpr Seed seed{0};
  std::vector<Kernel> kernels;
  const auto add = [&](std::vector<Kernel> more, std::size_t most) {
    const std::size_t count = std::min(most, more.size());
    for (std::size_t i = 0; i < count; ++i) kernels.push_back(std::move(more[i * more.size() / count]));
  };
  const Path path = sampler.ops().front()->path;
  // Inline PTX is compiled many programs to a kernel, and so gets more.
  const bool is_packed = path == Path::inline_asm;
  add(all_contexts(sampler, seed), is_full ? SIZE_MAX : 256);
  add(all_with_constants(sampler, seed), is_full ? SIZE_MAX : (is_packed ? 4096 : 256));
  add(all_word_pairs(sampler, seed),
      is_full ? (path == Path::builtin ? 4096 : SIZE_MAX) : (is_packed ? 2048 : 128));
  if (is_full) add(all_pairs(sampler, seed), SIZE_MAX);
  for (std::size_t i = 0; i < (is_packed ? 8192 : 512); ++i)
    kernels.push_back(random_chain(sampler, seed, i));
  for (std::size_t i = 0; is_full && is_packed && i < 16384; ++i)
    kernels.push_back(random_nest(sampler, seed, i));
  add(all_contractions(sampler, seed), is_full ? SIZE_MAX : 32);
  return kernels;
}

}  // namespace intrincheck
