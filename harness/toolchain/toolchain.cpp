#include "harness/toolchain/toolchain.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

bool is_llvm_stage(const Tool& tool) { return tool.kind == ToolKind::opt || tool.kind == ToolKind::llc; }

}  // namespace

Version ptx_version_of(const Version& cuda) {
  const int minor = cuda.numbers.size() > 1 ? cuda.numbers[1] : 0;
  // CUDA 12.6 brought no new PTX.
  return {{cuda.major() - 4, cuda.major() == 12 && minor >= 6 ? minor - 1 : minor}};
}

Target llvm_target(const Tool& llvm, Target wanted) {
  constexpr int first_with_families = 21;
  if (llvm.may_have(wanted.arch)) {
    const bool lacks_family =
        wanted.features == Features::family && llvm.version.major() < first_with_families;
    return lacks_family ? Target{wanted.arch} : wanted;
  }
  Arch newest = llvm.archs.front();
  for (const Arch arch : llvm.archs) {
    // CUDA 13 renamed sm_101, and LLVM 15 lists no PTX that is new enough for its sm_87.
    if (arch < wanted.arch && arch != sm(101) && arch != sm(87)) newest = arch;
  }
  return {newest};
}

Headers::Headers(Toolkit toolkit)
    : toolkit_(std::move(toolkit)), folders_(toolkit_.required_include_directories()) {
  constexpr std::string_view lead = "#define CUDA_VERSION ";
  const std::string text = read_if_present(folders_.front() / "cuda.h", 64 * mebibyte).value_or("");
  if (const auto at = text.find(lead); at != std::string::npos) {
    std::string_view rest = std::string_view(text).substr(at + lead.size());
    if (const auto number = parse_number<int>(trim(take_line(rest))))
      release_ = {{*number / 1000, *number % 1000 / 10}};
  }
}

const std::string& Headers::stamp() const {
  std::call_once(stamped_, [this] {
    for (const fs::path& folder : folders_) stamp_ += stamp_of(folder);
  });
  return stamp_;
}

std::string Toolchain::label() const {
  std::string text;
  for (const Tool& tool : stages) text += (text.empty() ? "" : " + ") + tool.label();
  return duplicate == 0 ? text : fmt::format("{} (#{})", text, duplicate);
}

std::string Toolchain::label(Target target) const {
  const Tool* const llc = find(ToolKind::llc);
  const Target used = llc == nullptr ? target : llvm_target(*llc, target);
  return used == target ? label() : fmt::format("{} (PTX for {})", label(), used.name());
}

const Tool* Toolchain::find(ToolKind kind) const {
  const auto found = std::ranges::find(stages, kind, &Tool::kind);
  return found == stages.end() ? nullptr : &*found;
}

bool Toolchain::compiles(Path path) const { return (find(ToolKind::llc) != nullptr) == (path == Path::ir); }

bool Toolchain::has(const Op& op) const {
  const auto first = Version::parse(op.first_release);
  if (!first) return true;
  if (op.path == Path::builtin && headers && std::is_lt(headers->release().compare(*first))) return false;
  return std::ranges::none_of(stages, [&](const Tool& tool) {
    const bool is_cuda =
        tool.kind == ToolKind::nvrtc || tool.kind == ToolKind::nvcc || tool.kind == ToolKind::ptxas;
    return (op.path == Path::ir ? tool.kind == ToolKind::llc : is_cuda) &&
           std::is_lt(tool.version.compare(*first));
  });
}

const Tool* Toolchain::lacking(Arch arch) const {
  const auto found = std::ranges::find_if(
      stages, [&](const Tool& tool) { return !is_llvm_stage(tool) && !tool.may_have(arch); });
  return found == stages.end() ? nullptr : &*found;
}

bool Toolchain::only_assembles() const {
  return stages.front().kind == ToolKind::ptxas || stages.front().kind == ToolKind::driver_jit;
}

std::string Toolchain::stamp() const {
  std::string text = headers ? headers->stamp() : "";
  for (const Tool& tool : stages) text += tool.stamp.text;
  // nvcc's own compiler lies beside libdevice.
  if (const auto library = toolkit ? toolkit->libdevice() : std::nullopt)
    text += stamp_of(library->parent_path().parent_path());
  return text;
}

}  // namespace intrincheck
