// The values that registers and memory hold before anything sets them.
#pragma once

#include <array>
#include <set>
#include <span>

#include "harness/device/machine/code.hpp"

namespace intrincheck::machine {

enum class StackPointer : std::uint8_t {};

/// A register, the number of a region, or the stack pointer.
using Place = std::variant<Register, std::size_t, StackPointer>;

/// What an unset place may hold in place of its noise. A result that then changes depends on it. Each further
/// value is other noise.
enum class Filling : std::uint8_t { inverse, zeros, ones };

inline constexpr int filling_count = 16;

/// Gives each place repeatable noise, rich in zeros, ones and small numbers, and notes which places asked.
class UnsetValues {
 public:
  UnsetValues() = default;
  UnsetValues(std::set<Place> changed, Filling filling) : changed_(std::move(changed)), filling_(filling) {}

  /// Where the driver puts the top of each thread's stack.
  std::uint32_t stack_top();
  void fill(Place place, std::span<std::byte> bytes);

  const std::set<Place>& used() const { return used_; }

 private:
  std::set<Place> changed_;
  Filling filling_ = Filling::inverse;
  std::set<Place> used_;
};

}  // namespace intrincheck::machine
