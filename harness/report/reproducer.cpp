#include "harness/report/reproducer.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/device/device.hpp"
#include "harness/emit/cuda_statements.hpp"
#include "harness/emit/source.hpp"
#include "harness/report/findings.hpp"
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

/// The statements that start the kernel on the buffers `d` and `d + size`.
std::string launch_lines(const Program& program) {
  const Feed feed = program.surroundings().feed;
  const std::size_t parameters = feed == Feed::parameters ? program.inputs().size() : 0;
  std::string more;
  if (program.path() != Path::ir) {
    for (std::size_t k = 0; k < parameters; ++k) more += fmt::format(", in[{}]", k);
    return (feed == Feed::constant ? fmt::format("  cudaMemcpyToSymbol({}, in, sizeof in);\n", constant_table)
                                   : "") +
           fmt::format("  k0<<<1, {}>>>(d, out{});\n", program.op().threads, more);
  }
  for (std::size_t k = 0; k < parameters; ++k) more += fmt::format(", &in[{}]", k);
  return fmt::format(
      "  CUmodule module; CUfunction k0; void* arguments[] = {{&d, &out{}}};\n"
      "  if (cuModuleLoad(&module, \"kernel.bin\") || cuModuleGetFunction(&k0, module, \"k0\")) return 2;\n{}"
      "  if (cuLaunchKernel(k0, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0)) return 2;\n",
      more,
      feed == Feed::constant ? fmt::format("  CUdeviceptr table; cuModuleGetGlobal(&table, 0, module, "
                                           "\"{}\"); cuMemcpyHtoD(table, in, sizeof in);\n",
                                           constant_table)
                             : "");
}

/// The lines that put the case into the input buffer, once for each thread.
std::string input_lines(const Program& program, const std::vector<Bits>& inputs) {
  const int threads = program.op().threads;
  if (threads == 1) {
    Rows row{.count = 1};
    for (const Bits& input : inputs) row.columns.emplace_back(&input, 1);
    return fmt::format("  u64 in[] = {};\n", inputs.empty() ? "{0}" : list_of(input_buffer(program, row)));
  }
  std::string text = fmt::format("  u64 one[] = {}, in[{}];\n", list_of(inputs), inputs.size() * threads);
  int column = 0;
  for (const Type type : program.inputs()) {
    text += fmt::format("  for (int j = 0; j < {0} * {1}; ++j) in[{2} * {0} + j] = one[{2} + j % {1}];\n",
                        threads, type.words(), column);
    column += type.words();
  }
  return text;
}

std::string main_function(const Program& program, const Finding& finding) {
  std::vector<std::string_view> operands;
  operands.reserve(finding.operands.size());
  for (const Shown& operand : finding.operands) operands.push_back(operand.bits);
  const std::vector<Bits> inputs = words_of(operands, program.inputs());
  const std::vector<Bits> seen = words_of(split(finding.actual.bits, " "), program.results());
  const Evaluation allowed = evaluate_case(program, inputs);

  std::vector<std::string> faults;
  std::vector<std::string> same;
  std::string show;
  bool is_loose = false;
  for (const Type word : program.result_words()) {
    const std::size_t w = same.size();
    const std::string got = fmt::format("(u{})got[{}]", storage_bits(word), w * program.op().threads);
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
      "int main() {{\n{}"
      "  u64 got[{}], *d, *out;\n"
      "  if (cudaMalloc(&d, sizeof in) || cudaMalloc(&out, sizeof got)) return 2;\n"
      "  cudaMemcpy(d, in, sizeof in, cudaMemcpyHostToDevice);\n"
      "  cudaMemset(out, 0xa5, sizeof got);\n{}"
      "  if (cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost) || cudaGetLastError()) return 2;\n"
      "  printf(\"want {}, got{}\\n\"{});\n"
      "  return {};\n}}\n",
      input_lines(program, inputs),
      (same.size() + (program.surroundings().adds_column() ? 1 : 0)) * program.op().threads,
      launch_lines(program), replace_all(joined(allowed.allowed).bits, "%", "%%"),
      fmt::join(std::vector<std::string_view>(same.size(), " %#llx"), ""), show, fmt::join(faults, " || "));
}

