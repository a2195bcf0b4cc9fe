#include "harness/kernel/surroundings.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::array<std::string_view, 4> input_names{"loads", "vector-load", "parameters",
                                                      "constant-memory"};
constexpr std::array<std::string_view, 8> output_names{"store", "byte-stores", "half-stores", "vector-store",
                                                       "call",  "branch",      "crowded",     "located"};
constexpr std::size_t max_unloaded_inputs = 4;

}  // namespace

bool Surroundings::suit(std::span<const Type> inputs, Type result) const {
  const auto is_one_word = [](Type type) { return type.words() == 1; };
  if (input != InputMode::loads && (inputs.empty() || inputs.size() > max_unloaded_inputs ||
                                    !std::ranges::all_of(inputs, is_one_word) || !is_one_word(result)))
    return false;
  if (output == OutputMode::store || adds_column()) return true;
  if (output == OutputMode::call || output == OutputMode::branch) return is_one_word(result);
  return is_one_word(result) && result.width >= (output == OutputMode::halves ? 32 : 16);
}

std::string Surroundings::suffix() const {
  std::string text;
  if (input != InputMode::loads) text.append("@").append(input_names.at(static_cast<std::size_t>(input)));
  if (output != OutputMode::store) text.append("@").append(output_names.at(static_cast<std::size_t>(output)));
  return text;
}

Surroundings Surroundings::parse(std::string_view suffix) {
  Surroundings found;
  for (const std::string_view word : split(suffix, "@ \t")) {
    const auto* const input = std::ranges::find(input_names, word);
    const auto* const output = std::ranges::find(output_names, word);
    if (input != input_names.end() && found.input == InputMode::loads) {
      found.input = static_cast<InputMode>(input - input_names.begin());
    } else if (output != output_names.end() && found.output == OutputMode::store) {
      found.output = static_cast<OutputMode>(output - output_names.begin());
    } else {
      throw UserError(fmt::format("cannot read '@{}': a program takes one of {} and one of {}",
                                  printable(word), fmt::join(input_names, ", "),
                                  fmt::join(output_names, ", ")));
    }
  }
  return found;
}

Split vector_of(std::span<const Type> inputs) {
  Split vector{inputs.size() > 2 ? 4 : 2, 0};
  for (const Type type : inputs) vector.bits = std::max(vector.bits, storage_bits(type));
  return vector;
}

Split split_by(OutputMode output, Type result) {
  const int bits = storage_bits(result);
  const int count =
      output == OutputMode::bytes ? bits / 8 : (output == OutputMode::vector && bits > 16 ? 4 : 2);
  return {count, bits / count};
}

int storage_bits(Type word) {
  return word.width == 1 ? 32 : static_cast<int>(std::bit_ceil(unsigned{word.width}));
}

std::size_t words_in(std::span<const Type> types) {
  std::size_t count = 0;
  for (const Type type : types) count += type.words();
  return count;
}

}  // namespace intrincheck
