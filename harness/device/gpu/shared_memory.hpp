// Memory that this process shares with its GPU workers. It outlasts each of them.
#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "harness/device/gpu/messages.hpp"

namespace intrincheck::gpu {

/// Throws UserError.
std::span<std::byte> map_region(int file, Region region);

/// Any thread may call it.
class SharedMemory {
  struct Mapping {
    Region region;
    std::span<std::byte> bytes;
  };

 public:
  /// A region that its holder has to itself.
  class Buffer {
   public:
    Buffer(SharedMemory& memory, std::size_t bytes) : memory_(memory), mapping_(memory.take(bytes)) {}
    ~Buffer() { memory_.give_back(mapping_); }
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;

    Region region() const { return mapping_.region; }
    template <class T>
    T* at(std::size_t byte = 0) const {
      return reinterpret_cast<T*>(mapping_.bytes.data() + byte);
    }

   private:
    SharedMemory& memory_;
    Mapping mapping_;
  };

  SharedMemory();
  ~SharedMemory();
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;

  int file() const { return file_; }

 private:
  Mapping take(std::size_t bytes);
  void give_back(Mapping mapping);

  int file_;
  std::mutex mutex_;
  std::size_t size_ = 0;
  std::vector<Mapping> free_;
};

}  // namespace intrincheck::gpu
