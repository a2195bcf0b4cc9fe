#include "harness/toolchain/options.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

class Matrix {
 public:
  Matrix(const ToolOptions& options, const Cache& cache) : options_(options), cache_(cache) {}

  void add_cuda() {
    const bool any_named =
        options_.names(ToolKind::nvrtc) || options_.names(ToolKind::nvcc) || options_.names(ToolKind::clang);
    for (const ToolKind kind : {ToolKind::nvrtc, ToolKind::nvcc, ToolKind::clang}) {
      if (!options_.names(kind) && (any_named || kind != ToolKind::nvrtc)) continue;
      for (const Tool& front : tools(kind)) assemble({front});
    }
  }

  /// Each llc alone, and after the opt of its own release.
  void add_llvm() {
    for (const Tool& llc : tools(ToolKind::llc)) {
      assemble({llc});
      for (const std::string& name : optimisers_for(llc)) {
        for (Tool opt : with_flags(find_tool(ToolKind::opt, name, cache_))) {
          if (opt.flags.empty()) opt.flags = {"-O2"};
          assemble({opt, llc});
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
    return std::move(toolchains_);
  }

 private:
  std::vector<std::string> optimisers_for(const Tool& llc) {
    used_.insert(ToolKind::opt);
    if (options_.names(ToolKind::opt)) {
      std::vector<std::string> names = options_.programs.at(ToolKind::opt);
      std::erase(names, "none");
      return names;
    }
    if (const auto found = find_beside(llc, "opt")) return {found->string()};
    throw UserError(fmt::format("there is no opt beside {}; give --opt PROGRAM, or --opt none",
                                printable(llc.path.string())));
  }

  std::vector<Tool> with_flags(const Tool& tool) const {
    const auto sets = options_.flags.find(tool.kind);
    if (sets == options_.flags.end() || sets->second.empty()) return {tool};
    std::vector<Tool> tools;
    for (const std::string& set : sets->second) {
      const auto words = split(set, " \t");
      tools.emplace_back(tool).flags.assign(words.begin(), words.end());
    }
    return tools;
  }

  std::vector<Tool> tools(ToolKind kind) {
    used_.insert(kind);
    std::vector<Tool> found;
    for (const std::string& name :
         options_.names(kind) ? options_.programs.at(kind) : std::vector<std::string>{""}) {
      if (kind == ToolKind::ptxas && name == "jit") {
        found.push_back({ToolKind::driver_jit});
        continue;
      }
      std::ranges::move(with_flags(find_tool(kind, name, cache_)), std::back_inserter(found));
    }
    return found;
  }

  void assemble(const std::vector<Tool>& front) {
    const bool chosen = options_.names(ToolKind::ptxas) || (options_.flags.contains(ToolKind::ptxas) &&
                                                            !options_.flags.at(ToolKind::ptxas).empty());
    if (!chosen && front.front().kind == ToolKind::nvrtc) {
      toolchains_.push_back({front});
      return;
    }
    if (assemblers_.empty()) assemblers_ = tools(ToolKind::ptxas);
    for (const Tool& assembler : assemblers_)
      toolchains_.emplace_back(Toolchain{front}).stages.push_back(assembler);
  }

  const ToolOptions& options_;
  const Cache& cache_;
  std::vector<Tool> assemblers_;
  std::set<ToolKind> used_;
  std::vector<Toolchain> toolchains_;
};

}  // namespace

std::optional<Tool> ptxas_for(const Toolchain& toolchain, const Cache& cache) {
  const Tool& last = toolchain.stages.back();
  if (last.kind == ToolKind::ptxas && !last.path.empty()) return last;
  if (!find_cuda_program("ptxas")) return std::nullopt;
  Tool installed = find_tool(ToolKind::ptxas, "", cache);
  const bool stands_in = last.kind == ToolKind::driver_jit || last.kind == ToolKind::external ||
                         (last.flags.empty() && installed.version.numbers == last.version.numbers);
  return stands_in ? std::optional(std::move(installed)) : std::nullopt;
}

std::vector<Toolchain> make_toolchains(const ToolOptions& options, std::span<const Path> paths,
                                       const Cache& cache) {
  Matrix matrix(options, cache);
  if (std::ranges::any_of(paths, [](Path path) { return path != Path::ir; })) matrix.add_cuda();
  if (std::ranges::any_of(paths, [](Path path) { return path == Path::ir; })) matrix.add_llvm();
  return matrix.finish();
}

}  // namespace intrincheck
