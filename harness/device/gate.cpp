#include "harness/device/gate.hpp"

#include <algorithm>
#include <map>

namespace intrincheck {
namespace {

constexpr std::size_t difference_limit = 100;

/// Which result of a case a word of the output buffer holds, where no result is wider than a word.
std::size_t output_of(const Launch& launch, std::size_t word) {
  return launch.mode == InputMode::parameters ? word % launch.outputs : word / launch.cases;
}

std::vector<Bits> inputs_of(const Launch& launch, std::size_t word) {
  const std::size_t count = launch.inputs.size() / launch.cases;
  std::vector<Bits> inputs(count);
  for (std::size_t k = 0; k < count; ++k) {
    inputs[k] = launch.mode == InputMode::parameters
                    ? launch.inputs[(word / launch.outputs * count) + k]
                    : launch.inputs[(k * launch.cases) + (word % launch.cases)];
  }
  return inputs;
}

/// The number of words if there is none. Leaves out each result that depends on an unset value in any case.
std::size_t first_difference(const Launch& launch, const Column& a, const Column& b,
                             const std::optional<UnsetResults>& unset) {
  std::vector<bool> is_unset(launch.outputs);
  for (std::size_t word = 0; unset && word < a.size(); ++word) {
    if (unset->bits[word] != 0) is_unset[output_of(launch, word)] = true;
  }
  for (std::size_t word = 0; word < a.size(); ++word) {
    if (a[word] != b[word] && !is_unset[output_of(launch, word)]) return word;
  }
  return a.size();
}

}  // namespace

class Gate::ComparedModule final : public Module {
 public:
  ComparedModule(Gate& gate, const std::string& ptx, const std::string& cubin)
      : gate_(gate), on_gpu_(gate.gpu_.load(ptx, cubin)), evaluated_(gate.evaluator_.load(ptx, cubin)) {}

  void prepare() override { on_gpu_->prepare(); }

  Column launch(const Launch& launch) override {
    const std::optional<Column> evaluated = evaluate(launch);
    Column outputs = on_gpu_->launch(launch);
    if (!evaluated) return outputs;
    const bool is_same = outputs == *evaluated;
    const std::size_t word =
        is_same ? outputs.size()
                : first_difference(launch, outputs, *evaluated, evaluated_->unset_results(launch));
    std::set<std::string> forms = evaluated_->unconfirmed_forms(launch.position);

    const std::scoped_lock lock(gate_.mutex_);
    Agreement& agreement = gate_.agreement_;
    ++agreement.launches;
    agreement.words += outputs.size();
    if (is_same) agreement.forms.merge(forms);
    if (!is_same) ++(word < outputs.size() ? agreement.differing : agreement.with_unset_values);
    if (word < outputs.size() && agreement.differences.size() < difference_limit) {
      agreement.differences.push_back({names_[launch.position], inputs_of(launch, word),
                                       output_of(launch, word), outputs[word], (*evaluated)[word],
                                       evaluated_->listing(launch.position)});
    }
    return outputs;
  }

  Columns run(std::size_t position, const Kernel& kernel, const Rows& inputs) override {
    // Only a GPU has SMs to name.
    if (kernel.surroundings().output == OutputMode::located) return on_gpu_->run(position, kernel, inputs);
    {
      const std::scoped_lock lock(gate_.mutex_);
      names_[position] = kernel.name();
    }
    return Module::run(position, kernel, inputs);
  }

 private:
  std::optional<Column> evaluate(const Launch& launch) {
    try {
      return evaluated_->launch(launch);
    } catch (const KernelFault&) {
      const std::scoped_lock lock(gate_.mutex_);
      ++gate_.agreement_.faulting;
      throw;
    } catch (const CannotRun& reason) {
      const std::scoped_lock lock(gate_.mutex_);
      if (gate_.agreement_.not_evaluated++ == 0) gate_.agreement_.obstacle = reason.what();
      return std::nullopt;
    }
  }

  Gate& gate_;
  std::unique_ptr<Module> on_gpu_;
  std::unique_ptr<Module> evaluated_;
  std::map<std::size_t, std::string> names_;
};

Gate::Gate(Device& gpu, Device& evaluator) : gpu_(gpu), evaluator_(evaluator), info_(gpu.info()) {
  info_.can = evaluator.info().can;
  info_.decoder = evaluator.info().decoder;
}

std::unique_ptr<Module> Gate::load(const std::string& ptx, const std::string& cubin) {
  return std::make_unique<ComparedModule>(*this, ptx, cubin);
}

}  // namespace intrincheck
