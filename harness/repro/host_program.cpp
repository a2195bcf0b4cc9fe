#include "harness/repro/host_program.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/device/device.hpp"
#include "harness/emit/cuda_printer.hpp"
#include "harness/emit/source.hpp"
#include "harness/kernel/text.hpp"
#include "harness/result/findings.hpp"
#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

std::vector<Bits> words_of(std::span<const std::string_view> values, std::span<const Type> types) {
  if (values.size() != types.size())
    throw UserError("a finding has the wrong number of values for its program");
  std::vector<Bits> all;
  for (std::size_t i = 0; i < values.size(); ++i) {
    auto words = parse_hex(values[i]);
    if (!words) throw UserError(fmt::format("a finding has the value '{}'", printable(values[i], 40)));
    words->resize(types[i].words());
    all.insert(all.end(), words->begin(), words->end());
  }
  return all;
}

std::string list_of(std::span<const Bits> words) { return fmt::format("{{{:#x}}}", fmt::join(words, ", ")); }

/// A kernel that reads a register that it never set gets what the last kernel left there. This one keeps no
/// address or counter in a register, since those would be the same each time.
constexpr std::string_view scrambler =
    "__global__ void scramble(u32 x) { __shared__ volatile u32 s; u32 r[48];  // leaves noise in the "
    "registers\n"
    "  x += threadIdx.x; for (u32& v : r) { s = x = x * 2654435761u + 12345; v = s; } for (u32 v : r) if (v "
    "< x) s = v; }\n";

constexpr std::string_view fault_lines =
    "  if (cudaGetLastError()) return 2;\n"
    "  cudaError_t error = cudaDeviceSynchronize(); puts(cudaGetErrorString(error));\n"
    "  return error != cudaSuccess;\n";

/// A kernel, and how it is started.
struct Start {
  const Kernel& kernel;
  /// How many cases a column holds.
  std::size_t rows;
  bool is_loaded;
};

/// The statements that start the kernel on the buffers `d` and `out`.
std::string launch_lines(const Start& start) {
  const Kernel& kernel = start.kernel;
  const InputMode input = kernel.surroundings().input;
  std::string more;
  for (std::size_t k = 0; k < kernel.inputs().size(); ++k) {
    if (kernel.is_uniform(k))
      more += fmt::format(", {}in[{}]", start.is_loaded ? "&" : "",
                          words_in(std::span(kernel.inputs()).first(k)));
  }
  if (!start.is_loaded) {
    return (input == InputMode::constant
                ? fmt::format("  cudaMemcpyToSymbol({}, in, sizeof in);\n", constant_table)
                : "") +
           fmt::format("  k0<<<1, {}>>>(d, out{});\n", kernel.op().threads, more);
  }
  return fmt::format(
      "  CUmodule module; CUfunction k0; void* arguments[] = {{&d, &out{}}};\n"
      "  if (cuModuleLoad(&module, \"kernel.bin\") || cuModuleGetFunction(&k0, module, \"k0\")) return 2;\n{}"
      "  if (cuLaunchKernel(k0, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0)) return 2;\n",
      more,
      input == InputMode::constant ? fmt::format("  CUdeviceptr table; cuModuleGetGlobal(&table, 0, module, "
                                                 "\"{}\"); cuMemcpyHtoD(table, in, sizeof in);\n",
                                                 constant_table)
                                   : "");
}

/// The lines that put the case into every row of the input buffer.
std::string input_lines(const Start& start, std::span<const Type> types, const std::vector<Bits>& inputs) {
  if (start.rows == 1 || inputs.empty()) {
    Rows row{.count = 1};
    for (const Bits& input : inputs) row.columns.emplace_back(&input, 1);
    return fmt::format("  u64 in[] = {};\n",
                       inputs.empty() ? "{0}" : list_of(input_buffer(start.kernel, row)));
  }
  std::vector<int> words;
  for (const Type type : types) words.push_back(type.words());
  return fmt::format(
      "  u64 one[] = {}, in[{}], *from = one, *to = in;\n"
      "  for (int words : {{{}}}) {{ for (int j = 0; j < {} * words; ++j) *to++ = from[j % words]; from += "
      "words; }}\n",
      list_of(inputs), inputs.size() * start.rows, fmt::join(words, ", "), start.rows);
}