std::string flags_of(const Tool* tool, std::string_view lead = "") {
  std::string text;
  for (const std::string& flag : tool == nullptr ? std::vector<std::string>{} : tool->flags)
    text += fmt::format(" {}{}", lead, shell_quoted(flag));
  return text;
}

std::string cuda_build(const Toolchain& toolchain, Target target, bool through_jit) {
  const Tool& front = toolchain.stages.front();
  const Tool* const ptxas = toolchain.find(ToolKind::ptxas);
  if (front.kind == ToolKind::clang) {
    return fmt::format(
        "${{CLANG:-clang++}} -std=c++17 -O3 -w --cuda-gpu-arch={}{}{} repro.cu -lcudart -o repro",
        target.name(), flags_of(&front), flags_of(ptxas, "-Xcuda-ptxas "));
  }
  const std::string abstract = replace_all(target.name(), "sm_", "compute_");
  return fmt::format("${{NVCC:-nvcc}} -std=c++17 -w -arch={} -code={}{}{} repro.cu -o repro", abstract,
                     through_jit ? abstract : target.name(), flags_of(&front), flags_of(ptxas, "-Xptxas "));
}

std::string llvm_build(const Toolchain& toolchain, Target target, bool through_jit) {
  const auto step = [&](const Tool* tool) {
    return fmt::format("{}{}", fmt::join(llvm_flags(*tool, target), " "), flags_of(tool));
  };
  const Tool* const opt = toolchain.find(ToolKind::opt);
  return (opt == nullptr ? "" : fmt::format("${{OPT:-opt}} {} repro.ll -o optimised.ll && ", step(opt))) +
         fmt::format("${{LLC:-llc}} {} {}.ll -o built.ptx && ", step(toolchain.find(ToolKind::llc)),
                     opt == nullptr ? "repro" : "optimised") +
         (through_jit ? "cp built.ptx kernel.bin"
                      : fmt::format("${{PTXAS:-ptxas}} -arch={}{} built.ptx -o kernel.bin", target.name(),
                                    flags_of(toolchain.find(ToolKind::ptxas))));
}

std::string row(std::string_view name, std::string_view value) {
  return value.empty() ? ""
                       : fmt::format("| {} | `{}` |\n", name,
                                     replace_all(replace_all(printable(value, 2000), "`", "'"), "|", "\\|"));
}

}  // namespace

