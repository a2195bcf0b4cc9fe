#include "harness/device/gpu/driver.hpp"

#include <cstdlib>

#include <fmt/format.h>

#include "harness/device/gpu/gpu.hpp"
#include "harness/support/files.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr const char* driver_library = "libcuda.so.1";

}  // namespace

bool driver_is_installed() {
  const SharedLibrary library(driver_library);
  std::error_code ignored;
  // A library that is there but does not load, or a kernel module without its library, is a broken driver.
  return library.is_open() ||
         !library.problem().starts_with(std::string(driver_library) + ": cannot open shared object file") ||
         fs::exists("/proc/driver/nvidia/version", ignored) || fs::exists("/dev/nvidiactl", ignored);
}

const Driver& Driver::get() {
  static const Driver driver = [] {
    // The JIT under test must compile each kernel now, and its cache would fill the user's disk.
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    SharedLibrary library(driver_library);
    if (!library.is_open()) {
      throw UserError(
          driver_is_installed()
              ? "the NVIDIA driver does not load: " + printable(library.problem())
              : "no NVIDIA driver is installed (libcuda.so.1 was not found), so no GPU can be tested");
    }
    Driver opened(std::move(library));
    opened.require(opened.init(0), "start");
    return opened;
  }();
  return driver;
}

std::string Driver::describe(CUresult result) const {
  const char* name = nullptr;
  const char* text = nullptr;
  error_name(result, &name);
  error_string(result, &text);
  if (name == nullptr || text == nullptr) return fmt::format("CUDA error {}", static_cast<int>(result));
  return fmt::format("{} ({})", name, text);
}

void Driver::require(CUresult result, std::string_view action) const {
  if (result != CUDA_SUCCESS)
    throw UserError(fmt::format("the NVIDIA driver could not {}: {}", action, describe(result)));
}

}  // namespace intrincheck
