#include "harness/toolchain/build.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>

#include "harness/support/error.hpp"
#include "harness/support/hash.hpp"
#include "harness/support/scratch.hpp"
#include "harness/support/text.hpp"
#include "harness/toolchain/flags.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t output_limit = 1024 * mebibyte;

/// How one tool is run, in a folder of its own.
struct Invocation {
  Command command;
  std::string input;
  std::string output = "module.ptx";
  /// Covers the other files that it reads.
  std::string stamp;
  /// Links to make in that folder, with what each leads to.
  std::map<fs::path, fs::path> links;
  bool has_output = true;
};

/// The PTX that an LLVM release writes: its newest up to 8.8, which CUDA 12 drivers read, unless the target
/// needs a later one.
std::string ptx_feature(const Version& llvm, Arch arch) {
  constexpr std::array versions{75, 75, 78, 81, 83, 85, 87, 88};
  if (arch == sm(88) || arch == sm(110)) return "+ptx90";
  return arch == sm(107) ? "" : fmt::format("+ptx{}", versions.at(std::clamp(llvm.major(), 14, 21) - 14));
}

/// clang knows only NVIDIA's own layout, so it gets that one, made of links.
void add_toolkit_for_clang(Invocation& invocation, const Toolkit& toolkit) {
  const auto library = toolkit.libdevice();
  if (!library)
    throw UserError("clang needs libdevice, which " + printable(toolkit.root().string()) + " lacks");
  invocation.links = {{"cuda/bin", "."},
                      {"cuda/lib64", "."},
                      {"cuda/include", toolkit.include_directories().front()},
                      {"cuda/nvvm/libdevice", library->parent_path()},
                      // It includes this header of cuRAND, which no kernel here uses and small toolkits lack.
                      {"spare/curand_mtgp32_kernel.h", "/dev/null"}};
  invocation.command.insert(invocation.command.end(), {"--cuda-path=cuda", "-idirafter", "spare"});
}

Invocation invocation_for(const Toolchain& toolchain, const Tool& tool, Target target, bool makes_cubin) {
  const std::string real = target.name();
  const std::string arch = "-arch=" + (makes_cubin ? real : replace_all(real, "sm_", "compute_"));
  if (tool.kind == ToolKind::ptxas) {
    return {.command = {tool.path, arch, "module.ptx", "-o", "module.cubin"},
            .input = "module.ptx",
            .output = "module.cubin",
            .has_output = makes_cubin};
  }
  if (tool.kind == ToolKind::opt || tool.kind == ToolKind::llc) {
    const std::string output = tool.kind == ToolKind::opt ? "optimised.ll" : "module.ptx";
    Invocation invocation{{tool.path, "module.ll", "-o", output}, "module.ll", output};
    std::ranges::move(llvm_flags(tool, target), std::back_inserter(invocation.command));
    return invocation;
  }
  Invocation invocation{.input = "module.cu"};
  if (tool.kind == ToolKind::nvcc) {
    invocation.command = {tool.path, "-ptx", arch, "-std=c++17", "-w", "module.cu", "-o", "module.ptx"};
  } else if (tool.kind == ToolKind::nvrtc) {
    invocation.command = {nvrtc_worker(), tool.path, "module.cu", "module", arch, "-std=c++17", "-w"};
  } else {
    invocation.command = {tool.path,    "-x",  "cuda",      "--cuda-device-only", "--cuda-gpu-arch=" + real,
                          "-std=c++17", "-O3", "-w",        "-ferror-limit=0",    "-S",
                          "module.cu",  "-o",  "module.ptx"};
    // clang goes by the newest toolkit that it knows, which may predate the target.
    if (ptx_feature(tool.version, target.arch) == "+ptx90")
      invocation.command.emplace_back("--cuda-feature=+ptx90");
    add_toolkit_for_clang(invocation, toolchain.headers->toolkit());
  }
  for (const fs::path& folder : toolchain.headers->folders())
    invocation.command.push_back("-I" + folder.string());
  return invocation;
}

