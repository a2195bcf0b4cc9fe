#include "harness/fuzz/chains.hpp"

#include <algorithm>

#include "generators/draw.hpp"
#include "harness/fuzz/chain_inputs.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t max_inputs = 5;

Bits edge_lane(Random& random, Type type) {
  return likely_edge(random, type.lane()) & low_mask(type.format.width);
}

Bits constant_lane(Random& random, Type type) {
  const int width = type.format.width;
  const std::size_t kind = random.below(8);
  if (type.is_amount && kind > 1) return random.below(kind > 2 ? 33 : 70);
  if (kind < 4 || type.format.is_float()) return edge_lane(random, type);
  if (kind == 4) return static_cast<Bits>(random.between(-9, 33));
  if (kind == 5) return draw_value(random, type.lane(), {}, std::array{Bits{0}});
  // A run of ones, which often reaches one end.
  const int low = random.one_in(3) ? 0 : random.between(0, width - 1);
  const int high = random.one_in(2) ? width : random.between(low + 1, width);
  return low_mask(high) & ~low_mask(low);
}

/// The constants that an optimiser's rules look for.
enum class Pattern : std::uint8_t { low_ones, high_ones, middle_ones, one_bit, small, any };
constexpr std::size_t pattern_count = 6;

Operand patterned(Random& random, Type type, Pattern pattern) {
  const int width = type.format.width;
  const int cut = random.between(1, width - 1);
  const auto bits = [&]() -> Bits {
    if (type.format.is_float() || pattern == Pattern::any) return constant_lane(random, type);
    if (type.is_amount) return cut;
    if (pattern == Pattern::low_ones || pattern == Pattern::high_ones)
      return pattern == Pattern::low_ones ? low_mask(cut) : ~low_mask(cut);
    if (pattern == Pattern::middle_ones) return low_mask(random.between(cut + 1, width)) & ~low_mask(cut);
    return pattern == Pattern::one_bit ? Bits{1} << cut : static_cast<Bits>(random.between(-9, 33));
  };
  return Operand::of_constant({bits() & low_mask(width)});
}

Operand constant(Random& random, Type type, Bits (*draw_lane)(Random&, Type)) {
  const bool is_splat = random.one_in(2);
  Bits lane = 0;
  Bits bits = 0;
  for (int l = 0; l < type.lanes; ++l) {
    if (l == 0 || !is_splat) lane = draw_lane(random, type) & low_mask(type.format.width);
    bits |= lane << (l * type.stride());
  }
  return Operand::of_constant({bits});
}

/// Compilers move constants to the last operands.
std::size_t varying_operand(Random& random, const Op& op) {
  return random.one_in(8) ? random.below(op.operands.size()) : 0;
}

bool stays_in_a_word(const Op& op) {
  const auto is_like_result = [&](Type type) {
    return type.width == 32 && type.lanes == 1 &&
           type.format.is_float() == op.results.front().format.is_float();
  };
  return op.chaining != Chaining::rarely && op.immediate < 0 && is_like_result(op.results.front()) &&
         std::ranges::all_of(op.operands, is_like_result);
}

/// Grows one program from its last op backward.
class Builder {
 public:
  Builder(const OpSampler& sampler, Random& random) : sampler_(sampler), random_(random) {}

  /// The op, with up to `more` others below it.
  Operand grow(const Op& op, int more) {
    std::vector<int> shares(op.operands.size(), 0);
    for (std::size_t last = random_.below(shares.size()); more > 0; --more) {
      if (random_.one_in(3)) last = random_.below(shares.size());
      ++shares[last];
    }
    return call(op, [&](std::size_t i) {
      return shares[i] > 0 ? producer(op, op.operands[i], shares[i]) : leaf(op.operands[i]);
    });
  }

  /// `inner` as one operand of `outer`.
  Operand pair(const Op& outer, std::size_t position, const Op& inner) {
    return call(outer,
                [&](std::size_t i) { return i == position ? grow(inner, 0) : leaf(outer.operands[i]); });
  }

  Operand nest(const Op& op) {
    const std::size_t position = random_.below(op.operands.size());
    const bool fits = op.operands[position].width == op.results.front().width;
    const auto other = [&](std::size_t i) { return modified(op.operands[i]); };
    return call(op, [&](std::size_t i) { return i == position && fits ? call(op, other) : other(i); });
  }

  /// A pair with inputs for all other operands.
  Operand plain_pair(const Op& outer, std::size_t position, const Op& inner) {
    const auto below = [&](std::size_t i) { return input(inner.operands[i]); };
    return call(outer,
                [&](std::size_t i) { return i == position ? call(inner, below) : input(outer.operands[i]); });
  }

  /// One input goes through both ops, whose other operands are constants.
  Operand constant_pair(const Op& outer, Pattern of_outer, const Op& inner, Pattern of_inner) {
    const auto around = [this](const Op& op, Pattern pattern, const auto& varying) {
      const std::size_t position = varying_operand(random_, op);
      return call(op, [&](std::size_t i) {
        return i == position ? varying(op.operands[i]) : patterned(random_, op.operands[i], pattern);
      });
    };
    return around(outer, of_outer,
                  [&](Type) { return around(inner, of_inner, [this](Type type) { return input(type); }); });
  }

