#include "harness/toolchain/tool.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/support/error.hpp"
#include "harness/support/process.hpp"
#include "harness/support/scratch.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::array<std::string_view, 9> tool_names{"nvrtc", "nvcc",       "clang",    "opt",     "llc",
                                                     "ptxas", "driver-jit", "external", "nvdisasm"};
constexpr std::chrono::seconds answer_limit{60};

std::optional<Version> version_in(std::string_view output) {
  for (const std::string_view lead : {", V", "LLVM version ", "clang version "}) {
    const auto at = output.find(lead);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = output.substr(at + lead.size());
    return Version::parse(rest.substr(0, rest.find_first_not_of("0123456789.")));
  }
  return std::nullopt;
}

/// What follows `lead` on its line.
std::optional<std::string> text_after(std::string_view output, std::string_view lead) {
  const auto at = output.find(lead);
  if (at == std::string_view::npos) return std::nullopt;
  output.remove_prefix(at + lead.size());
  return std::string(take_line(output));
}

std::vector<Arch> archs_in(std::string_view output) {
  std::set<Arch> archs;
  for (const std::string_view word : split(output, " \t\n,.'")) {
    if (const auto target = target_named(word)) archs.insert(target->arch);
  }
  return {archs.begin(), archs.end()};
}

/// What a command prints about a tool, which is kept for as long as the tool is the same.
Finished answer_of(const Command& command, const Stamp& stamp, const Cache& cache) {
  const std::string key = fmt::format("answer {} {}", stamp.key(), fmt::join(command, " "));
  if (const auto kept = stamp.is_complete ? cache.get(key) : std::nullopt) return {.output = kept->at(0)};
  Finished finished = run_process(command, answer_limit);
  if (stamp.is_complete && finished.succeeded()) cache.put(key, {finished.output});
  return finished;
}

Tool find_nvrtc(const std::string& name, const Cache& cache) {
  std::optional<fs::path> library = fs::absolute(name);
  if (std::error_code ignored; fs::is_directory(name, ignored))
    library = Toolkit::named(name, "--nvrtc").nvrtc();
  if (!library) throw UserError("cannot load NVRTC: there is none in " + printable(name));
  const auto require = [](const Finished& finished) {
    if (!finished.succeeded())
      throw UserError(fmt::format("cannot load NVRTC ({})", printable(trim(finished.output))));
  };
  const auto [listing, stamp] = probe({nvrtc_worker(), *library});
  require(listing);
  // Only the PTX that it writes has the whole of its version.
  const Finished empty = answer_of({nvrtc_worker(), *library, "--version"}, stamp, cache);
  require(empty);
  std::string_view output = listing.output;
  const fs::path path = take_line(output);
  return {ToolKind::nvrtc, path, version_in(empty.output).value_or(Version{}), {}, stamp, archs_in(output)};
}

/// The flags that make a program list its targets.
Command listing_flags(ToolKind kind) {
  if (kind == ToolKind::ptxas) return {"--help"};
  if (kind == ToolKind::nvcc) return {"--list-gpu-code"};
  if (kind == ToolKind::clang) return {"--target=nvptx64", "--print-supported-cpus"};
  return {"-mtriple=nvptx64", "-mcpu=help", "-o", "/dev/null", "/dev/null"};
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

Version Version::release() const {
  return {{numbers.begin(), numbers.begin() + std::min<std::ptrdiff_t>(std::ssize(numbers), 2)}};
}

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

bool Tool::may_have(Arch arch) const { return archs.empty() || std::ranges::count(archs, arch) > 0; }

bool Tool::is_cacheable() const {
  return stamp.is_complete && std::ranges::none_of(flags, [](const std::string& flag) {
           return flag.find_first_of("/@") != std::string::npos || contains(flag, ".so");
         });
}

std::optional<Toolkit> toolkit_of(const Tool& tool) {
  if (tool.kind == ToolKind::nvrtc) return Toolkit::holding(tool.path);
  if (tool.kind != ToolKind::nvcc) return std::nullopt;
  // It may be a script that runs the real one.
  const ScratchDirectory scratch;
  const Finished plan =
      run_process({tool.path, "--dryrun", "-ptx", "module.cu"}, answer_limit, scratch.path());
  const auto folder = text_after(plan.output, "#$ _HERE_=");
  return Toolkit::holding(folder ? fs::path(*folder) / "nvcc" : tool.path);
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
  if (name.empty()) throw UserError(fmt::format("--{} was given an empty name", name_of(kind)));
  if (kind == ToolKind::nvrtc) return find_nvrtc(name, cache);
  const auto path = find_program(name);
  if (!path)
    throw UserError(fmt::format("cannot find the program '{}' for --{}", printable(name), name_of(kind)));
  auto [finished, stamp] = probe({*path, "--version"});
  const auto version = version_in(finished.output);
  if (!finished.succeeded() || !version) {
    throw UserError(
        fmt::format("{} does not answer --version as {} does", printable(path->string()), name_of(kind)));
  }
  // These run other programs, and read the system's headers.
  if (kind == ToolKind::nvcc || kind == ToolKind::clang) stamp.is_complete = false;
  Command listing = listing_flags(kind);
  listing.insert(listing.begin(), *path);
  return {kind, *path, *version, {}, stamp, archs_in(answer_of(listing, stamp, cache).output)};
}

}  // namespace intrincheck