bool is_limited(int resource) {
  rlimit limit{};
  return getrlimit(static_cast<__rlimit_resource>(resource), &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/// What stopped a tool, if it was the machine and not the tool's input.
std::optional<std::string_view> outside_cause(const Finished& finished) {
  const auto says = [&](std::initializer_list<std::string_view> phrases) {
    return std::ranges::any_of(phrases,
                               [&](std::string_view phrase) { return contains(finished.output, phrase); });
  };
  const int signal = finished.signal().value_or(0);
  if (says({"No space left", "Disk quota exceeded", "cannot write module"}))
    return "could not write its files";
  if (signal == SIGXFSZ || signal == SIGXCPU || says({"File too large", "size limit exceeded"}))
    return "reached a limit of ulimit";
  if (signal == SIGKILL || signal == SIGTERM || signal == SIGINT)
    return "was killed, perhaps for want of memory";
  const bool lacks_memory =
      signal != 0 || says({"ut of memory", "emory allocation", "bad_alloc", "failed to map"});
  if (lacks_memory && (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)))
    return "failed under ulimit's limit on memory";
  return std::nullopt;
}

struct StageOutput {
  std::optional<BuildError> error;
  std::string text;
  std::string cubin;
};

// Only a success is cached: a failure may be the machine's, whatever it says.
StageOutput run_stage(const Tool& tool, Invocation invocation, const std::string& input,
                      const BuildSettings& settings) {
  invocation.command.insert(invocation.command.end(), tool.flags.begin(), tool.flags.end());
  const Cache cache = tool.is_cacheable() ? settings.cache : Cache();
  const std::string key = fmt::format("{}\n{}\n{}\n{}", tool.stamp.key(), fmt::join(invocation.command, "\n"),
                                      invocation.stamp, hash_text(input));
  if (auto parts = cache.get(key); parts && parts->size() == 2)
    return {std::nullopt, std::move(parts->at(0)), std::move(parts->at(1))};

  const ScratchDirectory scratch;
  write_file(scratch / invocation.input, input);
  for (const auto& [name, original] : invocation.links) {
    make_directories((scratch.path() / name).parent_path());
    fs::create_symlink(original, scratch.path() / name);
  }
  Variables changes{{"TMPDIR", scratch.path()}};
  // They are among the tool's flags already.
  for (const char* variable : nvcc_flag_variables) changes[variable] = "";
  const Finished finished = run_process(
      invocation.command, std::min<std::chrono::milliseconds>(settings.time_limit, settings.cutoff),
      scratch.path(), changes);
  if (const auto cause = finished.succeeded() ? std::nullopt : outside_cause(finished))
    throw UserError(fmt::format("{} {}", name_of(tool.kind), *cause));
  const auto made = [&](std::string_view name) {
    return read_if_present(scratch / name, output_limit).value_or("");
  };
  StageOutput output{std::nullopt, tool.kind == ToolKind::ptxas ? "" : made(invocation.output),
                     made("module.cubin")};
  using enum BuildError::Kind;
  const std::string_view name = name_of(tool.kind);
  if (finished.timed_out) {
    output.error = {tool.kind, hung,
                    fmt::format("error: {} did not finish in {} s\n", name, settings.time_limit.count())};
  } else if (const auto signal = finished.signal()) {
    output.error = {tool.kind, crashed,
                    fmt::format("{}\nerror: {} was ended by signal {}\n", finished.output, name, *signal),
                    *signal};
  } else if (!finished.succeeded()) {
    output.error = {tool.kind, rejected, finished.output};
  } else if (invocation.has_output && (tool.kind == ToolKind::ptxas ? output.cubin : output.text).empty()) {
    // Without its cubin, the driver's JIT would be tested in its place.
    output = {BuildError{tool.kind, rejected, fmt::format("error: {} wrote no output\n", name)}};
  } else {
    cache.put(key, {output.text, output.cubin});
  }
  return output;
}

/// Lowers the version that some PTX claims to the newest that an older ptxas reads. That then rejects only
/// the instructions that it really lacks.
std::string for_release(std::string ptx, const Version& cuda) {
  constexpr std::string_view directive = ".version ";
  const auto at = ptx.find(directive);
  if (at == std::string::npos) return ptx;
  const auto start = at + directive.size();
  const auto length = ptx.find_first_not_of("0123456789.", start) - start;
  const Version newest = ptx_version_of(cuda);
  const auto claimed = Version::parse(std::string_view(ptx).substr(start, length));
  if (claimed && std::is_gt(claimed->compare(newest))) ptx.replace(start, length, newest.text());
  return ptx;
}

StageOutput link_libdevice(const Toolchain& toolchain, const std::string& source,
                           const BuildSettings& settings) {
  const auto linker = find_beside(*toolchain.find(ToolKind::llc), "llvm-link");
  const auto library = toolchain.toolkit ? toolchain.toolkit->libdevice() : std::nullopt;
  if (!linker || !library)
    return {BuildError{.message = "error: it needs libdevice, and an llvm-link beside llc"}};
  return run_stage(
      {.kind = ToolKind::opt},
      {{*linker, "-S", "--only-needed", "module.ll", *library, "-o", "linked.ll"}, "module.ll", "linked.ll"},
      source, settings);
}

}  // namespace

