#include "harness/device/gpu/context.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <thread>

#include <fmt/format.h>

#include "harness/device/gpu/shared_memory.hpp"
#include "harness/emit/source.hpp"
#include "harness/support/text.hpp"

namespace intrincheck::gpu {
namespace {

/// The errors that a kernel or its code can cause. Any other is the machine's, and says nothing about an op.
bool is_kernels_fault(CUresult result) {
  constexpr std::array faults{CUDA_ERROR_ILLEGAL_ADDRESS,
                              CUDA_ERROR_ILLEGAL_INSTRUCTION,
                              CUDA_ERROR_MISALIGNED_ADDRESS,
                              CUDA_ERROR_INVALID_ADDRESS_SPACE,
                              CUDA_ERROR_INVALID_PC,
                              CUDA_ERROR_HARDWARE_STACK_ERROR,
                              CUDA_ERROR_ASSERT,
                              CUDA_ERROR_LAUNCH_FAILED,
                              CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
                              CUDA_ERROR_LAUNCH_TIMEOUT,
                              CUDA_ERROR_ECC_UNCORRECTABLE,
                              CUDA_ERROR_INVALID_PTX,
                              CUDA_ERROR_NOT_FOUND};
  return std::ranges::find(faults, result) != faults.end();
}

}  // namespace

Description describe(int ordinal) {
  const Driver& driver = Driver::get();
  Description found;
  driver.require(driver.device_count(&found.gpu_count), "count the GPUs");
  if (ordinal >= found.gpu_count) return found;
  const auto require = [&](CUresult result) { driver.require(result, "describe the GPU"); };
  CUdevice device = 0;
  require(driver.device(&device, ordinal));
  require(driver.device_name(found.name.data(), static_cast<int>(found.name.size() - 1), device));
  require(driver.device_attribute(&found.major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  require(driver.device_attribute(&found.minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  require(driver.device_attribute(&found.has_watchdog, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, device));
  require(driver.version(&found.cuda));
  return found;
}

Context::Context(int ordinal, int shared_file) : shared_file_(shared_file) {
  CUdevice device = 0;
  CUcontext context = nullptr;
  driver_.require(driver_.device(&device, ordinal), "open the GPU");
  driver_.require(driver_.retain_context(&context, device), "create a context");
  driver_.require(driver_.set_context(context), "use its context");
}

std::byte* Context::host(Region region) {
  std::byte*& start = regions_[region.offset];
  if (start == nullptr) start = map_region(shared_file_, region).data();
  return start;
}

CUdeviceptr Context::reserve(Allocation& allocation, std::size_t bytes) const {
  if (bytes > allocation.bytes) {
    if (allocation.bytes > 0)
      driver_.require(driver_.release(std::exchange(allocation, {}).address), "free memory");
    driver_.require(driver_.allocate(&allocation.address, bytes), "allocate memory");
    allocation.bytes = bytes;
  }
  return allocation.address;
}

CUdeviceptr Context::filled(Allocation& allocation, std::size_t bytes, Bits value) const {
  const CUdeviceptr address = reserve(allocation, bytes);
  driver_.require(driver_.fill(address, static_cast<unsigned>(value), bytes / sizeof(unsigned)),
                  "fill memory");
  return address;
}

void Context::upload(CUdeviceptr to, const std::byte* from, std::size_t bytes) const {
  if (bytes > 0) driver_.require(driver_.upload(to, from, bytes), "copy to the GPU");
}

void Context::download(std::byte* to, CUdeviceptr from, std::size_t bytes) const {
  driver_.require(driver_.download(to, from, bytes), "copy from the GPU");
}

void Context::check(CUresult result) const {
  if (result == CUDA_SUCCESS) return;
  if (!is_kernels_fault(result)) driver_.require(result, "run a kernel");
  throw Failure("the kernel failed: " + driver_.describe(result));
}

void Context::start(CUfunction kernel, std::size_t blocks, std::size_t threads, std::vector<void*> arguments,
                    unsigned slices) const {
  check(driver_.launch(kernel, static_cast<unsigned>(blocks), slices, 1, static_cast<unsigned>(threads), 1, 1,
                       0, nullptr, arguments.data(), nullptr));
}

void Context::wait() const {
  using namespace std::chrono_literals;
  const auto began = std::chrono::steady_clock::now();
  CUresult result = CUDA_SUCCESS;
  while ((result = driver_.query_stream(nullptr)) == CUDA_ERROR_NOT_READY) {
    if (std::chrono::steady_clock::now() - began > 50ms) std::this_thread::sleep_for(1ms);
  }
  check(result);
}

CUfunction Context::function(const Request& request, const std::string& name) const {
  CUfunction kernel = nullptr;
  const CUresult result = driver_.module_function(&kernel, modules_.at(request.module), name.c_str());
  // The driver may put off loading a kernel until now.
  if (!is_kernels_fault(result)) driver_.require(result, "load a kernel");
  if (result != CUDA_SUCCESS)
    throw Failure(fmt::format("the module has no usable kernel {}: {}", name, driver_.describe(result)));
  return kernel;
}

void Context::load(const Request& request) {
  std::array<char, 1024> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), std::bit_cast<void*>(log.size() - 1)};
  CUmodule module = nullptr;
  const CUresult result =
      driver_.load_module(&module, host(request.buffer), options.size(), options.data(), values.data());
  if (!is_kernels_fault(result)) driver_.require(result, "load a module");
  if (result != CUDA_SUCCESS)
    throw Failure(fmt::format("the driver did not load the module: {} {}", driver_.describe(result),
                              printable(log.data())));
  modules_[request.module] = module;
}

void Context::launch(const Request& request) {
  const LaunchRequest& launch = request.launch;
  CUfunction kernel = function(request, kernel_name(request.position));
  std::byte* const buffer = host(request.buffer);
  const std::size_t input_bytes = launch.input_words * sizeof(Bits);
  const std::size_t output_bytes = launch.output_words * launch.cases * sizeof(Bits);
  CUdeviceptr in = 0;
  if (launch.mode != InputMode::constant) {
    in = reserve(inputs_, input_bytes);
  } else if (const CUresult result = driver_.module_global(&in, nullptr, modules_.at(request.module),
                                                           std::string(constant_table).c_str());
             result != CUDA_SUCCESS) {
    throw Failure("the module has no constant table: " + driver_.describe(result));
  }
  upload(in, buffer, input_bytes);
  CUdeviceptr out = filled(outputs_, output_bytes, poison);
  std::vector<void*> arguments{&in, &out};
  if (launch.mode != InputMode::parameters)
    start(kernel, launch.cases / threads_per_block, threads_per_block, arguments);
  const std::size_t case_bytes = input_bytes / launch.cases;
  for (std::size_t row = 0; launch.mode == InputMode::parameters && row < launch.cases; ++row) {
    arguments.resize(2);
    for (const std::size_t word : std::span(launch.parameters).first(launch.parameter_count))
      arguments.push_back(buffer + (row * case_bytes) + (word * sizeof(Bits)));
    start(kernel, 1, 1, arguments);
    in += case_bytes;
    out += launch.output_words * sizeof(Bits);
  }
  wait();
  download(buffer + input_bytes, outputs_.address, output_bytes);
}

void Context::sweep(const Request& request) {
  SweepRequest sweep = request.sweep;
  CUfunction kernel = function(request, sweep_name(request.position));
  if (sweep.input_bytes > 0 && std::exchange(staged_number_, sweep.inputs_number) != sweep.inputs_number)
    upload(reserve(staged_, sweep.input_bytes), host(sweep.inputs), sweep.input_bytes);
  const std::size_t digest_bytes = sweep.digests * sweep.blocks * sizeof(Bits);
  const std::size_t result_bytes = sweep.digests * sweep.blocks * sweep.block_size * sizeof(std::uint32_t);
  CUdeviceptr in = sweep.input_bytes > 0 ? staged_.address : 0;
  CUdeviceptr out = sweep.wants_results ? filled(outputs_, result_bytes, poison) : 0;
  CUdeviceptr digests = filled(digests_, digest_bytes, 0);
  // A few blocks alone would leave most of the GPU idle.
  const unsigned slices =
      std::clamp(256 / sweep.blocks, 1U, std::max(sweep.block_size / unsigned{threads_per_block}, 1U));
  start(kernel, sweep.blocks, threads_per_block, {&in, &out, &digests, &sweep.first_block}, slices);
  wait();
  std::byte* const buffer = host(request.buffer);
  // Pinning makes the copy several times as fast. Where the system refuses that, the copy still works.
  if (sweep.wants_results && pinned_.insert(request.buffer.offset).second)
    driver_.pin(buffer, request.buffer.bytes, 0);
  download(buffer, digests, digest_bytes);
  if (sweep.wants_results) download(buffer + digest_bytes, out, result_bytes);
}

void Context::serve(const Request& request) {
  if (request.kind == Request::Kind::load) load(request);
  if (request.kind == Request::Kind::launch) launch(request);
  if (request.kind == Request::Kind::sweep) sweep(request);
  if (request.kind == Request::Kind::unload) driver_.unload_module(modules_.extract(request.module).mapped());
}

}  // namespace intrincheck::gpu
