// A driver whose kernels write nothing. $MOCK_GPUS is the number of GPUs, and $MOCK_MAJOR the first digit of
// their architecture. $MOCK_DRIVER makes it worse:
//
//   broken      fails to start
//   caching     fails to start with its cache on
//   old         loads no image
//   full        has no memory
//   no-jit      has no JIT
//   jit-hang    never finishes compiling PTX that has a brev
//   jit-crash   crashes on such PTX
//   fault       the first kernel of a module fails, and so does everything after it
//   hang        that kernel never finishes
//   seldom      the 50th launch of each process fails
//   exclusive   as fault, and one process at a time gets a context, by a lock on $MOCK_FILE
//   lost        as fault, and only the first process gets a context, which makes $MOCK_FILE
//   killed      the fifth launch kills intrincheck
//   watchdog    ends a launch of more than 4096 blocks
#include <algorithm>
#include <bit>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

#include <cuda.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace {

std::string_view setting(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

int digit(const char* name, int otherwise) {
  return setting(name).empty() ? otherwise : setting(name)[0] - '0';
}
bool is(std::string_view mode) { return setting("MOCK_DRIVER") == mode; }
void* memory_at(CUdeviceptr address) { return std::bit_cast<void*>(address); }

struct Launches {
  int count = 0;
  bool had_first_kernel = false;
};

Launches& launches() {
  static Launches all;
  return all;
}

template <class T>
CUresult give(T* to, T value) {
  *to = value;
  return CUDA_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name): cuda.h
// names these.
CUresult cuInit(unsigned) {
  return is("broken") || (is("caching") && setting("CUDA_CACHE_DISABLE") != "1")
             ? CUDA_ERROR_SYSTEM_DRIVER_MISMATCH
             : CUDA_SUCCESS;
}
CUresult cuGetErrorName(CUresult, const char** text) { return give(text, "MOCK_ERROR"); }
CUresult cuGetErrorString(CUresult, const char** text) { return give(text, "as asked"); }
CUresult cuDriverGetVersion(int* version) { return give(version, CUDA_VERSION); }
CUresult cuDeviceGetCount(int* count) { return give(count, digit("MOCK_GPUS", 1)); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return give(device, ordinal); }
CUresult cuDeviceGetName(char* name, int length, CUdevice) {
  std::strncpy(name, "Mock GPU", static_cast<std::size_t>(length));
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return give(value, digit("MOCK_MAJOR", 9));
  return give(value, attribute == CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT && is("watchdog") ? 1 : 0);
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
  if (is("exclusive") || is("lost")) {
    const int file =
        open(std::string(setting("MOCK_FILE")).c_str(), O_CREAT | (is("lost") ? O_EXCL : 0), S_IRWXU);
    if (flock(file, LOCK_EX | LOCK_NB) != 0) return CUDA_ERROR_DEVICE_UNAVAILABLE;
  }
  return give(context, std::bit_cast<CUcontext>(1UL));
}
CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned, CUjit_option*, void**) {
  if (std::strstr(static_cast<const char*>(image), "brev.") != nullptr) {
    if (is("jit-crash")) static_cast<void>(std::raise(SIGSEGV));
    while (is("jit-hang")) pause();
  }
  if (is("old")) return CUDA_ERROR_INVALID_IMAGE;
  if (is("no-jit")) return CUDA_ERROR_JIT_COMPILATION_DISABLED;
  return give(module, std::bit_cast<CUmodule>(1UL));
}
CUresult cuModuleUnload(CUmodule) { return CUDA_SUCCESS; }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
  return give(function, std::bit_cast<CUfunction>(std::string_view(name) == "k0" ? 1UL : 2UL));
}
CUresult cuModuleGetGlobal(CUdeviceptr* address, std::size_t*, CUmodule, const char*) {
  return cuMemAlloc(address, std::size_t{1} << 16U);
}
CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  return is("full") ? CUDA_ERROR_OUT_OF_MEMORY
                    : give(address, std::bit_cast<CUdeviceptr>(std::malloc(bytes)));
}
CUresult cuMemFree(CUdeviceptr address) {
  std::free(memory_at(address));
  return CUDA_SUCCESS;
}
CUresult cuMemHostRegister(void*, std::size_t, unsigned) { return CUDA_SUCCESS; }
CUresult cuMemsetD32(CUdeviceptr address, unsigned value, std::size_t count) {
  std::fill_n(static_cast<unsigned*>(memory_at(address)), count, value);
  return CUDA_SUCCESS;
}
CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, std::size_t bytes) {
  std::memcpy(memory_at(to), from, bytes);
  return CUDA_SUCCESS;
}
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, std::size_t bytes) {
  std::memcpy(to, memory_at(from), bytes);
  return CUDA_SUCCESS;
}
CUresult cuLaunchKernel(CUfunction kernel, unsigned blocks, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, CUstream, void**, void**) {
  if (is("watchdog") && blocks > 4096) return CUDA_ERROR_LAUNCH_TIMEOUT;
  if (++launches().count == 5 && is("killed")) kill(getppid(), SIGKILL);
  launches().had_first_kernel |= kernel == std::bit_cast<CUfunction>(1UL);
  return CUDA_SUCCESS;
}
CUresult cuStreamQuery(CUstream) {
  if (is("seldom") && launches().count >= 50) return CUDA_ERROR_ILLEGAL_INSTRUCTION;
  if (!launches().had_first_kernel) return CUDA_SUCCESS;
  if (is("hang")) return CUDA_ERROR_NOT_READY;
  return is("fault") || is("exclusive") || is("lost") ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
