// The model's memory: separate regions, with every access checked.
#pragma once

#include <cstdint>
#include <vector>

#include "harness/ptx/syntax.hpp"

namespace intrincheck::model {

using Thread = std::uint32_t;

class Memory {
 public:
  explicit Memory(std::size_t threads) : threads_(threads) {}

  /// Makes room for a variable, and returns its address. Each thread has its own copy of a local or a
  /// parameter.
  Bits allocate(const ptx::Variable& variable);

  /// Throws KernelFault unless a whole access of this size is aligned and within one region.
  std::uint8_t* at(Bits address, std::size_t bytes, Thread thread);
  /// The start of a thread's copy of a variable.
  std::uint8_t* start_of(Bits address, Thread thread) { return at(address, 1, thread); }

 private:
  struct Region {
    std::vector<std::uint8_t> bytes;
    std::size_t size;
    std::size_t alignment;
    bool per_thread;
  };

  std::size_t threads_;
  std::size_t total_ = 0;
  std::vector<Region> regions_;
};

}  // namespace intrincheck::model
