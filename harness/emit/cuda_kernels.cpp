// A module of kernels in CUDA C++.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/emit/cuda_printer.hpp"
#include "harness/emit/cuda_sweeps.hpp"
#include "harness/emit/lowering.hpp"
#include "harness/emit/source.hpp"

namespace intrincheck {

Source emit_cuda(std::span<const Kernel* const> kernels, bool with_sweeps) {
  std::set<std::string> declarations;
  std::vector<std::string> definitions;
  for (const Kernel* kernel : kernels) {
    CudaPrinter printer(*kernel, declarations);
    lower(*kernel, printer);
    const std::size_t position = definitions.size();
    definitions.push_back(
        fmt::format("extern \"C\" __global__ void {}(const u64* in, u64* out{}) {{\n"
                    "  u32 n = gridDim.x * blockDim.x, i = blockIdx.x * blockDim.x + threadIdx.x;\n{}}}\n{}",
                    kernel_name(position), printer.parameters(), printer.text(),
                    with_sweeps && kernel->has_sweep() ? sweep_kernel(*kernel, position) : ""));
  }
  return {fmt::format("{}{}{}{}", cuda_includes(kernels), cuda_integers, cuda_bit_cast,
                      fmt::join(declarations, "")),
          definitions};
}

}  // namespace intrincheck