  Operand input(Type type) {
    inputs_.push_back(type);
    return Operand::of_input(inputs_.size() - 1);
  }

  template <class Argument>
  Operand call(const Op& op, const Argument& argument) {
    Operands arguments;
    arguments.reserve(op.operands.size());
    for (std::size_t i = 0; i < op.operands.size(); ++i) {
      arguments.push_back(std::cmp_equal(i, op.immediate)
                              ? Operand::of_constant({random_.bits(op.operands[i].width)})
                              : argument(i));
    }
    return program_.call(op, std::move(arguments));
  }

  /// The kernel that gives the results of a call.
  Kernel finish(const Operand& last) {
    program_.give(last);
    return Kernel(std::move(program_));
  }

 private:
  Operand producer(const Op& user, Type type, int count) {
    if (type.width >= 16 && random_.one_in(7)) {
      if (std::optional<Operand> value = resized(user, type, count)) return std::move(*value);
    }
    const Op* op = random_.one_in(5) ? sampler_.draw_like(random_, type, user) : nullptr;
    if (op == nullptr) op = sampler_.draw_for(random_, type);
    return op != nullptr ? calls_.emplace_back(grow(*op, count - 1)) : leaf(type);
  }

  /// A value of another width, or of this width by way of another.
  std::optional<Operand> resized(const Op& user, Type type, int count) {
    const int other = random_.one_in(2) ? type.width / 2 : 8 << random_.below(4);
    const Op* const last = sampler_.draw_resize(random_, type.width, other);
    if (last == nullptr) return std::nullopt;
    const Op* const first = random_.one_in(2) ? sampler_.draw_resize(random_, other, type.width) : nullptr;
    if (first == nullptr) return program_.call(*last, {producer(user, last->operands.front(), count)});
    return program_.call(*last, {program_.call(*first, {producer(user, type, count)})});
  }

  /// A leaf, perhaps behind a unary op.
  Operand modified(Type type) {
    for (int tries = random_.one_in(2) ? 8 : 0; tries > 0; --tries) {
      const Op* const op = sampler_.draw_for(random_, type);
      if (op != nullptr && op->operands.size() == 1 && op->operands.front().width == type.width)
        return program_.call(*op, {leaf(op->operands.front())});
    }
    return leaf(type);
  }

  Operand leaf(Type type) {
    if (random_.below(10) < (type.is_amount ? 6U : 3U)) return constant(random_, type, constant_lane);
    Operands shared;
    for (std::size_t k = 0; k < inputs_.size(); ++k) {
      if (inputs_[k].width == type.width) shared.push_back(Operand::of_input(k));
    }
    std::ranges::copy_if(calls_, std::back_inserter(shared), [&](const Operand& each) {
      return program_.op_of(each)->results.front().width == type.width;
    });
    const bool is_full = inputs_.size() == max_inputs;
    if (!shared.empty() && (is_full || random_.one_in(3))) return random_.pick(shared);
    return is_full ? constant(random_, type, constant_lane) : input(type);
  }

  const OpSampler& sampler_;
  Random& random_;
  std::vector<Type> inputs_;
  Operands calls_;
  Program program_;
};

template <class Grow>
Kernel built(const OpSampler& sampler, Random& random, const Grow& grow) {
  Builder builder(sampler, random);
  return builder.finish(grow(builder));
}

/// Such pairs have a selection of their own.
bool may_fuse(const Op& outer, const Op& inner) { return outer.contractible && inner.contractible; }

void add_word_pairs(std::vector<Kernel>& kernels, const OpSampler& sampler, Seed seed,
                    const OpSampler::Kind& outers, const OpSampler::Kind& inners) {
  const auto is_float = [](const Op& op) { return op.results.front().format.is_float(); };
  const auto may_pair = [&](const Op& outer, const Op& inner) {
    return stays_in_a_word(outer) && stays_in_a_word(inner) && is_float(outer) == is_float(inner) &&
           !may_fuse(outer, inner);
  };
  if (!may_pair(outers.front(), inners.front())) return;
  for (std::size_t position = 0; position < outers.front().operands.size(); ++position) {
    Random random(seed, kernels.size());
    kernels.push_back(built(sampler, random, [&](Builder& builder) {
      return builder.plain_pair(outers.front(), position, inners.front());
    }));
  }
  for (std::size_t draw = 0; draw < pattern_count * (is_float(outers.front()) ? 1 : pattern_count); ++draw) {
    Random random(seed, kernels.size());
    const Op& outer = *random.pick(outers.ops);
    const Op& inner = *random.pick(inners.ops);
    if (may_pair(outer, inner))
      kernels.push_back(built(sampler, random, [&](Builder& builder) {
        return builder.constant_pair(outer, static_cast<Pattern>(draw / pattern_count), inner,
                                     static_cast<Pattern>(draw % pattern_count));
      }));
  }
}

