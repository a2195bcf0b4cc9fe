#include "harness/fuzz/op_sampler.hpp"

#include <algorithm>

#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

using TypeClass = std::tuple<int, bool, int>;

TypeClass class_of(Type type) { return {type.width, type.format.is_float(), type.lanes}; }

bool is_integer(const Op& op) {
  const auto is_float = [](Type type) { return type.format.is_float(); };
  return std::ranges::none_of(op.operands, is_float) && std::ranges::none_of(op.results, is_float);
}

bool is_resize(const Op& op) {
  return is_integer(op) && op.shape == Shape::conversion && op.operands.size() == 1 &&
         op.operands.front().width > 1 && op.results.front().width > 1 && op.operands.front().lanes == 1;
}

/// Optimisers know most about integers, and most of all about those that fill a register.
double interest_of(const Op& op) {
  const bool fills_register = op.operands.front().width == 32;
  return (is_integer(op) ? 3.0 : 1.0) * (fills_register ? 2.0 : 1.0) *
         (op.chaining == Chaining::rarely ? 0.03 : 1.0);
}

/// The op's id up to its first dot. Builtins have a name for each form, so one that is an instruction takes
/// that one's stem, and the other conversions share one.
std::string stem_of(const Op& op) {
  const auto first_word = [](const std::string& name) { return name.substr(0, name.find('.')); };
  const std::string& instruction = op.selection.instruction;
  if (!op.stem.empty()) return op.stem;
  if (op.path != Path::builtin) return first_word(op.id);
  if (op.shape == Shape::conversion) return "cvt";
  return first_word(instruction.empty() ? op.name : instruction);
}

}  // namespace

bool can_chain(const Op& op) {
  const auto is_simple = [](Type type) {
    const bool has_padding = type.format.is_float() && type.lanes > 1 && type.format.width < type.stride();
    return type.words() == 1 && !has_padding;
  };
  return op.chaining != Chaining::never && !op.operands.empty() &&
         std::ranges::all_of(op.operands, is_simple) && std::ranges::all_of(op.results, is_simple);
}

OpSampler::OpSampler(std::vector<const Op*> ops) : ops_(std::move(ops)) {
  using Key = std::tuple<std::string, TypeClass, TypeClass, std::size_t>;
  std::map<Key, std::size_t> numbers;
  std::map<std::pair<std::string, bool>, double> kinds_of_stem;
  for (const Op* op : ops_) {
    forms_[stem_of(*op)].push_back(op);
    const auto [entry, is_new] = numbers.try_emplace(
        {stem_of(*op), class_of(op->results.front()), class_of(op->operands.front()), op->operands.size()},
        kinds_.size());
    if (is_new) {
      kinds_.emplace_back();
      ++kinds_of_stem[{stem_of(*op), is_integer(*op)}];
    }
    kinds_[entry->second].ops.push_back(op);
  }
  for (std::size_t k = 0; k < kinds_.size(); ++k) {
    const Op& op = kinds_[k].front();
    // A stem with many kinds gets the share of four.
    kinds_[k].weight = interest_of(op) / std::max(kinds_of_stem.at({stem_of(op), is_integer(op)}) / 4, 1.0);
    const Type result = op.results.front();
    for (Weights* weights : {&all_, &by_width_[result.width], &by_class_[class_of(result)],
                             &by_stem_[{stem_of(op), result.width}]})
      add_to(*weights, k);
    if (is_resize(op)) add_to(resizes_[{result.width, op.operands.front().width}], k);
  }
}

void OpSampler::add_to(Weights& weights, std::size_t kind) const {
  weights.emplace_back((weights.empty() ? 0 : weights.back().first) + kinds_[kind].weight, kind);
}

const Op& OpSampler::draw_from(const Weights& weights, Random& random) const {
  const double point = static_cast<double>(random.bits(32)) * 0x1p-32 * weights.back().first;
  const std::vector<const Op*>& ops =
      kinds_[std::ranges::lower_bound(weights, point, {}, &Weights::value_type::first)->second].ops;
  // Of two forms the one with fewer modifiers, which optimisers have more rules for.
  const Op* const first = random.pick(ops);
  const Op* const second = random.pick(ops);
  return std::ranges::count(second->id, '.') < std::ranges::count(first->id, '.') ? *second : *first;
}

template <class Key>
const Op* OpSampler::draw_from(const std::map<Key, Weights>& tables, const Key& key, Random& random) const {
  const auto found = tables.find(key);
  return found == tables.end() ? nullptr : &draw_from(found->second, random);
}

const Op& OpSampler::draw(Random& random) const { return draw_from(all_, random); }

const Op* OpSampler::draw_for(Random& random, Type operand) const {
  const Op* const op = random.one_in(3) ? nullptr : draw_from(by_class_, class_of(operand), random);
  return op != nullptr ? op : draw_from(by_width_, int{operand.width}, random);
}

const Op* OpSampler::draw_like(Random& random, Type operand, const Op& relative) const {
  return draw_from(by_stem_, {stem_of(relative), operand.width}, random);
}

const Op* OpSampler::draw_resize(Random& random, int to, int from) const {
  return draw_from(resizes_, {to, from}, random);
}

std::vector<const Op*> OpSampler::plainer_than(const Op& op) const {
  const auto words_of = [](const Op& each) {
    std::vector<std::string_view> words = split(each.id, "./");
    std::ranges::sort(words);
    return words;
  };
  const std::vector<std::string_view> words = words_of(op);
  std::vector<const Op*> found;
  const auto forms = forms_.find(stem_of(op));
  for (const Op* other : forms == forms_.end() ? std::vector<const Op*>() : forms->second) {
    const bool fits = other->id.size() < op.id.size() && other->results.front() == op.results.front() &&
                      other->operands.size() <= op.operands.size() && other->immediate == op.immediate &&
                      std::equal(other->operands.begin(), other->operands.end(), op.operands.begin());
    if (fits && std::ranges::includes(words, words_of(*other))) found.push_back(other);
  }
  return found;
}

}  // namespace intrincheck
