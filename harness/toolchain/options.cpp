#include "harness/toolchain/options.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "harness/support/error.hpp"
#include "harness/support/process.hpp"
#include "harness/support/text.hpp"
#include "harness/toolchain/flags.hpp"

namespace intrincheck {
namespace {

class Matrix {
 public:
  Matrix(const ToolOptions& options, const Cache& cache) : options_(options), cache_(cache) {}

  void add_cuda(const std::optional<Toolkit>& chosen) {
    const bool any_named =
        options_.names(ToolKind::nvrtc) || options_.names(ToolKind::nvcc) || options_.names(ToolKind::clang);
    for (const ToolKind kind : {ToolKind::nvrtc, ToolKind::nvcc, ToolKind::clang}) {
      if (!options_.names(kind) && (any_named || kind != ToolKind::nvrtc)) continue;
      for (const Tool& front : tools(kind, chosen)) {
        // A compiler that is named brings its own toolkit, unless --cuda gives one.
        const bool brings_toolkit =
            options_.names(kind) && options_.toolkits.empty() && kind != ToolKind::clang;
        const std::optional<Toolkit> own = brings_toolkit ? toolkit_of(front) : chosen;
        const bool has_headers = own && !own->include_directories().empty();
        assemble({{front}, own, headers_of(has_headers ? own : chosen)});
      }
    }
  }

  /// Each llc alone, and after the opt of its own release.
  void add_llvm(const std::optional<Toolkit>& chosen) {
    for (const Tool& llc : tools(ToolKind::llc, chosen)) {
      assemble({{llc}, chosen});
      for (const std::string& name : optimisers_for(llc)) {
        for (Tool opt : with_flags(found(ToolKind::opt, name))) {
          if (opt.flags.empty()) opt.flags = {"-O2"};
          assemble({{opt, llc}, chosen});
        }
      }
    }
  }

  std::vector<Toolchain> finish() {
    for (const auto* chosen : {&options_.programs, &options_.flags}) {
      for (const auto& [kind, values] : *chosen) {
        if (!values.empty() && !used_.contains(kind)) {
          throw UserError(fmt::format("--{0}{1} was given, but none of the chosen paths and tools uses {0}",
                                      name_of(kind), chosen == &options_.flags ? "-flags" : ""));
        }
      }
    }
    std::map<std::string, int> seen;
    for (Toolchain& toolchain : toolchains_) {
      if (const int count = ++seen[toolchain.label()]; count > 1) toolchain.duplicate = count;
    }
    return std::move(toolchains_);
  }

 private:
  bool has_flags(ToolKind kind) const {
    return options_.flags.contains(kind) && !options_.flags.at(kind).empty();
  }

  const Tool& found(ToolKind kind, const std::string& name) {
    const auto known = tools_.find({kind, name});
    return known != tools_.end() ? known->second : tools_[{kind, name}] = find_tool(kind, name, cache_);
  }

  std::shared_ptr<const Headers> headers_of(const std::optional<Toolkit>& toolkit) {
    if (!toolkit) throw UserError(std::string(no_toolkit));
    std::shared_ptr<const Headers>& headers = headers_[toolkit->root()];
    return headers ? headers : headers = std::make_shared<const Headers>(*toolkit);
  }

  std::vector<std::string> optimisers_for(const Tool& llc) {
    used_.insert(ToolKind::opt);
    if (options_.names(ToolKind::opt)) {
      std::vector<std::string> names = options_.programs.at(ToolKind::opt);
      std::erase(names, "none");
      return names;
    }
    if (const auto beside = find_beside(llc, "opt")) return {beside->string()};
    throw UserError(fmt::format("there is no opt beside {}; give --opt PROGRAM, or --opt none",
                                printable(llc.path.string())));
  }

  std::vector<Tool> with_flags(const Tool& tool) const {
    std::vector<Tool> tools;
    for (std::string set :
         has_flags(tool.kind) ? options_.flags.at(tool.kind) : std::vector<std::string>(1)) {
      if (tool.kind == ToolKind::nvcc) {
        const auto [before, after] = nvcc_flag_variables;
        set = fmt::format("{} {} {}", environment_variable(before).value_or(""), set,
                          environment_variable(after).value_or(""));
      }
      const auto words = split(set, " \t");
      tools.emplace_back(tool).flags.assign(words.begin(), words.end());
    }
    return tools;
  }

  static std::string default_for(ToolKind kind, const std::optional<Toolkit>& toolkit) {
    const std::string name(name_of(kind));
    if (kind == ToolKind::llc) return name;
    if (!toolkit) throw UserError(fmt::format("{}, or --{}", no_toolkit, name));
    if (const auto path = kind == ToolKind::nvrtc ? toolkit->nvrtc() : toolkit->program(name)) return *path;
    throw UserError(fmt::format("the CUDA Toolkit in {0} has no {1}; install it there, or give --{1}",
                                printable(toolkit->root().string()), name));
  }

  std::vector<Tool> tools(ToolKind kind, const std::optional<Toolkit>& toolkit) {
    used_.insert(kind);
    std::vector<Tool> all;
    for (const std::string& name :
         options_.names(kind) ? options_.programs.at(kind) : std::vector{default_for(kind, toolkit)}) {
      if (kind == ToolKind::ptxas && name == "jit") {
        if (has_flags(kind) &&
            std::ranges::count(options_.programs.at(kind), name) == std::ssize(options_.programs.at(kind)))
          throw UserError("--ptxas-flags was given, but the driver's JIT takes none");
        all.push_back({ToolKind::driver_jit});
        continue;
      }
      std::ranges::move(with_flags(found(kind, name)), std::back_inserter(all));
    }
    return all;
  }

