#include "harness/tier/all_inputs.hpp"

#include <numeric>

#include "harness/support/parallel.hpp"
#include "harness/support/progress.hpp"

namespace intrincheck {

void launch_on_all_inputs(std::span<const Kernel> kernels, const CompileRequest& request, Device& device,
                          const Context& context) {
  constexpr std::size_t cases = std::size_t{1} << 16U;
  constexpr std::size_t launches = (std::size_t{1} << 32U) / cases;
  Progress progress(context.progress, "launches on all inputs", kernels.size() * launches);
  for (const Kernel& kernel : kernels) {
    const Compiled compiled = compile(std::array{&kernel}, request, context.build);
    if (compiled.units.empty())
      throw UserError(kernel.name() + " does not compile: " + compiled.rejections.at(0).error.message);
    const auto module = load_for(device, request.target.arch, compiled.units[0].ptx, compiled.units[0].cubin);
    parallel_for(launches, [&](std::size_t number) {
      Columns inputs{Column(cases)};
      std::iota(inputs[0].begin(), inputs[0].end(), Bits{number * cases});
      module->run(0, kernel, rows_of(inputs));
      progress.advance(1);
    });
  }
}

}  // namespace intrincheck
