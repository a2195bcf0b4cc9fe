#include "harness/device/model/memory.hpp"

#include <cstring>

#include <fmt/format.h>

#include "harness/device/device.hpp"

namespace intrincheck::model {
namespace {

/// An address is a region's number, counted from 1, above an offset.
constexpr int offset_bits = 32;
constexpr std::size_t memory_limit = std::size_t{1} << 30U;

}  // namespace

Bits Memory::allocate(const ptx::Variable& variable) {
  const bool per_thread = variable.space == ptx::Space::local || variable.space == ptx::Space::param;
  const std::size_t size = variable.bytes();
  const std::size_t all = per_thread ? size * threads_ : size;
  total_ += all;
  if (total_ > memory_limit) throw CannotRun("the kernel needs more than the model's 1 GiB of memory");

  Region& region = regions_.emplace_back(Region{{}, size, variable.alignment, per_thread});
  region.bytes.assign(all, per_thread ? static_cast<std::uint8_t>(poison) : 0);
  const std::size_t element = variable.bits / 8;
  for (std::size_t i = 0;
       !per_thread && element > 0 && element <= sizeof(Bits) && i < variable.initial.size(); ++i) {
    std::memcpy(region.bytes.data() + (i * element), &variable.initial[i], element);
  }
  return Bits{regions_.size()} << offset_bits;
}

std::uint8_t* Memory::at(Bits address, std::size_t bytes, Thread thread) {
  const Bits number = (address >> offset_bits) - 1;
  const Bits offset = address & low_mask(offset_bits);
  if (number >= regions_.size() || offset + bytes > regions_[number].size) {
    throw KernelFault(fmt::format("the kernel failed: an access of {} bytes is out of bounds", bytes));
  }
  Region& region = regions_[number];
  if ((offset & (bytes - 1)) != 0 || bytes > region.alignment) {
    throw KernelFault(fmt::format("the kernel failed: an access of {} bytes is misaligned", bytes));
  }
  return region.bytes.data() + (region.per_thread ? thread * region.size : 0) + offset;
}

}  // namespace intrincheck::model
