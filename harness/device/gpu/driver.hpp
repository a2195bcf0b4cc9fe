// The CUDA driver API, opened at run time.
#pragma once

#include <string>

#include <cuda.h>

#include "harness/support/shared_library.hpp"

namespace intrincheck {

class Driver {
  SharedLibrary library_;

 public:
  /// Opens and starts the driver once. Throws UserError if it is absent or does not work.
  static const Driver& get();

  /// "CUDA_ERROR_ILLEGAL_ADDRESS (an illegal memory access was encountered)"
  std::string describe(CUresult result) const;
  /// Throws UserError unless the call succeeded.
  void require(CUresult result, std::string_view action) const;

#define INTRINCHECK_DRIVER(member, symbol) \
  decltype(symbol)* const member = INTRINCHECK_FUNCTION(library_, symbol)
  INTRINCHECK_DRIVER(init, cuInit);
  INTRINCHECK_DRIVER(error_name, cuGetErrorName);
  INTRINCHECK_DRIVER(error_string, cuGetErrorString);
  INTRINCHECK_DRIVER(version, cuDriverGetVersion);
  INTRINCHECK_DRIVER(device_count, cuDeviceGetCount);
  INTRINCHECK_DRIVER(device, cuDeviceGet);
  INTRINCHECK_DRIVER(device_name, cuDeviceGetName);
  INTRINCHECK_DRIVER(device_attribute, cuDeviceGetAttribute);
  INTRINCHECK_DRIVER(retain_context, cuDevicePrimaryCtxRetain);
  INTRINCHECK_DRIVER(set_context, cuCtxSetCurrent);
  INTRINCHECK_DRIVER(load_module, cuModuleLoadDataEx);
  INTRINCHECK_DRIVER(unload_module, cuModuleUnload);
  INTRINCHECK_DRIVER(module_function, cuModuleGetFunction);
  INTRINCHECK_DRIVER(module_global, cuModuleGetGlobal);
  INTRINCHECK_DRIVER(allocate, cuMemAlloc);
  INTRINCHECK_DRIVER(release, cuMemFree);
  INTRINCHECK_DRIVER(pin, cuMemHostRegister);
  INTRINCHECK_DRIVER(fill, cuMemsetD32);
  INTRINCHECK_DRIVER(upload, cuMemcpyHtoD);
  INTRINCHECK_DRIVER(download, cuMemcpyDtoH);
  INTRINCHECK_DRIVER(launch, cuLaunchKernel);
  INTRINCHECK_DRIVER(query_stream, cuStreamQuery);
#undef INTRINCHECK_DRIVER

 private:
  explicit Driver(SharedLibrary library) : library_(std::move(library)) {}
};

}  // namespace intrincheck
