// What the machine runs. PTX and SASS are both translated to it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "reference/formula.hpp"

namespace intrincheck::machine {

/// Each thread has its own 64 bits in each register. A reader ignores the bits above those that it needs.
enum class Register : std::uint32_t {  // NOLINT(performance-enum-size): any number names a register.
  discard,                             ///< Never read.
};

/// A register or a constant.
struct Source {
  Source() = default;
  Source(Register from) : held_in(from) {}
  static Source of(Bits value) {
    Source source;
    source.constant = value;
    return source;
  }

  std::optional<Register> held_in;
  Bits constant = 0;
};

enum class Special : std::uint8_t {
  thread,
  block,
  block_size,
  block_count,
  lane,
  together,  ///< The mask of the lanes that execute with this one.
  apart,     ///< The mask of the other lanes that have not exited.
};

/// An address is a region's number above an offset of 32 bits.
constexpr Bits start_of_region(std::size_t number) { return Bits{number} << 32U; }
inline constexpr std::size_t shared_region = 1;
inline constexpr std::size_t local_region = 2;

struct Address {
  struct Part {
    Source low;
    /// The upper 32 bits, if `low` does not hold them.
    std::optional<Source> high;
    int low_bits = 64;
    Bits scale = 1;
  };

  std::vector<Part> parts;
  Bits offset = 0;
  /// If not 0, the sum is an offset of 32 bits into this region.
  std::size_t region = 0;
};

struct Compute {
  const Formula* formula;
  std::vector<Source> inputs;
  std::vector<Register> outputs;
};

struct Move {
  Source from;
  Register to;
};

struct ReadSpecial {
  Special which;
  Register to;
};

/// Neighbouring elements, each extended as its format says.
struct Load {
  Address address;
  Format element;
  std::vector<Register> to;
};

struct Store {
  Address address;
  Format element;
  std::vector<Source> from;
};

/// The formula takes the old elements and then the operands, and gives the new elements.
struct Atomic {
  Address address;
  Format element;
  const Formula* formula;
  std::vector<Source> operands;
  std::vector<Register> old;
};

/// Another lane's value.
struct Exchange {
  Source value;
  Source lane;
  Register to;
};

/// The mask of the lanes that execute together and whose condition holds.
struct Ballot {
  Source condition;
  Register to;
};

/// Folds the values of the lanes that execute together with a formula of two inputs.
struct Reduce {
  const Formula* formula;
  Source value;
  Register to;
};

/// Takes each lane whose condition holds out of a mask, of which all its lanes hold a copy.
struct Withdraw {
  Register mask;
  Source condition;
};

/// Goes `distance` instructions on from this one, and as many more as `further` holds.
struct Branch {
  std::ptrdiff_t distance = 0;
  Source condition = Source::of(1);
  Source further;
};

struct Exit {
  Source condition = Source::of(1);
};

/// Waits for the lanes of a mask, which then execute together.
struct Converge {
  Source mask;
};

/// Waits for the whole block.
struct Barrier {};

/// What faults on a GPU.
struct Fault {
  std::string cause;
};

/// What the translator does not know.
struct Unknown {
  std::string what;
};

using Operation = std::variant<Compute, Move, ReadSpecial, Load, Store, Atomic, Exchange, Ballot, Reduce,
                               Withdraw, Branch, Exit, Converge, Barrier, Fault, Unknown>;

struct Instruction {
  /// It runs in the threads where the guard's low bit is `guard_value`.
  std::optional<Register> guard;
  bool guard_value = true;
  /// Only the last may branch, wait or exit.
  std::vector<Operation> operations;
};

struct Region {
  /// Who has a copy of their own.
  enum class Owner : std::uint8_t { launch, block, thread };

  /// For messages.
  std::string name;
  std::size_t size = 0;
  std::size_t alignment = 256;
  Owner owner = Owner::launch;
  /// How it begins. The rest is zero, unless it starts unset.
  std::string_view initial;
  bool starts_unset = false;
  /// A load beyond its end gives an unset value, and no fault.
  bool is_constant_bank = false;
  /// If not empty: for each 32 bits, whether the translator knows what a GPU holds there.
  std::vector<bool> known;
};

struct Kernel {
  struct Field {
    Bits address;
    std::size_t bytes;
  };

  std::vector<const Instruction*> code;
  /// By number, from 0, which is empty.
  std::vector<Region> regions;
  std::vector<Field> parameters;
  /// Words of memory that hold a dimension of the launch.
  std::vector<std::pair<Bits, Special>> dimensions;
  /// A word of memory that holds the top of a stack, which is the end of the local region. Without it, that
  /// region starts at 0.
  std::optional<Bits> stack_pointer;
  /// The address of the array that a program with constant memory reads.
  std::optional<Bits> table;
  std::function<std::string(Register)> register_name;
};

}  // namespace intrincheck::machine
