// The machine's memory: separate regions, with every access checked.
#pragma once

#include <cstdlib>
#include <memory>

#include "harness/device/machine/unset.hpp"

namespace intrincheck::machine {

using Thread = std::uint32_t;

struct Grid {
  std::size_t threads = 0;
  /// A power of two that divides `threads`.
  std::size_t block_size = 0;
  /// Each block is a launch of its own, with its own parameters.
  bool blocks_are_launches = false;

  std::size_t blocks() const { return threads / block_size; }
};

class Memory {
 public:
  Memory(const Kernel& kernel, Grid grid, UnsetValues& unset);

  /// Adds a region of the launch with these contents, and returns its address.
  Bits add_buffer(std::span<const Bits> words);

  /// Throws KernelFault unless the whole access is aligned and within one region, and CannotRun where the
  /// contents are not known.
  std::byte* at(Bits address, std::size_t bytes, Thread thread) {
    const Bits number = address >> 32U;
    if (number < regions_.size()) {
      const Storage& region = regions_[number];
      const Bits offset = (address - region.origin) & low_mask(32);
      if (offset + bytes <= region.checked_size && (offset & (bytes - 1)) == 0 && bytes <= region.alignment)
        return region.bytes.get() + ((thread >> region.owner_shift) * region.size) + offset;
    }
    return at_slowly(address, bytes, thread);
  }

  /// Whether all threads see the same bytes there.
  bool is_common(Bits address) const;

 private:
  struct Free {
    void operator()(std::byte* bytes) const { std::free(bytes); }
  };

  struct Storage {
    /// Null for a buffer.
    const Region* region = nullptr;
    std::size_t size = 0;
    std::size_t alignment = 0;
    /// A thread's number, shifted by this, is that of its copy.
    int owner_shift = 0;
    /// 0 until it is first used, and where accesses need a closer look.
    std::size_t checked_size = 0;
    /// The offset of its first byte.
    Bits origin = 0;
    std::unique_ptr<std::byte, Free> bytes;
  };

  std::byte* at_slowly(Bits address, std::size_t bytes, Thread thread);
  void allocate(Storage& storage);

  Grid grid_;
  UnsetValues& unset_;
  std::size_t total_ = 0;
  std::vector<Storage> regions_;
  /// What each thread reads beyond the end of a constant bank.
  std::vector<std::array<std::byte, 32>> beyond_;
};

}  // namespace intrincheck::machine
