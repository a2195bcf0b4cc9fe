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

  Columns run(std::size_t position, const Program& program, const Rows& inputs) override {
    if (!problem_.empty()) throw CannotRun(problem_);
    const ptx::Function* kernel = module_.find(kernel_name(position));
    if (kernel == nullptr) throw KernelFault("the module has no kernel " + kernel_name(position));

    model::Machine machine(module_, instructions_, inputs.count, threads_per_block);
    const std::size_t bytes = inputs.count * sizeof(Bits);
    const auto buffer = [&](std::size_t columns) {
      return machine.memory().allocate(
          {"", ptx::Space::global, 64, std::max<std::size_t>(columns, 1) * inputs.count, 256});
    };
    Columns results(program.result_words().size(), Column(inputs.count, poison));
    const Bits in = buffer(inputs.columns.size());
    const Bits out = buffer(results.size());
    for (std::size_t c = 0; c < inputs.columns.size(); ++c)
      std::memcpy(machine.memory().start_of(in + (c * bytes), 0), inputs.columns[c].data(), bytes);
    for (std::size_t c = 0; c < results.size(); ++c)
      std::memcpy(machine.memory().start_of(out + (c * bytes), 0), results[c].data(), bytes);
    machine.launch(*kernel, std::array{bytes_of(in), bytes_of(out)});
    for (std::size_t c = 0; c < results.size(); ++c)
      std::memcpy(results[c].data(), machine.memory().start_of(out + (c * bytes), 0), bytes);
    keep_stored_bits(results, program);
    return results;
  }

  Columns digest(std::size_t /*position*/, const Program& /*program*/,
                 const SweepLayout& /*layout*/) override {
    no_sweeps();
  }
  Columns fetch(std::size_t /*position*/, const Program& /*program*/, const SweepLayout& /*layout*/,
                Blocks /*blocks*/) override {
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
