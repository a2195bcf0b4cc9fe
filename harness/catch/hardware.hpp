// How a Catch2 test gets its GPU.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include "harness/device/gpu/gpu.hpp"
#include "harness/toolchain/build.hpp"

namespace intrincheck {

/// The number of the GPU that CTest allotted, or else the first. Skips the test where no NVIDIA driver is
/// installed, unless INTRINCHECK_REQUIRE_GPU is set.
inline int allotted_gpu_or_skip() {
  if (!driver_is_installed() && !environment_variable("INTRINCHECK_REQUIRE_GPU")) {
    SKIP("no NVIDIA driver is installed, so no hardware was judged");
  }
  // "id:0,slots:1"
  const std::string allotted = environment_variable("CTEST_RESOURCE_GROUP_0_GPUS").value_or("id:0");
  return std::stoi(allotted.substr(allotted.find(':') + 1));
}

}  // namespace intrincheck
