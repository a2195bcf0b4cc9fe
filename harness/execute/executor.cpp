#include "harness/execute/executor.hpp"

#include <algorithm>

#include "harness/emit/source.hpp"
#include "harness/support/parallel.hpp"
#include "harness/toolchain/cubin.hpp"

namespace intrincheck {
namespace {

void give_all(std::span<Test* const> tests, const Observation& observation) {
  for (Test* test : tests) {
    if (test != nullptr) test->take(observation, {});
  }
}

}  // namespace

void Executor::run(std::span<const TestBatch> batches) const {
  if (!device_.info().can.loads_together) {
    parallel_for(batches.size(), [&](std::size_t b) { launch(load(batches[b])); });
    return;
  }
  constexpr std::size_t most_loaded = 256;
  for (std::size_t first = 0; first < batches.size(); first += most_loaded) {
    std::vector<std::vector<Loaded>> loaded(std::min(most_loaded, batches.size() - first));
    parallel_for(loaded.size(), [&](std::size_t b) { loaded[b] = load(batches[first + b]); });
    parallel_for(loaded.size(), [&](std::size_t b) { launch(std::exchange(loaded[b], {})); });
  }
}

std::vector<Executor::Loaded> Executor::load(const TestBatch& batch) const {
  if (device_.is_lost()) {
    give_all(batch.tests, NotRun{"the GPU was lost before its turn"});
    return {};
  }
  std::vector<const Kernel*> kernels;
  for (const Test* test : batch.stored == nullptr ? batch.tests : std::vector<Test*>())
    kernels.push_back(&test->kernel());
  Compiled compiled = batch.stored != nullptr ? *batch.stored : compile(kernels, batch.request, settings_);
  for (const Rejection& rejection : compiled.rejections)
    give_all({&batch.tests.at(rejection.member), 1}, rejection.error);
  std::vector<Loaded> loaded;
  for (Unit& unit : compiled.units) {
    if (batch.inspect) batch.inspect(unit);
    load_unit(batch, std::move(unit), loaded);
  }
  return loaded;
}

void Executor::load_unit(const TestBatch& batch, Unit code, std::vector<Loaded>& loaded) const {
  std::vector<Test*> tests;
  tests.reserve(code.members.size());
  for (const std::size_t member : code.members) tests.push_back(batch.tests.at(member));
  std::unique_ptr<Module> module = load_for(device_, batch.request.target.arch, code.ptx, code.cubin);
  const std::optional<Observation> mishap = mishap_in([&] { module->prepare(); });
  if (!mishap) {
    loaded.push_back(
        {std::make_shared<const LoadedUnit>(LoadedUnit{batch.request, std::move(code), std::move(module)}),
         tests});
    return;
  }
  const auto* const error = std::get_if<BuildError>(&*mishap);
  if (error == nullptr || batch.stored != nullptr || tests.size() == 1) {
    give_all(tests, *mishap);
    return;
  }
  // The driver does not say which kernel it failed on.
  const std::size_t size = part_size_after(*error, tests.size());
  for (std::size_t first = 0; first < tests.size(); first += size) {
    const auto part = std::span(tests).subspan(first, std::min(size, tests.size() - first));
    std::ranges::move(load({batch.request, {part.begin(), part.end()}}), std::back_inserter(loaded));
  }
}

void Executor::launch(const std::vector<Loaded>& loaded) const {
  for (const Loaded& each : loaded) {
    parallel_for(each.tests.size(), [&](std::size_t position) {
      Test* const test = each.tests[position];
      const std::optional<TestCases> cases = test == nullptr ? std::nullopt : test->cases();
      if (!cases) return;
      const auto reason = reason_not_to_launch(*each.unit, position, test->kernel(), cases->inputs);
      test->take(reason ? *reason : observe(*each.unit->module, position, test->kernel(), *cases),
                 {each.unit, position});
    });
  }
}

/// ptxas emulates some instructions with a loop.
bool Executor::has_loop_of_an_op(const Kernel& kernel, const CompileRequest& request) const {
  if (kernel.program_count() == 1 || request.toolchain->stages.front().path.empty()) return true;
  std::deque<Kernel> parts;
  std::vector<const Kernel*> each_alone;
  for (std::size_t p = 0; p < kernel.program_count(); ++p) {
    const Kernel part = kernel.part(p);
    each_alone.push_back(&parts.emplace_back(Kernel::packed(std::array{&part})));
  }
  return std::ranges::any_of(compile(each_alone, request, settings_).units, [](const Unit& unit) {
    const Cubin cubin(unit.cubin);
    for (std::size_t k = 0; k < unit.members.size(); ++k) {
      if (branches_backward(cubin, kernel_name(k))) return true;
    }
    return false;
  });
}

// ptxas can turn a kernel that must end into one that does not.
std::optional<Observation> Executor::reason_not_to_launch(const LoadedUnit& unit, std::size_t position,
                                                          const Kernel& kernel, const Rows& inputs) const {
  const std::string& cubin = unit.code.cubin;
  if (!kernel.has_loop()) {
    if (!kernel.is_ptx() || !branches_backward(Cubin(cubin), kernel_name(position))) return std::nullopt;
    if (!has_loop_of_an_op(kernel, unit.request))
      return Fault{Symptom::endless_loop,
                   "the machine code branches backward, into a loop that the PTX does not have, so the "
                   "kernel was not launched"};
  }
  if (device_.info().execution(unit.request.target.arch, !cubin.empty()) != Execution::native)
    return std::nullopt;
  if (evaluator_ == nullptr)
    return kernel.has_loop()
               ? std::nullopt
               : std::optional<Observation>(
                     NotRun{"its machine code has a loop, and no nvdisasm is at hand to see that it ends"});
  std::optional<Observation> mishap =
      mishap_in([&] { evaluator_->load("", cubin)->run(position, kernel, inputs); });
  auto* const fault = mishap ? std::get_if<Fault>(&*mishap) : nullptr;
  if (fault == nullptr || fault->symptom != Symptom::kernel_hang) return std::nullopt;
  return Fault{Symptom::endless_loop, "on the evaluator " + fault->message + ", so it was not launched"};
}

}  // namespace intrincheck
