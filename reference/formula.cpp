#include "reference/formula.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <set>
#include <stdexcept>
#include <unordered_map>

#include "reference/step_sources.hpp"
#include "reference/term_node.hpp"

namespace intrincheck {
namespace {

/// Marks an argument that a step does not have, until slots are shared.
constexpr Slot absent = std::numeric_limits<Slot>::max();

/// A hash of the code behind an opcode, so that editing it makes stale the ledger entries that used it.
std::string source_hash(Opcode opcode) {
  const std::string shared = std::string(step_sources::integer) + step_sources::execute;
  if (opcode < Opcode::float_compare) return shared;
  if (opcode == Opcode::float_compare) return shared + step_sources::comparison;
  return shared + step_sources::rounding +
         (opcode < Opcode::float_convert ? step_sources::arithmetic : step_sources::conversion);
}

template <class... T>
void append_bytes(std::string& text, const T&... values) {
  (text.append(std::bit_cast<std::array<char, sizeof(T)>>(values).data(), sizeof(T)), ...);
}

}  // namespace

/// Gives each distinct subexpression one step, whose slot is its position in the list.
class Formula::Flattener {
 public:
  explicit Flattener(Formula& formula) : formula_(formula) {}

  Slot place(const Term& term) {
    const Term::Node& node = *term.node_;
    if (const auto found = by_node_.find(&node); found != by_node_.end()) return found->second;

    Step step{node.opcode, node.mode, {absent, absent, absent}};
    for (std::size_t i = 0; i < node.arguments.size(); ++i) step.arguments.at(i) = place(node.arguments[i]);
    if (node.opcode == Opcode::constant) step.constant = static_cast<Int128>(node.range.low);
    if (formula_.steps_.size() == absent) throw std::length_error("a formula has too many steps");
    step.result = static_cast<Slot>(formula_.steps_.size());

    const auto [entry, is_new] =
        by_content_.try_emplace({step.opcode, step.arguments, step.constant, step.mode}, step.result);
    if (is_new) formula_.steps_.push_back(step);
    formula_.word_bits_ = std::max(formula_.word_bits_, node.word_bits);
    return by_node_[&node] = entry->second;
  }

 private:
  Formula& formula_;
  std::unordered_map<const Term::Node*, Slot> by_node_;
  std::map<std::tuple<Opcode, std::array<Slot, 3>, Int128, Mode>, Slot> by_content_;
};

Formula::Formula(const Terms& outputs) {
  Flattener flattener(*this);
  for (const Term& output : outputs) {
    const Range& range = output.node_->range;
    if (range.low < 0 || pattern_bits(range) > 64) throw std::logic_error("an output is not a bit pattern");
    word_bits_ = std::max(word_bits_, pattern_bits(range));
    outputs_.push_back(flattener.place(output));
  }
  share_slots();
}

// Reusing dead slots keeps a batch of cases within the first-level cache.
void Formula::share_slots() {
  std::ranges::stable_partition(steps_, [](const Step& step) { return step.opcode == Opcode::constant; });
  std::vector<int> uses(steps_.size(), 0);
  for (const Step& step : steps_) {
    if (step.opcode == Opcode::constant) ++uses[step.result];
    for (const Slot argument : step.arguments) {
      if (argument != absent) ++uses[argument];
    }
  }
  for (const Slot output : outputs_) ++uses[output];

  std::vector<Slot> slot_of(steps_.size());
  std::vector<Slot> spare;
  for (Step& step : steps_) {
    for (Slot& argument : step.arguments) {
      if (argument != absent && --uses[argument] == 0) spare.push_back(slot_of[argument]);
      argument = argument == absent ? Slot{0} : slot_of[argument];
    }
    if (spare.empty()) spare.push_back(static_cast<Slot>(slot_count_++));
    step.result = slot_of[step.result] = spare.back();
    spare.pop_back();
  }
  for (Slot& output : outputs_) output = slot_of[output];
}

std::string Formula::fingerprint() const {
  std::string bytes;
  std::set<std::string> sources;
  for (const Step& step : steps_) {
    sources.insert(source_hash(step.opcode));
    const auto& [from, to, rounding, underflow, relation, position] = step.mode;
    append_bytes(bytes, step.opcode, from, to, rounding, underflow, relation, position, step.arguments,
                 step.result, step.constant);
  }
  for (const Slot output : outputs_) append_bytes(bytes, output);
  for (const std::string& source : sources) bytes += source;
  return bytes;
}

Rows rows_of(const Columns& columns) {
  return {{columns.begin(), columns.end()}, columns.empty() ? 0 : columns.front().size()};
}

}  // namespace intrincheck
