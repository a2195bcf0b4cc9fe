// A GPU as its worker process has it.
#pragma once

#include <map>
#include <set>

#include "harness/device/gpu/driver.hpp"
#include "harness/device/gpu/messages.hpp"

namespace intrincheck::gpu {

/// Only the count is filled in for a GPU that does not exist.
Description describe(int ordinal);

/// A module or a kernel is at fault. The machine's faults are UserErrors.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Context {
 public:
  Context(int ordinal, int shared_file);

  void serve(const Request& request);
  /// False after a fault.
  bool is_usable() const { return driver_.query_stream(nullptr) == CUDA_SUCCESS; }

 private:
  struct Allocation {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
  };

  std::byte* host(Region region);
  CUdeviceptr reserve(Allocation& allocation, std::size_t bytes) const;
  CUdeviceptr filled(Allocation& allocation, std::size_t bytes, Bits value) const;
  void upload(CUdeviceptr to, const std::byte* from, std::size_t bytes) const;
  void download(std::byte* to, CUdeviceptr from, std::size_t bytes) const;
  void check(CUresult result) const;
  void start(CUfunction kernel, std::size_t blocks, std::size_t threads, std::vector<void*> arguments,
             unsigned slices = 1) const;
  void wait() const;
  CUfunction function(const Request& request, const std::string& name) const;

  void load(const Request& request);
  void launch(const Request& request);
  void sweep(const Request& request);

  const Driver& driver_ = Driver::get();
  int shared_file_;
  /// By their offsets.
  std::map<std::size_t, std::byte*> regions_;
  std::set<std::size_t> pinned_;
  std::map<std::uint64_t, CUmodule> modules_;
  Allocation inputs_;
  Allocation outputs_;
  Allocation digests_;
  Allocation staged_;
  std::uint64_t staged_number_ = 0;
};

}  // namespace intrincheck::gpu
