#include "harness/device/model/model.hpp"

#include <bit>
#include <cstring>

#include "harness/device/model/machine.hpp"
#include "harness/emit/source.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t threads_per_block = 256;

std::string bytes_of(Bits value) {
  return {std::bit_cast<std::array<char, sizeof value>>(value).data(), sizeof value};
}

class ModelModule final : public Module {
 public:
  ModelModule(model::InstructionSet& instructions, const std::string& text) : instructions_(instructions) {
    try {
      module_ = ptx::parse(text);
    } catch (const ptx::SyntaxError& error) {
      problem_ = std::string("the model cannot read the module: ") + error.what();
    }
  }

  Column launch(const Launch& launch) override {
    if (!problem_.empty()) throw CannotRun(problem_);
    const ptx::Function* kernel = module_.find(kernel_name(launch.position));
    if (kernel == nullptr) throw KernelFault("the module has no kernel " + kernel_name(launch.position));

    const bool one_by_one = launch.feed == Feed::parameters;
    model::Machine machine(module_, instructions_, one_by_one ? 1 : launch.cases,
                           one_by_one ? 1 : threads_per_block);
    const auto filled = [&](Bits address, const Column& words) {
      if (!words.empty()) {
        machine.memory().at(address + ((words.size() - 1) * sizeof(Bits)), sizeof(Bits), 0);
        std::memcpy(machine.memory().start_of(address, 0), words.data(), words.size() * sizeof(Bits));
      }
      return address;
    };
    const auto buffer = [&](const Column& words) {
      return filled(machine.memory().allocate(
                        {"", ptx::Space::global, 64, std::max<std::size_t>(words.size(), 1), 256}),
                    words);
    };
    Column outputs(launch.outputs * launch.cases, poison);
    const Bits in =
        buffer(launch.feed == Feed::loads || launch.feed == Feed::vector ? launch.inputs : Column{});
    const Bits out = buffer(outputs);
    if (launch.feed == Feed::constant) filled(machine.address_of(std::string(constant_table)), launch.inputs);
    const std::size_t parameters = one_by_one ? launch.inputs.size() / launch.cases : 0;
    for (std::size_t row = 0; row < (one_by_one ? launch.cases : 1); ++row) {
      std::vector arguments{bytes_of(in), bytes_of(out + (row * launch.outputs * sizeof(Bits)))};
      // The driver reads as many bytes as a parameter has.
      for (std::size_t k = 0; k < parameters && arguments.size() < kernel->parameter_count; ++k)
        arguments.push_back(
            bytes_of(launch.inputs[(row * parameters) + k]).substr(0, kernel->variables[2 + k].bytes()));
      machine.launch(*kernel, arguments);
    }
    std::memcpy(outputs.data(), machine.memory().start_of(out, 0), outputs.size() * sizeof(Bits));
    return outputs;
  }

  Columns digest(std::size_t /*position*/, const Program& /*program*/,
                 const SweepLayout& /*layout*/) override {
    no_sweeps();
  }
  void fetch(std::size_t /*position*/, const Program& /*program*/, const SweepLayout& /*layout*/,
             Blocks /*blocks*/, const std::function<void(const Fetched&)>& /*use*/) override {
    no_sweeps();
  }

 private:
  [[noreturn]] static void no_sweeps() { throw CannotRun("the model does not run sweeps"); }

  model::InstructionSet& instructions_;
  ptx::Module module_;
  std::string problem_;
};

class Model final : public Device {
 public:
  explicit Model(const Catalog& catalog) : instructions_(catalog) {}

  const DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Module> load(const std::string& ptx, const std::string& /*cubin*/) override {
    return std::make_unique<ModelModule>(instructions_, ptx);
  }
  void stage(const Columns& /*inputs*/) override {}

 private:
  DeviceInfo info_{"model"};
  model::InstructionSet instructions_;
};

}  // namespace

std::unique_ptr<Device> open_model(const Catalog& catalog) { return std::make_unique<Model>(catalog); }

}  // namespace intrincheck
