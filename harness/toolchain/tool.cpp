#include "harness/toolchain/tool.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/support/error.hpp"
#include "harness/support/process.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::array<std::string_view, 8> tool_names{"nvrtc", "nvcc",  "clang",      "opt",
                                                     "llc",   "ptxas", "driver-jit", "external"};
constexpr std::array<std::string_view, 2> nvrtc_libraries{"libnvrtc.so.13", "libnvrtc.so.12"};
constexpr std::chrono::seconds version_limit{60};

std::string stamp_of(const fs::path& path) {
  std::error_code ignored;
  return fmt::format("{} {} {}", fs::weakly_canonical(path, ignored).string(), fs::file_size(path, ignored),
                     fs::last_write_time(path, ignored).time_since_epoch().count());
}

std::optional<Version> version_in(std::string_view output) {
  for (const std::string_view lead : {", V", "LLVM version ", "clang version "}) {
    const auto at = output.find(lead);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = output.substr(at + lead.size());
    return Version::parse(rest.substr(0, rest.find_first_not_of("0123456789.")));
  }
  return std::nullopt;
}

std::optional<fs::path> nvrtc_under(const fs::path& root) {
  for (const std::string_view library : nvrtc_libraries) {
    for (const char* folder : {"lib64", "lib", "."}) {
      std::error_code ignored;
      if (fs::exists(root / folder / library, ignored)) return root / folder / library;
    }
  }
  return std::nullopt;
}

/// Files or, as a last resort, names for the loader to look for.
std::vector<std::string> nvrtc_candidates(const std::string& name) {
  if (!name.empty()) return {fs::absolute(nvrtc_under(name).value_or(name)).string()};
  for (const fs::path& root : cuda_roots()) {
    if (const auto library = nvrtc_under(root)) return {fs::absolute(*library).string()};
  }
  return {nvrtc_libraries.begin(), nvrtc_libraries.end()};
}

Tool find_nvrtc(const std::string& name, const Cache& cache) {
  std::string problem;
  for (const std::string& candidate : nvrtc_candidates(name)) {
    const std::string key = "nvrtc version " + stamp_of(candidate);
    auto answer = contains(candidate, "/") ? cache.get(key) : std::nullopt;
    if (!answer) {
      const Finished finished = run_process({nvrtc_worker(), candidate}, version_limit);
      problem = finished.output;
      if (!finished.succeeded()) continue;
      cache.put(key, answer.emplace({finished.output}));
    }
    std::string_view output = answer->at(0);
    const fs::path path = take_line(output);
    return {ToolKind::nvrtc, path, version_in(output).value_or(Version{}), {}, stamp_of(path)};
  }
  throw UserError(
      fmt::format("cannot load NVRTC ({}); install the CUDA Toolkit, set CUDA_HOME or give --nvrtc",
                  printable(trim(problem))));
}

}  // namespace

std::string_view name_of(ToolKind kind) { return tool_names.at(static_cast<std::size_t>(kind)); }

std::optional<ToolKind> parse_tool_kind(std::string_view name) {
  const auto* const found = std::ranges::find(tool_names, name);
  return found == tool_names.end() ? std::nullopt
                                   : std::optional(static_cast<ToolKind>(found - tool_names.begin()));
}

std::optional<Version> Version::parse(std::string_view text) {
  Version version;
  for (const std::string_view part : split(text, ".")) {
    const auto [end, error] = std::from_chars(part.begin(), part.end(), version.numbers.emplace_back());
    if (error != std::errc{} || end != part.end()) return std::nullopt;
  }
  return version.numbers.empty() ? std::nullopt : std::optional(version);
}

std::string Version::text() const { return fmt::to_string(fmt::join(numbers, ".")); }

std::weak_ordering Version::compare(const Version& other) const {
  const auto [mine, theirs] = std::ranges::mismatch(numbers, other.numbers);
  return mine == numbers.end() || theirs == other.numbers.end() ? std::weak_ordering::equivalent
                                                                : *mine <=> *theirs;
}

std::string Tool::label() const {
  std::string text(name_of(kind));
  if (!version.numbers.empty()) text += " " + version.text();
  for (const std::string& flag : flags) text += " " + flag;
  return text;
}

std::vector<fs::path> cuda_roots() {
  std::vector<fs::path> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto root = environment_variable(variable)) roots.emplace_back(*root);
  }
  if (const auto nvcc = find_program("nvcc"))
    roots.push_back(fs::canonical(*nvcc).parent_path().parent_path());
  roots.emplace_back(INTRINCHECK_CUDA_ROOT);
  roots.emplace_back("/usr/local/cuda");
  return roots;
}

fs::path cuda_include_directory(const fs::path& tool) {
  std::vector<fs::path> roots = cuda_roots();
  if (!tool.empty()) roots.insert(roots.begin(), tool.parent_path().parent_path());
  roots.emplace_back("/usr");
  for (const fs::path& root : roots) {
    for (const char* folder : {"include", "targets/x86_64-linux/include", "targets/sbsa-linux/include"}) {
      std::error_code ignored;
      if (fs::exists(root / folder / "cuda_fp16.h", ignored)) return fs::absolute(root / folder);
    }
  }
  throw UserError("cannot find the CUDA Toolkit's headers (cuda_fp16.h); set CUDA_HOME");
}

std::optional<fs::path> find_cuda_program(const std::string& name) {
  for (const fs::path& root : cuda_roots()) {
    if (auto found = find_program(root / "bin" / name)) return found;
  }
  return find_program(name);
}

std::optional<fs::path> find_beside(const Tool& llc, std::string_view name) {
  for (const fs::path& program : {llc.path, fs::canonical(llc.path)}) {
    if (!contains(program.filename().string(), "llc")) continue;
    if (auto found =
            find_program(program.parent_path() / replace_all(program.filename().string(), "llc", name)))
      return found;
  }
  return std::nullopt;
}

fs::path nvrtc_worker() { return program_directory() / "intrincheck-nvrtc"; }

Tool find_tool(ToolKind kind, const std::string& name, const Cache& cache) {
  if (kind == ToolKind::nvrtc) return find_nvrtc(name, cache);
  const std::string wanted = name.empty() ? std::string(name_of(kind)) : name;
  const auto path = name.empty() ? find_cuda_program(wanted) : find_program(wanted);
  if (!path)
    throw UserError(fmt::format("cannot find the program '{}' for --{}", printable(wanted), name_of(kind)));
  const Finished finished = run_process({*path, "--version"}, version_limit);
  const auto version = version_in(finished.output);
  if (!finished.succeeded() || !version) {
    throw UserError(
        fmt::format("{} does not answer --version as {} does", printable(path->string()), name_of(kind)));
  }
  // The answer is part of the stamp because the program may be a script, or a thin front for a library.
  return {kind, *path, *version, {}, stamp_of(*path) + finished.output};
}

}  // namespace intrincheck
