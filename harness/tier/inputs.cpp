#include "harness/tier/inputs.hpp"

#include <algorithm>

#include "generators/shaped.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t block = 256;

/// How many cases a program gets, or 0 for the generators' own choice. The ir path has many types for each
/// lowering, and each lane of a vector is a case of its own.
std::size_t case_count(const Kernel& kernel) {
  if (kernel.has_parameters()) return 2 * block;
  if (kernel.op().threads > 1 || kernel.is_packed()) return 4 * block;
  if (kernel.op().approximation) return 32 * block;
  if (kernel.path() != Path::ir) return 0;
  const int lanes = kernel.results().front().lanes;
  return lanes == 1 ? 8 * block : (lanes == 2 && kernel.input_words() <= 4 ? 2 * block : block);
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

Rows QuickInputs::get(const Kernel& kernel) {
  // A program of constants runs on one block of threads.
  if (kernel.inputs().empty()) return {.count = block};
  const InputSpec spec = kernel.spec();
  const std::size_t count = case_count(kernel);
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[{spec, count, kernel.inputs()}];
  lock.unlock();
  std::call_once(entry.made, [&] {
    entry.columns = count == 0 ? quick_cases(spec, seed_) : shaped_cases(spec, seed_, count, count / 2);
    narrow_wide_counts(entry.columns, kernel.inputs());
  });
  return rows_of(entry.columns);
}

}  // namespace intrincheck
