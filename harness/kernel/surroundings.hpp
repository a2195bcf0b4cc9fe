// Where a program's operands come from, and where its result goes. Neither changes what it computes.
#pragma once

#include <array>
#include <span>

#include "reference/format.hpp"

namespace intrincheck {

enum class InputMode : std::uint8_t {
  loads,       ///< A global load each.
  vector,      ///< The lanes of one vector load.
  parameters,  ///< Kernel parameters, so each case is a launch of its own.
  constant,    ///< Constant memory.
};

/// What becomes of the first result.
enum class OutputMode : std::uint8_t {
  store,
  bytes,    ///< A store for each byte.
  halves,   ///< A store for each half.
  vector,   ///< One store of a vector of its parts.
  call,     ///< An argument of a function that stores it.
  branch,   ///< Branches on its being zero or negative, each with a store of its own.
  crowded,  ///< A store, and unrelated logic for a last column. Some passes run only where there is more to
            ///< do.
  located,  ///< A store, and the number of the SM in a last column.
};

/// A value cut into equal parts.
struct Split {
  int count = 0;
  int bits = 0;

  int words() const { return ((count * bits) + 63) / 64; }
};

struct Surroundings {
  InputMode input = InputMode::loads;
  OutputMode output = OutputMode::store;

  bool are_plain() const { return *this == Surroundings{}; }
  /// Whether the kernel writes a column of 32-bit values after its results.
  bool adds_column() const { return output == OutputMode::crowded || output == OutputMode::located; }
  /// Whether the kernel treats the first result as one integer.
  bool takes_bits() const {
    return output != OutputMode::store && output != OutputMode::call && !adds_column();
  }
  bool suit(std::span<const Type> inputs, Type result) const;
  /// "@parameters@branch", or nothing.
  std::string suffix() const;
  /// Reads what `suffix` writes. Throws UserError.
  static Surroundings parse(std::string_view suffix);

  friend auto operator<=>(const Surroundings&, const Surroundings&) = default;
};

/// Each way to depart from plain loads and stores in one respect.
inline constexpr std::array<Surroundings, 8> unusual_surroundings{{{.input = InputMode::vector},
                                                                   {.input = InputMode::parameters},
                                                                   {.input = InputMode::constant},
                                                                   {.output = OutputMode::bytes},
                                                                   {.output = OutputMode::halves},
                                                                   {.output = OutputMode::vector},
                                                                   {.output = OutputMode::call},
                                                                   {.output = OutputMode::branch}}};

/// A kernel that reads constant memory finds its input columns in an array of this name and size.
inline constexpr std::string_view constant_table = "table";
inline constexpr std::size_t constant_table_words = 2048;

/// The vector that holds a case's inputs, the first in its last lane.
Split vector_of(std::span<const Type> inputs);
/// How an output mode cuts a result.
Split split_by(OutputMode output, Type result);

/// How many bits of its 64-bit slot a kernel reads or writes for a word. A truth value takes 32.
int storage_bits(Type word);
std::size_t words_in(std::span<const Type> types);

}  // namespace intrincheck