std::vector<std::string> llvm_flags(const Tool& tool, Target target) {
  const Target used = llvm_target(tool, target);
  return {"-mcpu=" + used.name(),
          tool.kind == ToolKind::opt ? "-S" : "-mattr=" + ptx_feature(tool.version, used.arch)};
}

Build build(const Toolchain& toolchain, const std::string& source, Target target,
            const BuildSettings& settings) {
  Build result;
  std::string text = source;
  if (toolchain.only_assembles()) result.ptx = source;
  if (toolchain.compiles(Path::ir) && contains(source, "@__nv_")) {
    StageOutput linked = link_libdevice(toolchain, source, settings);
    if (linked.error)
      return {.error = BuildError{.tool = ToolKind::external, .message = linked.error->message}};
    text = std::move(linked.text);
  }
  const auto run = [&](const Tool& tool, bool makes_cubin) {
    Invocation invocation = invocation_for(toolchain, tool, target, makes_cubin);
    if (tool.kind == ToolKind::nvrtc && (contains(text, "#include") || !tool.flags.empty()))
      invocation.stamp = toolchain.headers->stamp();
    return run_stage(tool, std::move(invocation), text, settings);
  };
  for (const Tool& tool : toolchain.stages) {
    if (tool.kind == ToolKind::driver_jit) break;
    if (tool.kind == ToolKind::external) {
      result.ptx = text;
      continue;
    }
    if (tool.kind == ToolKind::ptxas) result.ptx = text = for_release(text, tool.version);
    const bool is_last = &tool == &toolchain.stages.back();
    const bool makes_cubin = is_last && (!settings.check_only || tool.kind != ToolKind::ptxas);
    StageOutput output = run(tool, makes_cubin);
    // NVRTC may have crashed in its front end or in its assembler.
    if (tool.kind == ToolKind::nvrtc && makes_cubin && output.error &&
        output.error->kind == BuildError::Kind::crashed)
      output.text = run(tool, false).text;
    if (tool.kind != ToolKind::ptxas && tool.kind != ToolKind::opt) result.ptx = output.text;
    if (output.error) {
      result.error = std::move(output.error);
      if (tool.kind == ToolKind::nvrtc && !output.text.empty()) result.error->tool = ToolKind::ptxas;
      return result;
    }
    text = std::move(output.text);
    result.cubin = std::move(output.cubin);
  }
  return result;
}

}  // namespace intrincheck
