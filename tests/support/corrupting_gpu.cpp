#include "tests/support/corrupting_gpu.hpp"

#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

using Corruption = std::function<void(Column&)>;

class CorruptingModule final : public Module {
 public:
  CorruptingModule(std::unique_ptr<Module> module, const Corruption& corrupt)
      : module_(std::move(module)), corrupt_(corrupt) {}

  Column launch(const Launch& launch) override {
    Column outputs = module_->launch(launch);
    corrupt_(outputs);
    return outputs;
  }

 private:
  std::unique_ptr<Module> module_;
  const Corruption& corrupt_;
};

class CorruptingGpu final : public Device {
 public:
  explicit CorruptingGpu(Corruption corrupt) : corrupt_(std::move(corrupt)) {}

  const DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Module> load(const std::string& ptx, const std::string& cubin) override {
    return std::make_unique<CorruptingModule>(evaluator_->load(ptx, cubin), corrupt_);
  }

 private:
  Corruption corrupt_;
  DeviceInfo info_{"Imitated GPU", gpu_capabilities, observed_arch};
  std::unique_ptr<Device> evaluator_ = evaluator_or_skip();
};

}  // namespace

std::unique_ptr<Device> corrupting_gpu(std::function<void(Column& outputs)> corrupt) {
  return std::make_unique<CorruptingGpu>(std::move(corrupt));
}

}  // namespace intrincheck::test
