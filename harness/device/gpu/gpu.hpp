// NVIDIA GPUs.
#pragma once

#include <chrono>

#include "harness/device/device.hpp"
#include "harness/support/error.hpp"

namespace intrincheck {

/// Whether the machine has an NVIDIA driver at all, working or not.
bool driver_is_installed();

/// Each throws UserError without a working driver.
std::vector<DeviceInfo> describe_gpus();
/// The time limit is for each kernel, and for each module that the driver compiles.
std::unique_ptr<Device> open_gpu(int ordinal, std::chrono::seconds time_limit);

}  // namespace intrincheck
