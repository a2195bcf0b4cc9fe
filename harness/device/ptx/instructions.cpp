#include "harness/device/ptx/instructions.hpp"

#include <algorithm>

#include "harness/kernel/kernel.hpp"
#include "harness/support/text.hpp"

namespace intrincheck::ptx {
namespace {

/// The assembler takes modifiers in any order, but types only in theirs.
std::string spelling_of(std::string_view id) {
  const auto slash = std::min(id.find('/'), id.size());
  std::vector<std::string_view> words = split(id.substr(0, slash), ".");
  if (words.empty()) return "";
  const auto types = std::stable_partition(words.begin() + 1, words.end(),
                                           [](std::string_view word) { return !parse_type(word); });
  std::sort(words.begin() + 1, types);
  std::string spelling;
  for (const std::string_view word : words) spelling.append(word).append(".");
  return spelling.append(id.substr(slash));
}

Formula formula_for(const Op& op) {
  Terms values;
  for (const Outcome& outcome : op.outcomes(column_terms(op.operands))) values.push_back(outcome.value);
  return Formula(values);
}

}  // namespace

const Arithmetic* InstructionSet::find(const std::string& opcode, std::string_view variant) {
  const std::string id = variant.empty() ? opcode : opcode + "/" + std::string(variant);
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = made_.try_emplace(id);
  if (!is_new) return entry->second.get();

  const Op* op = catalog_.find(Path::inline_asm, id);
  if (op == nullptr) {
    if (by_spelling_.empty()) {
      for (const Op& each : catalog_.ops()) {
        if (each.path == Path::inline_asm) by_spelling_[spelling_of(each.id)] = &each;
      }
    }
    const auto found = by_spelling_.find(spelling_of(id));
    if (found != by_spelling_.end()) op = found->second;
  }
  if (op != nullptr && !op->wraps_ptx)
    entry->second = std::make_unique<Arithmetic>(Arithmetic{op, formula_for(*op)});
  return entry->second.get();
}

}  // namespace intrincheck::ptx