  void assemble(const Toolchain& front) {
    const bool is_chosen = options_.names(ToolKind::ptxas) || has_flags(ToolKind::ptxas);
    if (!is_chosen && front.stages.front().kind == ToolKind::nvrtc) {
      toolchains_.push_back(front);
      return;
    }
    for (Tool& assembler : tools(ToolKind::ptxas, front.toolkit)) {
      const std::vector<std::string> handed = flags_for_assembler(front.stages.front());
      if (assembler.kind == ToolKind::ptxas)
        assembler.flags.insert(assembler.flags.begin(), handed.begin(), handed.end());
      toolchains_.emplace_back(front).stages.push_back(std::move(assembler));
    }
  }

  static constexpr std::string_view no_toolkit = "no CUDA Toolkit was found; give --cuda DIR";

  const ToolOptions& options_;
  const Cache& cache_;
  std::map<std::pair<ToolKind, std::string>, Tool> tools_;
  std::map<fs::path, std::shared_ptr<const Headers>> headers_;
  std::set<ToolKind> used_;
  std::vector<Toolchain> toolchains_;
};

}  // namespace

std::vector<Toolkit> chosen_toolkits(const ToolOptions& options) {
  std::vector<Toolkit> toolkits;
  toolkits.reserve(options.toolkits.size());
  for (const std::string& root : options.toolkits) toolkits.push_back(Toolkit::named(root, "--cuda"));
  if (auto standard = toolkits.empty() ? Toolkit::standard() : std::nullopt)
    toolkits.push_back(std::move(*standard));
  return toolkits;
}

std::optional<Tool> ptxas_for(const Toolchain& toolchain, const Cache& cache) {
  const Tool& last = toolchain.stages.back();
  if (last.kind == ToolKind::ptxas && !last.path.empty()) return last;
  const std::optional<Toolkit> toolkit =
      last.path.empty() && !toolchain.toolkit ? Toolkit::standard() : toolchain.toolkit;
  const auto program = toolkit ? toolkit->program("ptxas") : std::nullopt;
  if (!program) return std::nullopt;
  Tool installed = find_tool(ToolKind::ptxas, *program, cache);
  if (last.kind == ToolKind::driver_jit || last.kind == ToolKind::external) return installed;
  installed.flags = last.kind == ToolKind::ptxas ? last.flags : flags_for_assembler(last);
  return std::is_eq(installed.version.compare(last.version.release())) ? std::optional(std::move(installed))
                                                                       : std::nullopt;
}

namespace {

std::shared_ptr<const Toolchain> assembler_of(const Toolchain& toolchain, const Cache& cache) {
  Tool last = toolchain.stages.back();
  // The JIT must read PTX of the toolkit's release anyway.
  if (last.kind == ToolKind::driver_jit) last.version = toolchain.headers->release();
  if (last.kind == ToolKind::nvrtc) {
    const std::optional<Tool> ptxas = last.flags.empty() ? ptxas_for(toolchain, cache) : std::nullopt;
    if (!ptxas || ptxas->version.numbers != last.version.numbers) return nullptr;
    last = *ptxas;
  }
  return std::make_shared<const Toolchain>(Toolchain{{last}});
}

}  // namespace

std::vector<Toolchain> make_toolchains(const ToolOptions& options, std::span<const Path> paths,
                                       const Cache& cache) {
  Matrix matrix(options, cache);
  const std::vector<Toolkit> toolkits = chosen_toolkits(options);
  for (std::size_t t = 0; t < std::max<std::size_t>(toolkits.size(), 1); ++t) {
    const auto toolkit = toolkits.empty() ? std::nullopt : std::optional(toolkits[t]);
    if (std::ranges::any_of(paths, [](Path path) { return path != Path::ir; })) matrix.add_cuda(toolkit);
    if (std::ranges::any_of(paths, [](Path path) { return path == Path::ir; })) matrix.add_llvm(toolkit);
  }
  std::vector<Toolchain> toolchains = matrix.finish();
  for (Toolchain& each : toolchains) {
    if (each.compiles(Path::inline_asm) && std::ranges::count(paths, Path::inline_asm) > 0)
      each.assembler = assembler_of(each, cache);
  }
  return toolchains;
}

std::optional<Tool> find_nvdisasm(const ToolOptions& options, const Cache& cache) {
  if (options.nvdisasm) return find_tool(ToolKind::nvdisasm, *options.nvdisasm, cache);
  std::optional<Tool> newest;
  for (const Toolkit& toolkit : chosen_toolkits(options)) {
    const auto program = toolkit.program("nvdisasm");
    if (!program) continue;
    Tool tool = find_tool(ToolKind::nvdisasm, *program, cache);
    if (!newest || std::is_gt(tool.version.compare(newest->version))) newest = std::move(tool);
  }
  const auto on_path = newest ? std::nullopt : find_program("nvdisasm", {program_directory()});
  return on_path ? find_tool(ToolKind::nvdisasm, *on_path, cache) : newest;
}

Tool unoptimising(Tool ptxas) {
  std::erase_if(ptxas.flags, [](const std::string& flag) { return flag.starts_with("-O"); });
  ptxas.flags.emplace_back("-O0");
  return ptxas;
}

Tool required_nvdisasm(const ToolOptions& options, const Cache& cache) {
  if (auto found = find_nvdisasm(options, cache)) return std::move(*found);
  throw UserError(
      "decoding machine code needs nvdisasm, and neither the toolkit nor the PATH has one; install the "
      "package cuda-nvdisasm, or give --nvdisasm PROGRAM");
}

}  // namespace intrincheck
