#include "harness/device/ptx/model.hpp"

#include "harness/device/machine/module.hpp"
#include "harness/device/ptx/translator.hpp"
#include "harness/emit/source.hpp"

namespace intrincheck {
namespace {

class ModelModule final : public machine::TranslatedModule {
 public:
  ModelModule(ptx::InstructionSet& instructions, const std::string& text) : instructions_(instructions) {
    try {
      module_ = ptx::parse(text);
    } catch (const ptx::SyntaxError& error) {
      problem_ = std::string("the model cannot read the module: ") + error.what();
    }
  }

 private:
  const machine::Kernel& kernel(std::size_t position) override {
    if (!problem_.empty()) throw CannotRun(problem_);
    const ptx::Function* function = module_.find(kernel_name(position));
    if (function == nullptr || !function->is_kernel)
      throw KernelFault("the module has no kernel " + kernel_name(position));
    const std::scoped_lock lock(mutex_);
    return translated_.try_emplace(position, module_, *function, instructions_).first->second.kernel();
  }

  ptx::InstructionSet& instructions_;
  ptx::Module module_;
  std::string problem_;
  std::mutex mutex_;
  std::map<std::size_t, ptx::Translator> translated_;
};

class Model final : public Device {
 public:
  explicit Model(const Catalog& catalog) : instructions_(catalog) {}

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Module> load(const std::string& ptx, const std::string& /*cubin*/) override {
    return std::make_unique<ModelModule>(instructions_, ptx);
  }

 private:
  DeviceInfo info_{"model", {.runs_ptx = true}};
  ptx::InstructionSet instructions_;
};

}  // namespace

std::unique_ptr<Device> open_model(const Catalog& catalog) { return std::make_unique<Model>(catalog); }

}  // namespace intrincheck
