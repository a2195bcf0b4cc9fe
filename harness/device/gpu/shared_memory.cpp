#include "harness/device/gpu/shared_memory.hpp"

#include <algorithm>
#include <bit>
#include <system_error>

#include <sys/mman.h>
#include <unistd.h>

#include "harness/support/error.hpp"
#include "harness/support/files.hpp"

namespace intrincheck::gpu {
namespace {

[[noreturn]] void fail() {
  throw UserError("cannot share memory with the GPU's worker: " + std::generic_category().message(errno));
}

}  // namespace

std::span<std::byte> map_region(int file, Region region) {
  void* const start = mmap(nullptr, region.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file,
                           static_cast<off_t>(region.offset));
  if (start == MAP_FAILED) fail();
  return {static_cast<std::byte*>(start), region.bytes};
}

SharedMemory::SharedMemory() : file_(memfd_create("intrincheck", MFD_CLOEXEC)) {
  if (file_ < 0) fail();
}

SharedMemory::~SharedMemory() {
  for (const Mapping& each : free_) munmap(each.bytes.data(), each.bytes.size());
  close(file_);
}

SharedMemory::Mapping SharedMemory::take(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  // The list is in order of size.
  const auto fitting =
      std::ranges::find_if(free_, [&](const Mapping& each) { return each.region.bytes >= bytes; });
  if (fitting != free_.end()) {
    const Mapping mapping = *fitting;
    free_.erase(fitting);
    return mapping;
  }
  const Region region{size_, std::bit_ceil(std::max(bytes, mebibyte))};
  if (ftruncate(file_, static_cast<off_t>(size_ + region.bytes)) != 0) fail();
  size_ += region.bytes;
  return {region, map_region(file_, region)};
}

void SharedMemory::give_back(Mapping mapping) {
  const std::scoped_lock lock(mutex_);
  free_.insert(std::ranges::lower_bound(free_, mapping.region.bytes, {},
                                        [](const Mapping& each) { return each.region.bytes; }),
               mapping);
}

}  // namespace intrincheck::gpu
