// NVIDIA GPUs.
#pragma once

#include <chrono>

#include "harness/device/device.hpp"
#include "harness/support/error.hpp"

namespace intrincheck {

/// Whether the machine has an NVIDIA driver at all, working or not.
bool driver_is_installed();

/// Throws UserError without a working driver.
int gpu_count();
DeviceInfo describe_gpu(int ordinal);
std::unique_ptr<Device> open_gpu(int ordinal, std::chrono::seconds kernel_limit);

}  // namespace intrincheck
