#include "harness/search/chain_inputs.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "generators/draw.hpp"
#include "generators/edges.hpp"
#include "harness/support/hash.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t pool_size = 8192;

/// Makes a column for each type once a thread, which spares the threads a lock.
template <class Make>
const Column& remembered(Type type, const Make& make) {
  thread_local std::map<Type, Column> made;
  const auto found = made.find(type);
  return found != made.end() ? found->second : made.emplace(type, make()).first->second;
}

const Column& edges_for(Type lane) {
  return remembered(lane, [&] { return edges_of(lane); });
}

const Column& pool_for(Type type) {
  return remembered(type, [&] {
    Column pool(pool_size);
    for (std::size_t i = 0; i < pool.size(); ++i) {
      Random random(Seed{0}, i);
      for (int lane = 0; lane < type.lanes; ++lane) {
        const Bits value = random.one_in(2) ? likely_edge(random, type.lane())
                                            : draw_value(random, type.lane(), {}, edges_for(type.lane()));
        pool[i] |= (value & low_mask(type.stride())) << (lane * type.stride());
      }
    }
    return pool;
  });
}

/// The bits that a value may have set. Each lane of a vector of truth values is 0 or 1.
Bits valid_bits(Type type) {
  return type.format == pred ? type.mask() / low_mask(type.stride()) : type.mask();
}

void collect_constants(const Expression& expression, Column& constants) {
  constants.insert(constants.end(), expression.constant.begin(), expression.constant.end());
  for (const Expression& argument : expression.arguments) collect_constants(argument, constants);
}

}  // namespace

Bits likely_edge(Random& random, Type lane) {
  const Column& edges = edges_for(lane);
  const std::size_t reach = random.one_in(2) ? std::min<std::size_t>(edges.size(), 8) : edges.size();
  return edges[random.below(reach)];
}

Columns chain_inputs(const Program& program, std::size_t count, std::span<const Bits> hint) {
  Random random(Seed{hash64(program.text())}, 0);
  Column constants;
  collect_constants(program.root(), constants);
  Columns columns;
  for (const Type type : program.inputs()) {
    const auto start = pool_for(type).begin() + static_cast<std::ptrdiff_t>(random.below(pool_size - count));
    Column column(start, start + static_cast<std::ptrdiff_t>(count));
    // Comparisons turn where a value meets a constant or another input.
    for (std::size_t turn = 0; turn < count / 8 && constants.size() + columns.size() > 0; ++turn) {
      const std::size_t row = random.below(count);
      const std::size_t source = random.below(constants.size() + columns.size());
      const Bits near =
          source < constants.size() ? constants[source] : columns[source - constants.size()][row];
      column[row] = (random.one_in(4) ? -near : near) + static_cast<Bits>(random.between(-1, 1));
    }
    if (!hint.empty()) column.front() = hint[columns.size()];
    for (Bits& value : column) value &= valid_bits(type);
    columns.push_back(std::move(column));
  }
  return columns;
}

}  // namespace intrincheck
