// The ops that chains are made of, sorted so that a draw is fair to each kind of op, however many forms it
// has.
#pragma once

#include <map>

#include "generators/random.hpp"
#include "harness/kernel/kernel.hpp"

namespace intrincheck {

/// Whether chains can hold it at all.
bool can_chain(const Op& op);

class OpSampler {
 public:
  /// Forms that share a stem, and the widths and classes of their types.
  struct Kind {
    std::vector<const Op*> ops;
    /// How often it is drawn.
    double weight = 0;

    const Op& front() const { return *ops.front(); }
  };

  /// The ops must be of one path.
  explicit OpSampler(std::vector<const Op*> ops);

  const std::vector<const Op*>& ops() const { return ops_; }
  const std::vector<Kind>& kinds() const { return kinds_; }

  const Op& draw(Random& random) const;
  /// An op whose result fits an operand, most often of the operand's own class. Null if there is none.
  const Op* draw_for(Random& random, Type operand) const;
  /// The same, with the stem of `relative`.
  const Op* draw_like(Random& random, Type operand, const Op& relative) const;
  /// A conversion between integers of these widths, or null.
  const Op* draw_resize(Random& random, int to, int from) const;
  /// The ops that are this one with modifiers left off, and perhaps its last operands.
  std::vector<const Op*> plainer_than(const Op& op) const;

 private:
  /// Kinds with the running sum of their weights.
  using Weights = std::vector<std::pair<double, std::size_t>>;

  void add_to(Weights& weights, std::size_t kind) const;
  template <class Key>
  const Op* draw_from(const std::map<Key, Weights>& tables, const Key& key, Random& random) const;
  const Op& draw_from(const Weights& weights, Random& random) const;

  std::vector<const Op*> ops_;
  std::vector<Kind> kinds_;
  Weights all_;
  std::map<int, Weights> by_width_;
  std::map<std::tuple<int, bool, int>, Weights> by_class_;
  std::map<std::pair<std::string, int>, Weights> by_stem_;
  std::map<std::pair<int, int>, Weights> resizes_;
  std::map<std::string, std::vector<const Op*>> forms_;
};

}  // namespace intrincheck
