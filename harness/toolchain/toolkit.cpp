#include "harness/toolchain/toolkit.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "harness/support/error.hpp"
#include "harness/support/process.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

/// The entries of a folder whose names match, the last in alphabetical order first.
std::vector<fs::path> matching(const fs::path& folder, const std::string& glob) {
  std::vector<fs::path> found;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (glob_matches(glob, entry.path().filename())) found.push_back(entry.path());
  }
  std::ranges::sort(found, std::greater{});
  return found;
}

/// The ways to read a folder as a toolkit. One folder may hold several releases, which must not be mixed.
std::vector<std::vector<fs::path>> layouts_of(const fs::path& root) {
  std::vector<std::vector<fs::path>> layouts{matching(root / "targets", "*-linux")};
  layouts.front().insert(layouts.front().begin(), root);
  std::vector<fs::path> packages{root, root / "nvidia"};
  for (const fs::path& python : matching(root / "lib", "python3*"))
    packages.push_back(python / "site-packages/nvidia");
  for (const fs::path& folder : packages) {
    // pip gives each release from CUDA 13 on one folder, and each part of CUDA 12 its own.
    for (const fs::path& release : matching(folder, "cu[1-9][0-9]")) layouts.push_back({release});
    layouts.push_back(matching(folder, "cuda_*"));
  }
  return layouts;
}

}  // namespace

std::optional<Toolkit> Toolkit::at(const fs::path& root) {
  Toolkit toolkit;
  toolkit.root_ = fs::absolute(root).lexically_normal();
  for (std::vector<fs::path>& parts : layouts_of(toolkit.root_)) {
    toolkit.parts_ = std::move(parts);
    if (toolkit.program("ptxas") || toolkit.nvrtc()) return toolkit;
  }
  return std::nullopt;
}

Toolkit Toolkit::named(const std::string& root, std::string_view chosen_by) {
  if (auto found = root.empty() ? std::nullopt : at(root)) return std::move(*found);
  throw UserError(fmt::format("{} is '{}', which holds no CUDA Toolkit: it has neither ptxas nor NVRTC",
                              chosen_by, printable(root)));
}

std::optional<Toolkit> Toolkit::holding(const fs::path& file) {
  std::error_code ignored;
  const fs::path folder = fs::weakly_canonical(file, ignored).parent_path();
  fs::path root = folder.parent_path();
  const auto is = [](const fs::path& path, const char* glob) { return glob_matches(glob, path.filename()); };
  if (is(folder, "*-linux-gnu") || (is(root, "cuda_*") && is(root.parent_path(), "nvidia"))) {
    root = root.parent_path();
  } else if (is(root.parent_path(), "targets")) {
    root = root.parent_path().parent_path();
  } else if (!is(folder, "bin") && !is(folder, "lib") && !is(folder, "lib64")) {
    root = folder;
  }
  return at(root);
}

std::optional<Toolkit> Toolkit::standard() {
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto root = environment_variable(variable)) return named(*root, variable);
  }
  if (const auto nvcc = find_program("nvcc")) {
    if (auto found = holding(*nvcc)) return found;
  }
  const auto built_with = holding(fs::path(INTRINCHECK_CUDA_ROOT) / "bin/ptxas");
  return built_with ? built_with : at("/usr/local/cuda");
}

std::optional<fs::path> Toolkit::find(std::initializer_list<const char*> names) const {
  for (const char* name : names) {
    for (const fs::path& part : parts_) {
      if (std::error_code ignored; fs::exists(part / name, ignored)) return part / name;
    }
  }
  return std::nullopt;
}

std::optional<fs::path> Toolkit::program(const std::string& name) const {
  for (const fs::path& part : parts_) {
    if (auto found = find_program(part / "bin" / name)) return found;
  }
  return std::nullopt;
}

std::optional<fs::path> Toolkit::nvrtc() const {
  for (const fs::path& part : parts_) {
    for (const char* folder : {"lib64", "lib", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", ""}) {
      const std::vector<fs::path> found = matching(part / folder, "libnvrtc.so.[1-9][0-9]");
      if (!found.empty()) return found.front();
    }
  }
  return std::nullopt;
}

std::optional<fs::path> Toolkit::libdevice() const {
  return find({"nvvm/libdevice/libdevice.10.bc", "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"});
}

std::vector<fs::path> Toolkit::include_directories() const {
  std::vector<fs::path> folders;
  if (!find({"include/cuda_fp16.h"})) return folders;
  for (const char* header : {"include/cuda_fp16.h", "include/crt/mma.h", "include/nv/target"}) {
    std::optional<fs::path> found = find({header});
    while (found && found->filename() != "include") found = found->parent_path();
    if (found && std::ranges::count(folders, *found) == 0) folders.push_back(*found);
  }
  return folders;
}

std::vector<fs::path> Toolkit::required_include_directories() const {
  std::vector<fs::path> folders = include_directories();
  if (folders.empty())
    throw UserError("the CUDA Toolkit in " + printable(root_.string()) + " has no headers (cuda_fp16.h)");
  return folders;
}

}  // namespace intrincheck
