#include "harness/op/surroundings.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::array<std::string_view, 4> feed_names{"loads", "vector-load", "parameters", "constant-memory"};
constexpr std::array<std::string_view, 8> drain_names{"store", "byte-stores", "half-stores", "vector-store",
                                                      "call",  "branch",      "crowded",     "located"};
constexpr std::size_t max_fed_inputs = 4;

}  // namespace

bool Surroundings::suit(std::span<const Type> inputs, Type result) const {
  const auto is_one_word = [](Type type) { return type.words() == 1; };
  if (feed != Feed::loads && (inputs.empty() || inputs.size() > max_fed_inputs ||
                              !std::ranges::all_of(inputs, is_one_word) || !is_one_word(result)))
    return false;
  if (drain == Drain::store || adds_column()) return true;
  if (drain == Drain::call || drain == Drain::branch) return is_one_word(result);
  return is_one_word(result) && result.width >= (drain == Drain::halves ? 32 : 16);
}

std::string Surroundings::suffix() const {
  std::string text;
  if (feed != Feed::loads) text.append("@").append(feed_names.at(static_cast<std::size_t>(feed)));
  if (drain != Drain::store) text.append("@").append(drain_names.at(static_cast<std::size_t>(drain)));
  return text;
}

Surroundings Surroundings::parse(std::string_view suffix) {
  Surroundings found;
  for (const std::string_view word : split(suffix, "@ \t")) {
    const auto* const feed = std::ranges::find(feed_names, word);
    const auto* const drain = std::ranges::find(drain_names, word);
    if (feed != feed_names.end() && found.feed == Feed::loads) {
      found.feed = static_cast<Feed>(feed - feed_names.begin());
    } else if (drain != drain_names.end() && found.drain == Drain::store) {
      found.drain = static_cast<Drain>(drain - drain_names.begin());
    } else {
      throw UserError(fmt::format("cannot read '@{}': a program takes one of {} and one of {}",
                                  printable(word), fmt::join(feed_names, ", "),
                                  fmt::join(drain_names, ", ")));
    }
  }
  return found;
}

Split vector_of(std::span<const Type> inputs) {
  Split vector{inputs.size() > 2 ? 4 : 2, 0};
  for (const Type type : inputs) vector.bits = std::max(vector.bits, storage_bits(type));
  return vector;
}

Split split_by(Drain drain, Type result) {
  const int bits = storage_bits(result);
  const int count = drain == Drain::bytes ? bits / 8 : (drain == Drain::vector && bits > 16 ? 4 : 2);
  return {count, bits / count};
}

int storage_bits(Type word) {
  return word.width == 1 ? 32 : static_cast<int>(std::bit_ceil(unsigned{word.width}));
}

}  // namespace intrincheck
