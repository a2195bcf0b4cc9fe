#include "harness/repro/reproducer.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/emit/cuda_printer.hpp"
#include "harness/emit/source.hpp"
#include "harness/kernel/text.hpp"
#include "harness/repro/host_program.hpp"
#include "harness/result/conclusion.hpp"
#include "harness/result/findings.hpp"
#include "harness/support/error.hpp"
#include "harness/support/text.hpp"
#include "harness/toolchain/build.hpp"

namespace intrincheck {
namespace {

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
        "\"${{CLANG:-clang++}}\" -std=c++17 -O3 -w --cuda-gpu-arch={}{}{} repro.cu -lcudart -o repro",
        target.name(), flags_of(&front), flags_of(ptxas, "-Xcuda-ptxas "));
  }
  const std::string abstract = replace_all(target.name(), "sm_", "compute_");
  return fmt::format("\"${{NVCC:-nvcc}}\" -std=c++17 -w -arch={} -code={}{}{} repro.cu -o repro", abstract,
                     through_jit ? abstract : target.name(), flags_of(&front), flags_of(ptxas, "-Xptxas "));
}

std::string llvm_build(const Toolchain& toolchain, Target target, bool through_jit) {
  const auto step = [&](const Tool* tool) {
    return fmt::format("{}{}", fmt::join(llvm_flags(*tool, target), " "), flags_of(tool));
  };
  const Tool* const opt = toolchain.find(ToolKind::opt);
  return (opt == nullptr ? "" : fmt::format("\"${{OPT:-opt}}\" {} repro.ll -o optimised.ll && ", step(opt))) +
         fmt::format("\"${{LLC:-llc}}\" {} {}.ll -o built.ptx && ", step(toolchain.find(ToolKind::llc)),
                     opt == nullptr ? "repro" : "optimised") +
         (through_jit ? "cp built.ptx kernel.bin"
                      : fmt::format("\"${{PTXAS:-ptxas}}\" -arch={}{} built.ptx -o kernel.bin", target.name(),
                                    flags_of(toolchain.find(ToolKind::ptxas))));
}

/// Whether the reproducer launches the kernel. That of a hang would hang too.
bool is_run(const Result& result, const Finding& finding) {
  return !finding.actual.bits.empty() || (is_on_gpu(result.execution) && finding.symptom == Symptom::fault);
}

/// A shell's test that a failed build failed as the finding did, and not for some other reason.
std::string test_for(const Problem& problem) {
  const std::string_view message = problem.message;
  if (problem.symptom == Symptom::compiler_hang) return "[ $status = 124 ]";
  if (problem.symptom == Symptom::compiler_crash) {
    // nvcc and clang survive the crash of a program that they run.
    return fmt::format("{{ [ $status = {} ] || grep -q -e 'signal {}' -e 'Segmentation fault' build.log; }}",
                       128 + problem.signal, problem.signal);
  }
  // Up to the first part that changes from one build to the next.
  std::string_view text = trim(message.substr(message.find(':') + 1));
  for (const std::string_view changing : {"0x", ": t", "...", "\\", "%"})
    text = text.substr(0, text.find(changing, 8));
  return "grep -q -F -e " + shell_quoted(trim(text)) + " build.log";
}

std::string title_of(const Kernel& kernel, bool has_case) {
  return fmt::format("{}: run.sh exits with 1 while {}.\n", kernel.text(),
                     has_case ? "the kernel goes wrong" : "it does not compile");
}

void add_ptx(Reproducer& made, const Toolchain& toolchain, bool through_jit) {
  const std::string version =
      ptx_version_of(toolchain.stages[through_jit ? 0 : toolchain.stages.size() - 1].version).text();
  made.files = {{"repro.ptx", emit_ptx(std::array{&made.kernel}, version, made.target.name()).text}};
  made.command = through_jit
                     ? "cp repro.ptx kernel.bin"
                     : fmt::format("timeout 5 \"${{PTXAS:-ptxas}}\" -arch={}{} repro.ptx -o kernel.bin",
                                   made.target.name(), flags_of(toolchain.find(ToolKind::ptxas)));
}

void add_cuda(Reproducer& made, const Toolchain& toolchain, const Finding& finding, bool has_case,
              bool through_jit) {
  const Kernel& kernel = made.kernel;
  made.source = emit_cuda(std::array{&kernel}, false).text;
  if (!contains(made.source, "as<")) made.source = replace_all(made.source, cuda_bit_cast, "");
  const std::string title = "// " + title_of(kernel, has_case);
  // nvcc need not share a failure of NVRTC.
  if (!has_case && toolchain.stages.back().kind == ToolKind::nvrtc) {
    made.files = {{"repro.cu", title + made.source}, {"main.cpp", std::string(nvrtc_program)}};
    made.command = fmt::format(
        "\"${{NVCC:-nvcc}}\" main.cpp -lnvrtc -o repro && ./repro -arch={} -std=c++17 -w "
        "-I\"$(dirname \"$(command -v \"${{NVCC:-nvcc}}\")\")/../include\"{}",
        made.target.name(), flags_of(&toolchain.stages.back()));
    return;
  }
  made.files = {{"repro.cu", title + "#include <cstdio>\n" + made.source +
                                 (has_case ? launching_main(kernel, finding) : "int main() {}\n")}};
  made.command = cuda_build(toolchain, made.target, through_jit);
}