std::optional<Reproducer> reproducer_for(const Result& result, const Finding& finding,
                                         const Catalog& catalog) {
  const Toolchain toolchain = Toolchain::of_label(result.toolchain);
  const bool has_case = !finding.actual.bits.empty();
  const bool is_refusal =
      parse_tool_kind(std::string_view(finding.message).substr(0, finding.message.find(':'))).has_value();
  if (toolchain.stages.empty() || toolchain.find(ToolKind::external) != nullptr ||
      !toolchain.compiles(result.path) || !(has_case || is_refusal))
    return std::nullopt;

  const std::string lines = replace_all(finding.program, crowd_separator, "\n");
  Reproducer made;
  for (const std::string_view text : split(lines, "\n")) made.programs.push_back(program_named(text, catalog, {&result.path, 1}));
  if (made.programs.empty()) throw UserError("a finding has no program");
  const Program& program = made.programs.front();
  made.target = {parse_arch(result.arch), program.targets().specific};
  const std::array programs{&program};
  const bool through_jit = result.execution == "jit" || toolchain.stages.back().kind == ToolKind::driver_jit;
  const std::string main = has_case ? main_function(program, finding) : "int main() {}\n";
  const std::string title = fmt::format("{}: run.sh exits with 1 while {}.\n", program.text(),
                                        has_case ? "the result is wrong" : "it does not compile");
  if (made.programs.size() > 1) {
    std::vector<const Program*> all;
    for (const Program& each : made.programs) all.push_back(&each);
    const Tool& assembler = toolchain.stages.back();
    made.files = {{"repro.ptx", "// run.sh exits with 1 while ptxas crashes or hangs on this.\n" +
                                    emit_packs(all, ptx_version_of(assembler.version).text(), made.target.name())}};
    made.command = fmt::format("timeout 5 ${{PTXAS:-ptxas}} -arch={}{} repro.ptx -o kernel.bin", made.target.name(), flags_of(toolchain.find(ToolKind::ptxas)));
  } else if (result.path == Path::ir) {
    made.kernel = emit_llvm(programs, true).text;
    made.files = {{"repro.ll", "; " + title + made.kernel}};
    made.command = llvm_build(toolchain, made.target, through_jit);
    if (has_case) {
      made.files.push_back(
          {"main.cu", "#include <cstdio>\n#include <cuda.h>\n" + std::string(cuda_integers) + main});
      made.command += " && ${NVCC:-nvcc} main.cu -lcuda -o repro";
    }
  } else {
    made.kernel = emit_cuda(programs, false).text;
    made.files = {{"repro.cu", "// " + title + "#include <cstdio>\n" + made.kernel + main}};
    made.command = cuda_build(toolchain, made.target, through_jit);
  }
  // The shell gives 126 or 127 for a tool that it cannot start.
  made.command += has_case ? " || exit 2; ./repro" : " || case $? in 126 | 127) exit 2 ;; *) exit 1 ;; esac";
  return made;
}

std::string bug_report(const Report& report, const Result& result, const Finding& finding,
                       const Reproducer& reproducer, std::string_view background) {
  const Environment& environment = report.environment;
  const bool has_case = !finding.actual.bits.empty();
  std::string text =
      fmt::format("# {} `{}`\n\n| | |\n|---|---|\n", has_case ? "Wrong result from" : "Failure to compile",
                  printable(replace_all(finding.program, "`", ""), 2000));
  text += row("toolchain", result.toolchain) + row("target", result.arch);
  for (const GpuRecord& gpu : environment.gpus)
    text += row("GPU", fmt::format("{} ({}), driver {}", gpu.name, gpu.arch, environment.driver));
  if (result.execution == "model") text += row("GPU", "none: the PTX was evaluated on a CPU");
  for (std::size_t i = 0; i < finding.operands.size(); ++i)
    text += row(fmt::format("input {:c}", 'a' + i), text_of(finding.operands[i]));
  text += row("expected", text_of(finding.expected)) + row("actual", text_of(finding.actual)) +
          row("message", finding.message) + row("stage", name_of(finding.stage)) +
          row("evidence", finding.evidence) + row("background", background);
  const std::map<const Result*, Reach> reaches = reach_of(report.results);
  if (const auto reach = reaches.find(&result); reach != reaches.end()) {
    text += row("affected", fmt::to_string(fmt::join(reach->second.affected, "; "))) +
            row("not affected", fmt::to_string(fmt::join(reach->second.unaffected, "; ")));
  }
  text += "\n## The rules\n\n";
  for (const Program& program : reproducer.programs) {
    for (const Op* op : program.ops()) text += fmt::format("- `{}`: {}\n", op->id, op->rule);
  }
  return text +
         fmt::format(
             "\n## To reproduce\n\n`sh run.sh` exits with 1 while the defect exists, with 0 once it is "
             "fixed, and with 2 if it cannot tell.\n"
             "Its tools must be of the releases above. It runs:\n\n    {}\n\n"
             "`kernel.ptx` and `kernel.sass`, where present, are what the toolchain made of the kernel.\n",
             reproducer.command);
}

}  // namespace intrincheck
