#include "harness/device/machine/unset.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "generators/random.hpp"

namespace intrincheck::machine {
namespace {

constexpr std::size_t pool_words = 4099;

const std::array<Bits, pool_words>& pool() {
  static const auto words = [] {
    std::array<Bits, pool_words> made{};
    Random random(Seed{0}, 0);
    for (Bits& word : made) {
      word = random.bits() & (random.one_in(3) ? 0x1f0000001f : ~Bits{0});
      if (random.one_in(4)) word = Bits{0} - random.bits(1);
    }
    return made;
  }();
  return words;
}

}  // namespace

void UnsetValues::fill(Place place, std::span<std::byte> bytes) {
  used_.insert(place);
  const std::size_t number = std::visit([](auto each) { return static_cast<std::size_t>(each); }, place);
  const bool is_other_noise = changed_.contains(place) && filling_ > Filling::ones;
  const std::span<const std::byte> source = std::as_bytes(std::span(pool()));
  std::size_t start =
      Random(Seed{place.index() + (is_other_noise ? 8 * static_cast<std::size_t>(filling_) : 0)}, number)
          .below(pool_words) *
      sizeof(Bits);
  for (std::span<std::byte> rest = bytes; !rest.empty(); start = 0) {
    const std::size_t count = std::min(rest.size(), source.size() - start);
    std::memcpy(rest.data(), source.data() + start, count);
    rest = rest.subspan(count);
  }
  if (!changed_.contains(place) || is_other_noise) return;
  for (std::byte& byte : bytes)
    byte = filling_ == Filling::zeros ? std::byte{} : ~(filling_ == Filling::ones ? std::byte{} : byte);
}

std::uint32_t UnsetValues::stack_top() {
  used_.insert(StackPointer{});
  // The first is where an H100 had it.
  constexpr std::array<std::uint32_t, 4> tops{0xfffdc0, 0x100230, 0x800000, 0xfffff0};
  return tops.at(changed_.contains(StackPointer{}) ? 1 + (static_cast<std::size_t>(filling_) % 3) : 0);
}

}  // namespace intrincheck::machine