std::string row(std::string_view name, std::string_view value) {
  return value.empty() ? ""
                       : fmt::format("| {} | `{}` |\n", name,
                                     replace_all(replace_all(printable(value, 2000), "`", "'"), "|", "\\|"));
}

}  // namespace

std::optional<Reproducer> reproducer_for(const Report& report, const Result& result, const Finding& finding,
                                         const Catalog& catalog) {
  const auto named = report.toolchains.find(result.toolchain);
  if (named == report.toolchains.end()) return std::nullopt;
  const Toolchain& toolchain = named->second;
  const bool has_case = is_run(result, finding);
  // Only a GPU's driver could show what its JIT did.
  const bool is_refusal = is_compile_error(finding.symptom) && result.execution == Execution::none;
  if (toolchain.find(ToolKind::external) != nullptr || !toolchain.compiles(result.path) ||
      !(has_case || is_refusal))
    return std::nullopt;

  Reproducer made{kernel_named(finding.program, catalog, {&result.path, 1})};
  const Kernel& kernel = made.kernel;
  made.target = kernel.targets().compiled_for(parse_target(result.arch));
  const bool through_jit =
      result.execution == Execution::jit || toolchain.stages.back().kind == ToolKind::driver_jit;

  if (kernel.is_ptx()) {
    add_ptx(made, toolchain, through_jit);
  } else if (result.path == Path::ir) {
    made.source = emit_llvm(std::array{&kernel}, true).text;
    made.files = {{"repro.ll", "; " + title_of(kernel, has_case) + made.source}};
    made.command = llvm_build(toolchain, made.target, through_jit);
  } else {
    add_cuda(made, toolchain, finding, has_case, through_jit);
  }
  if (!kernel.is_ptx() && finding.symptom == Symptom::compiler_hang)
    made.command = "timeout 120 sh -c " + shell_quoted(made.command);
  if (has_case && (kernel.is_ptx() || result.path == Path::ir)) {
    made.files.push_back({"main.cu", loading_program(kernel, finding)});
    made.command += " && \"${NVCC:-nvcc}\" main.cu -lcuda -o repro";
  }
  if (has_case) {
    made.command += " || exit 2; CUDA_CACHE_DISABLE=1 ./repro || case $? in 1) exit 1 ;; *) exit 2 ;; esac";
  } else {
    made.command =
        fmt::format("{{ {}; }} >build.log 2>&1 && exit 0; status=$?; cat build.log; {} && exit 1; exit 2",
                    made.command, test_for(finding));
  }
  return made;
}

std::string bug_report(const Report& report, const Result& result, const Finding& finding,
                       const Reproducer& reproducer, std::string_view background) {
  const Environment& environment = report.environment;
  const bool has_case = !finding.actual.bits.empty();
  const std::string_view failure = is_run(result, finding) ? "A fault from" : "Failure to compile";
  std::string text = fmt::format("# {} `{}`\n\n| | |\n|---|---|\n", has_case ? "Wrong result from" : failure,
                                 printable(replace_all(finding.program, "`", ""), 2000));
  text += row("toolchain", result.toolchain) + row("target", result.arch);
  for (const GpuRecord& gpu : environment.gpus)
    text += row("GPU", fmt::format("{} ({}), driver {}", gpu.name, gpu.arch, environment.driver));
  if (result.execution == Execution::model) text += row("GPU", "none: the PTX was evaluated on a CPU");
  if (result.execution == Execution::sass)
    text += row("GPU", "none: the machine code was evaluated on a CPU");
  for (std::size_t i = 0; i < finding.operands.size(); ++i)
    text += row("input " + name_of_operand(finding, i), text_of(finding.operands[i]));
  text += row("expected", text_of(finding.expected)) + row("actual", text_of(finding.actual)) +
          row("message", finding.message) + row("stage", name_of(finding.stage)) +
          row("evidence", finding.evidence) + row("background", background);
  const std::map<const Result*, Reach> reaches = reach_of(report.results);
  if (const auto reach = reaches.find(&result); reach != reaches.end()) {
    text += row("affected", fmt::to_string(fmt::join(reach->second.affected, "; "))) +
            row("not affected", fmt::to_string(fmt::join(reach->second.unaffected, "; ")));
  }
  if (!finding.sass.empty()) text += "\n## The machine code\n\n" + sass_text(finding, "    ", SIZE_MAX);
  text += "\n## The rules\n\n";
  for (const Op* op : reproducer.kernel.ops()) text += fmt::format("- `{}`: {}\n", op->id, op->rule);
  return text +
         fmt::format(
             "\n## To reproduce\n\n`sh run.sh` exits with 1 while the defect exists, with 0 once it is "
             "fixed, and with 2 if it cannot tell.\n"
             "Its tools must be of the releases above. It runs:\n\n    {}\n\n"
             "`kernel.ptx` and `kernel.sass`, where present, are what the toolchain made of the kernel, and "
             "`kernel-O0.sass` is what ptxas -O0 made of that PTX.\n",
             reproducer.command);
}

}  // namespace intrincheck
