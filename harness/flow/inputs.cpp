#include "harness/flow/inputs.hpp"

#include <algorithm>

#include "generators/cases.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t block = 256;

/// How many cases a program gets, or 0 for the generators' own choice. The ir path has many types for each
/// lowering, and each lane of a vector is a case of its own.
std::size_t case_count(const Program& program) {
  if (program.path() != Path::ir) return 0;
  const int lanes = program.results().front().lanes;
  return lanes == 1 ? 8 * block : (lanes == 2 && program.input_words() <= 4 ? 2 * block : block);
}

/// Moves the words of each wide value from a column each to next to one another, or back.
Columns regrouped(const Rows& rows, const std::vector<Type>& types, bool together) {
  Columns columns(rows.columns.size(), Column(rows.count));
  std::size_t first = 0;
  for (const Type type : types) {
    const std::size_t words = type.words();
    for (std::size_t place = 0; place < words * rows.count; ++place) {
      const std::pair apart(first + (place % words), place / words);
      const std::pair joined(first + (place / rows.count), place % rows.count);
      const auto [to, from] = together ? std::pair(joined, apart) : std::pair(apart, joined);
      columns[to.first][to.second] = rows.columns[from.first][from.second];
    }
    first += words;
  }
  return columns;
}

/// The generators work a word at a time, so nearly every 128-bit shift count would be out of range.
void narrow_wide_counts(Columns& columns, const std::vector<Type>& types) {
  std::size_t first = 0;
  for (const Type type : types) {
    for (int word = 0; type.is_amount && type.format.width > 64 && word < type.words(); word += 2) {
      for (std::size_t row = 0; row < columns[first].size(); ++row) {
        if (row % 16 == 15) continue;
        Bits& low = columns[first + word][row];
        low = (low + std::exchange(columns[first + word + 1][row], 0)) % (type.format.width + 2);
      }
    }
    first += type.words();
  }
}

}  // namespace

Rows QuickInputs::get(const Program& program) {
  // A program of constants runs on one block of threads.
  if (program.inputs().empty()) return {.count = block};
  const InputSpec spec = program.spec();
  const std::size_t count = case_count(program);
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[{spec, count, program.inputs()}];
  lock.unlock();
  std::call_once(entry.made, [&] {
    entry.columns = count == 0 ? quick_cases(spec, seed_) : Cases(spec, seed_, count / 2).take(count);
    narrow_wide_counts(entry.columns, program.inputs());
  });
  return rows_of(entry.columns);
}

Columns run_cases(Module& module, std::size_t position, const Program& program, const Rows& inputs) {
  const auto any_wide = [](const std::vector<Type>& types) {
    return std::ranges::any_of(types, [](Type type) { return type.words() > 1; });
  };
  const Columns together = any_wide(program.inputs()) ? regrouped(inputs, program.inputs(), true) : Columns{};
  Columns results = module.run(position, program, together.empty() ? inputs : rows_of(together));
  return any_wide(program.results()) ? regrouped(rows_of(results), program.results(), false) : results;
}

}  // namespace intrincheck