/// The statements that show the results and return whether they are wrong.
std::string verdict_lines(const Start& start, const Evaluation& allowed, const std::vector<Bits>& seen,
                          bool repeats) {
  const std::vector<Type> words = start.kernel.result_words();
  std::vector<std::string> faults;
  std::vector<std::string> same;
  std::string show;
  bool is_loose = false;
  for (const Type word : words) {
    const std::size_t w = same.size();
    const std::string got = fmt::format("(u{})got[{}]", storage_bits(word), w * start.rows);
    show += fmt::format(", (u64){}", got);
    same.push_back(fmt::format("{} == {:#x}", got, seen[w]));
    is_loose = is_loose || allowed.open[w] != 0;
    std::string fault = allowed.open[w] == 0 ? fmt::format("{} != {:#x}", got, allowed.value[w])
                                             : fmt::format("({} | {:#x}) != {:#x}", got, allowed.open[w],
                                                           allowed.value[w] | allowed.open[w]);
    if (allowed.other[w] != allowed.value[w])
      fault = fmt::format("({} && {} != {:#x})", fault, got, allowed.other[w]);
    if (allowed.open[w] != word.mask()) faults.push_back(fault);
  }
  // Masks cannot tell a NaN from an infinity, nor hold a bound.
  if (is_loose) faults.push_back(fmt::format("({})", fmt::join(same, " && ")));
  return fmt::format(
      "  if (cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost) || cudaGetLastError()) return 2;\n"
      "  int wrong = {};\n  {}printf(\"want {}, got{}\\n\"{}); return wrong;\n",
      fmt::join(faults, " || "), repeats ? "if (wrong || turn == 0) " : "",
      replace_all(joined(allowed.allowed).bits, "%", "%%"),
      fmt::join(std::vector<std::string_view>(same.size(), " %#llx"), ""), show);
}

std::string main_function(const Start& start, const Finding& finding) {
  const std::vector<Type>& input_types = start.kernel.inputs();
  const std::vector<Type>& result_types = start.kernel.results();
  std::vector<std::string_view> operands;
  operands.reserve(finding.operands.size());
  for (const Shown& operand : finding.operands) operands.push_back(operand.bits);
  std::vector<std::string_view> results = split(finding.actual.bits, " ");
  const bool is_fault = results.empty();
  if (is_fault) {
    operands.assign(input_types.size(), "0x0");
    results.assign(result_types.size(), "0x0");
  }
  const std::vector<Bits> inputs = words_of(operands, input_types);
  const std::vector<Bits> seen = words_of(results, result_types);
  const std::size_t columns = words_in(start.kernel.output_types());
  // What ptxas leaves unset can be right by luck in a fresh process, however steady it was in the run.
  const bool may_be_assembler = finding.stage == Stage::ptxas || finding.stage == Stage::driver_jit ||
                                finding.stage == Stage::undetermined;
  const bool repeats =
      finding.is_unstable || (may_be_assembler && !is_fault && start.kernel.op().threads == 1);
  const std::string body = fmt::format(
      "{}  u64 got[{}], *d, *out; if (cudaMalloc(&d, sizeof in) || cudaMalloc(&out, sizeof got)) return 2;\n"
      "  cudaMemcpy(d, in, sizeof in, cudaMemcpyHostToDevice); cudaMemset(out, 0xa5, sizeof got);{}\n{}{}",
      input_lines(start, input_types, inputs), columns * start.rows,
      repeats ? " if (turn > 0) scramble<<<1024, 256>>>(turn);" : "", launch_lines(start),
      is_fault ? std::string(fault_lines)
               : verdict_lines(start, evaluate_case(start.kernel, inputs), seen, repeats));
  if (!repeats) return "int main() {\n" + body + "}\n";
  return fmt::format(
      "{}int once(u32 turn) {{\n{}}}\n"
      "int main() {{ for (u32 turn = 0; turn < 1000; ++turn) if (int status = once(turn)) return status; "
      "}}\n",
      scrambler, body);
}

}  // namespace

std::string launching_main(const Kernel& kernel, const Finding& finding) {
  return main_function({kernel, static_cast<std::size_t>(kernel.op().threads), false}, finding);
}

std::string loading_program(const Kernel& kernel, const Finding& finding) {
  return "#include <cstdio>\n#include <cuda.h>\n" + std::string(cuda_integers) +
         main_function({kernel, kernel.is_ptx() ? packed_cases : 1, true}, finding);
}

const std::string_view nvrtc_program = R"(#include <cstdio>
#include <nvrtc.h>
int main(int count, char** options) {
  static char source[1 << 16], log[1 << 20];
  FILE* file = fopen("repro.cu", "r");
  nvrtcProgram program;
  if (!file || !fread(source, 1, sizeof source - 1, file)) return 2;
  if (nvrtcCreateProgram(&program, source, "repro.cu", 0, nullptr, nullptr)) return 2;
  const nvrtcResult result = nvrtcCompileProgram(program, count - 1, options + 1);
  nvrtcGetProgramLog(program, log);
  fputs(log, stdout);
  return result != NVRTC_SUCCESS;
}
)";

}  // namespace intrincheck
