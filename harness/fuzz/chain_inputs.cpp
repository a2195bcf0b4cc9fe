#include "harness/fuzz/chain_inputs.hpp"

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

/// In the order of the text.
void collect_constants(const Program& program, const Operands& operands, std::vector<bool>& seen,
                       Column& constants) {
  for (const Operand& operand : operands) {
    constants.insert(constants.end(), operand.words.begin(), operand.words.end());
    if (!operand.is_result() || seen[operand.index]) continue;
    seen[operand.index] = true;
    collect_constants(program, program.code[operand.index].operands, seen, constants);
  }
}

}  // namespace

Bits likely_edge(Random& random, Type lane) {
  const Column& edges = edges_for(lane);
  const std::size_t reach = random.one_in(2) ? std::min<std::size_t>(edges.size(), 8) : edges.size();
  return edges[random.below(reach)];
}

Rows chain_rows(const Columns& inputs) {
  return inputs.empty() ? Rows{.count = packed_cases} : rows_of(inputs);
}

Columns chain_inputs(const Kernel& kernel, std::size_t count, std::span<const Bits> hint) {
  Columns columns;
  for (std::size_t p = 0; kernel.is_packed() && p < kernel.program_count(); ++p) {
    const Kernel part = kernel.part(p);
    std::ranges::move(
        chain_inputs(part, count, hint.empty() ? hint : hint.subspan(columns.size(), part.inputs().size())),
        std::back_inserter(columns));
  }
  if (kernel.is_packed()) return columns;

  Random random(Seed{hash64(kernel.text())}, 0);
  Column constants;
  std::vector<bool> seen(kernel.program().code.size());
  collect_constants(kernel.program(), kernel.program().outputs, seen, constants);
  for (const Type type : kernel.inputs()) {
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
