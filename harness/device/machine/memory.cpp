#include "harness/device/machine/memory.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/format.h>

#include "harness/device/device.hpp"

namespace intrincheck::machine {
namespace {

constexpr std::size_t memory_limit = std::size_t{1} << 30U;
constexpr int all_threads = 31;

}  // namespace

Memory::Memory(const Kernel& kernel, Grid grid, UnsetValues& unset) : grid_(grid), unset_(unset) {
  regions_.reserve(kernel.regions.size() + 2);
  for (const Region& region : kernel.regions) {
    const std::array shifts{all_threads, std::countr_zero(grid.block_size), 0};
    // Parameters differ only between launches.
    const bool is_alike =
        region.owner == Region::Owner::block && !region.starts_unset && !grid.blocks_are_launches;
    regions_.push_back({&region, region.size, region.alignment,
                        is_alike ? all_threads : shifts.at(static_cast<std::size_t>(region.owner))});
  }
  if (!kernel.stack_pointer) return;
  const std::uint32_t top = unset.stack_top();
  regions_.at(local_region).origin = top - regions_.at(local_region).size;
  for (Thread first = 0; first < grid.threads; first += static_cast<Thread>(grid.block_size))
    std::memcpy(at(*kernel.stack_pointer, sizeof top, first), &top, sizeof top);
}

// The system gives a large region its pages only as they are touched.
void Memory::allocate(Storage& storage) {
  const std::size_t copies = ((grid_.threads - 1) >> storage.owner_shift) + 1;
  total_ += copies * storage.size;
  if (total_ > memory_limit) throw CannotRun("the kernel needs more than the limit of 1 GiB of memory");
  storage.bytes.reset(static_cast<std::byte*>(std::calloc(copies, std::max<std::size_t>(storage.size, 1))));
  if (!storage.bytes) throw std::bad_alloc();
  const Region* const region = storage.region;
  storage.checked_size = region == nullptr || region->known.empty() ? storage.size : 0;
  if (region == nullptr) return;
  if (region->starts_unset)
    unset_.fill(static_cast<std::size_t>(&storage - regions_.data()),
                {storage.bytes.get(), copies * storage.size});
  for (std::size_t copy = 0; copy < copies && !region->initial.empty(); ++copy)
    std::memcpy(storage.bytes.get() + (copy * storage.size), region->initial.data(),
                std::min(region->initial.size(), storage.size));
}

Bits Memory::add_buffer(std::span<const Bits> words) {
  Storage& storage =
      regions_.emplace_back(Storage{nullptr, words.size_bytes(), Region{}.alignment, all_threads});
  allocate(storage);
  std::ranges::copy(std::as_bytes(words), storage.bytes.get());
  return start_of_region(regions_.size() - 1);
}

bool Memory::is_common(Bits address) const {
  if ((address >> 32U) >= regions_.size()) return false;
  const Storage& storage = regions_[address >> 32U];
  return storage.owner_shift == all_threads && (address & low_mask(32)) < storage.size;
}

std::byte* Memory::at_slowly(Bits address, std::size_t bytes, Thread thread) {
  const Bits number = address >> 32U;
  const Bits offset = (address - (number < regions_.size() ? regions_[number].origin : 0)) & low_mask(32);
  const Region* const region = number < regions_.size() ? regions_[number].region : nullptr;
  if (number >= regions_.size() || offset + bytes > regions_[number].size) {
    if (region == nullptr || !region->is_constant_bank)
      throw KernelFault(fmt::format("the kernel failed: an access of {} bytes is out of bounds", bytes));
    if (beyond_.empty() || !unset_.used().contains(std::size_t{number})) {
      beyond_.resize(grid_.threads);
      unset_.fill(std::size_t{number}, std::as_writable_bytes(std::span(beyond_)));
    }
    return beyond_[thread].data();
  }
  Storage& storage = regions_[number];
  if ((offset & (bytes - 1)) != 0 || bytes > storage.alignment)
    throw KernelFault(fmt::format("the kernel failed: an access of {} bytes is misaligned", bytes));
  if (!storage.bytes) allocate(storage);
  for (Bits word = offset / 4; region != nullptr && !region->known.empty() && word * 4 < offset + bytes;
       ++word) {
    if (!region->known.at(word))
      throw CannotRun(fmt::format("it is not known what {} holds at {:#x}", region->name, word * 4));
  }
  return storage.bytes.get() + ((thread >> storage.owner_shift) * storage.size) + offset;
}

}  // namespace intrincheck::machine
