// Takes tests through compiling, loading, launching and judging, on all cores.
#pragma once

#include "harness/execute/observation.hpp"
#include "harness/toolchain/compiler.hpp"

namespace intrincheck {

/// Kernels that compiled together, on a device.
struct LoadedUnit {
  CompileRequest request;
  Unit code;
  std::unique_ptr<Module> module;
};

struct LoadedKernel {
  /// Null for a kernel that did not compile or load.
  std::shared_ptr<const LoadedUnit> unit;
  std::size_t position = 0;
};

/// Its functions are called from any thread, one after another.
class Test {
 public:
  Test() = default;
  Test(const Test&) = delete;
  Test& operator=(const Test&) = delete;
  virtual ~Test() = default;

  virtual const Kernel& kernel() const = 0;
  /// They must live until `take` returns. Without any, the test is dropped.
  virtual std::optional<TestCases> cases() = 0;
  virtual void take(const Observation& observation, const LoadedKernel& loaded) = 0;
};

/// Tests that compile as one module.
struct TestBatch {
  CompileRequest request;
  /// A null test is in a stored module, and is not wanted.
  std::vector<Test*> tests;
  /// What a bundle holds, in place of compiling.
  const Compiled* stored = nullptr;
  /// Sees each unit before it is loaded. Its members are positions in `tests`.
  std::function<void(const Unit&)> inspect;
};

class Executor {
 public:
  /// A GPU gets a kernel with a loop only after the evaluator, if there is one, has seen it finish.
  Executor(Device& device, const BuildSettings& settings, Device* evaluator = nullptr)
      : device_(device), settings_(settings), evaluator_(evaluator) {}

  /// Gives each test one observation. Throws UserError if the machine is at fault.
  void run(std::span<const TestBatch> batches) const;

 private:
  /// A unit, and the test of each of its kernels.
  struct Loaded {
    std::shared_ptr<const LoadedUnit> unit;
    std::vector<Test*> tests;
  };

  std::vector<Loaded> load(const TestBatch& batch) const;
  void load_unit(const TestBatch& batch, Unit code, std::vector<Loaded>& loaded) const;
  void launch(const std::vector<Loaded>& loaded) const;
  std::optional<Observation> reason_not_to_launch(const LoadedUnit& unit, std::size_t position,
                                                  const Kernel& kernel, const Rows& inputs) const;
  bool has_loop_of_an_op(const Kernel& kernel, const CompileRequest& request) const;

  Device& device_;
  const BuildSettings& settings_;
  Device* evaluator_;
};

}  // namespace intrincheck