bool suits(Surroundings surroundings, const Kernel& kernel) {
  return surroundings.suit(kernel.inputs(), kernel.results().front());
}

}  // namespace

Kernel random_chain(const OpSampler& sampler, Seed seed, std::uint64_t index) {
  Random random(seed, index);
  const Op& last = sampler.draw(random);
  return built(sampler, random,
               [&](Builder& builder) { return builder.grow(last, random.pick(std::array{1, 2, 2, 3, 3})); });
}

Kernel random_nest(const OpSampler& sampler, Seed seed, std::uint64_t index) {
  Random random(seed, index);
  const Op& op = sampler.draw(random);
  return built(sampler, random, [&](Builder& builder) { return builder.nest(op); });
}

Kernel random_context(const OpSampler& sampler, Seed seed, std::uint64_t index) {
  Random random(seed, ~index);
  const Op& last = *random.pick(random.pick(sampler.kinds()).ops);
  const Kernel bare =
      built(sampler, random, [&](Builder& builder) { return builder.grow(last, random.between(0, 1)); });
  std::vector<Surroundings> choices;
  std::ranges::copy_if(unusual_surroundings, std::back_inserter(choices),
                       [&](Surroundings each) { return suits(each, bare); });
  return Kernel(bare.program(), random.pick(choices));
}

std::vector<Kernel> all_pairs(const OpSampler& sampler, Seed seed) {
  std::vector<Kernel> kernels;
  for (const OpSampler::Kind& outers : sampler.kinds()) {
    for (std::size_t position = 0; position < outers.front().operands.size(); ++position) {
      for (const OpSampler::Kind& inners : sampler.kinds()) {
        Random random(seed, kernels.size());
        const Op& outer = *random.pick(outers.ops);
        const Op& inner = *random.pick(inners.ops);
        const Type operand = outer.operands[position];
        const Type result = inner.results.front();
        const bool fits =
            result.width == operand.width && result.format.is_float() == operand.format.is_float();
        const bool is_rare = outer.chaining == Chaining::rarely || inner.chaining == Chaining::rarely;
        if (fits && !is_rare && std::cmp_not_equal(position, outer.immediate) && !may_fuse(outer, inner))
          kernels.push_back(
              built(sampler, random, [&](Builder& builder) { return builder.pair(outer, position, inner); }));
      }
    }
  }
  return kernels;
}

std::vector<Kernel> all_word_pairs(const OpSampler& sampler, Seed seed) {
  std::vector<const OpSampler::Kind*> kinds;
  for (const OpSampler::Kind& kind : sampler.kinds()) {
    if (stays_in_a_word(kind.front())) kinds.push_back(&kind);
  }
  std::vector<Kernel> kernels;
  for (const OpSampler::Kind* outers : kinds) {
    for (const OpSampler::Kind* inners : kinds) add_word_pairs(kernels, sampler, seed, *outers, *inners);
  }
  return kernels;
}

std::vector<Kernel> all_contractions(const OpSampler& sampler, Seed seed) {
  std::vector<Kernel> kernels;
  for (const Op* sum : sampler.ops()) {
    for (std::size_t position = 0; position < sum->fused.size(); ++position) {
      for (const Op* product : sampler.ops()) {
        if (!may_fuse(*sum, *product) || product->shape != Shape::product ||
            product->results.front() != sum->operands[position])
          continue;
        Random random(seed, kernels.size());
        kernels.push_back(built(
            sampler, random, [&](Builder& builder) { return builder.plain_pair(*sum, position, *product); }));
      }
    }
  }
  return kernels;
}

std::vector<Kernel> all_with_constants(const OpSampler& sampler, Seed seed) {
  std::vector<Kernel> kernels;
  for (const Op* op : sampler.ops()) {
    // The last turn makes every operand a constant.
    for (std::size_t turn = 0; turn <= op->operands.size(); ++turn) {
      Random random(seed, kernels.size());
      Builder builder(sampler, random);
      kernels.push_back(builder.finish(builder.call(*op, [&](std::size_t i) {
        return i == turn || turn == op->operands.size() ? constant(random, op->operands[i], edge_lane)
                                                        : builder.input(op->operands[i]);
      })));
    }
  }
  return kernels;
}

std::vector<Kernel> all_contexts(const OpSampler& sampler, Seed seed) {
  std::vector<Kernel> kernels;
  for (const OpSampler::Kind& kind : sampler.kinds()) {
    for (const Surroundings surroundings : unusual_surroundings) {
      Random random(seed, kernels.size());
      Builder builder(sampler, random);
      const Op& op = *random.pick(kind.ops);
      const Kernel bare =
          builder.finish(builder.call(op, [&](std::size_t i) { return builder.input(op.operands[i]); }));
      if (suits(surroundings, bare)) kernels.emplace_back(bare.program(), surroundings);
    }
  }
  return kernels;
}

}  // namespace intrincheck
