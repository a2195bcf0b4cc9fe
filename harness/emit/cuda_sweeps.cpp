#include "harness/emit/cuda_sweeps.hpp"

#include <fmt/format.h>

#include "harness/emit/cuda_printer.hpp"
#include "harness/emit/lowering.hpp"
#include "harness/emit/source.hpp"
#include "harness/emit/sweep_layout.hpp"
#include "reference/formula.hpp"

namespace intrincheck {
namespace {

/// Prints index arithmetic as C, so that the kernel and the host take it from one definition.
/// Returns the variables that hold the outputs.
std::vector<std::string> print_terms(std::string& text, const Terms& outputs, char prefix,
                                     const std::vector<std::string>& inputs) {
  const Formula formula(outputs);
  std::vector<std::string> slots(formula.slot_count());
  int count = 0;
  for (const Step& step : formula.steps()) {
    const std::string& a = slots[step.arguments[0]];
    const auto binary = [&](std::string_view symbol) {
      return fmt::format("{} {} {}", a, symbol, slots[step.arguments[1]]);
    };
    std::string value;
    switch (step.opcode) {
      case Opcode::constant:
        slots[step.result] = fmt::format("{:#x}u", static_cast<std::uint32_t>(step.constant));
        continue;
      case Opcode::index: value = "i"; break;
      case Opcode::input: value = inputs.at(step.mode.position); break;
      case Opcode::add: value = binary("+"); break;
      case Opcode::multiply: value = binary("*"); break;
      case Opcode::bit_or: value = binary("|"); break;
      case Opcode::bit_xor: value = binary("^"); break;
      case Opcode::shift_left: value = binary("<<"); break;
      case Opcode::extract:
        value = fmt::format("({} >> {}) & {:#x}u", a, step.mode.position, low_mask(step.mode.to.width));
        break;
      default: throw std::logic_error("a sweep's index arithmetic has a step that kernels do not");
    }
    slots[step.result] = fmt::format("{}{}", prefix, count++);
    text += fmt::format("  u32 {} = {};\n", slots[step.result], value);
  }
  std::vector<std::string> names;
  for (const Slot output : formula.outputs()) names.push_back(slots[output]);
  return names;
}

}  // namespace

// One loop both digests and stores, so that the results fetched after a mismatch come from the same code.
std::string sweep_kernel(const Kernel& kernel, std::size_t position) {
  const SweepLayout layout(kernel);
  std::string body;
  const std::vector<std::string> made = layout.exhaustive
                                            ? print_terms(body, layout.exhaustive->operands, 'x', {})
                                            : std::vector<std::string>();
  // The module has them already, for the kernel that computes one case a thread.
  std::set<std::string> declarations;
  CudaPrinter printer(kernel, declarations);
  Values inputs;
  for (const Type type : kernel.inputs()) {
    const std::size_t k = inputs.size();
    inputs.push_back(layout.exhaustive
                         ? printer.input_from(fmt::format("({}){}", storage_type(type), made[k]), k, type)
                         : printer.input({k, k, type}));
  }
  const Values results = lower(kernel.program(), inputs, printer);
  body += printer.text();

  std::vector<std::string> piece_names;
  Terms pieces;
  for (std::size_t r = 0; r < results.size(); ++r) {
    body += fmt::format("  u64 r{} = {};\n", r, printer.stored(results[r]));
    for (int shift = 0; shift < kernel.results()[r].width; shift += 32) {
      piece_names.push_back(fmt::format("(u32)(r{} >> {})", r, shift));
      body += fmt::format("  if (out) out[({} * gridDim.x + blockIdx.x) * (u64)size + j] = {};\n",
                          pieces.size(), piece_names.back());
      pieces.push_back(Term::input(static_cast<int>(pieces.size()), 32));
    }
  }
  const std::vector<std::string> factors = print_terms(body, digest_factors(pieces), 'm', piece_names);
  std::string totals;
  for (std::size_t d = 0; d < pieces.size(); ++d) {
    body += fmt::format("  sums[{}] += (u64){} * {};\n", d, factors[2 * d], factors[(2 * d) + 1]);
    totals += fmt::format("  atomicAdd(digests + {0} * gridDim.x + blockIdx.x, sums[{0}]);\n", d);
  }
  return fmt::format(
      "extern \"C\" __global__ void {}(const u64* in, u32* out, u64* digests, u32 first_block) {{\n"
      "  const u32 size = {}, first = (first_block + blockIdx.x) * size; const u64 n = {};\n"
      "  u64 sums[{}] = {{}};\n"
      "#pragma unroll 1\n"
      "  for (u32 j = blockIdx.y * 256 + threadIdx.x; j < size; j += gridDim.y * 256) {{\n"
      "  u32 i = first + j;\n{}  }}\n{}}}\n",
      sweep_name(position), layout.block_size, layout.count, pieces.size(), body, totals);
}

}  // namespace intrincheck
