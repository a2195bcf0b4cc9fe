#include "harness/toolchain/compiler.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "harness/emit/source.hpp"
#include "harness/ptx/syntax.hpp"
#include "harness/support/error.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

using Members = std::vector<std::size_t>;

std::optional<int> number_after(std::string_view text, std::initializer_list<std::string_view> leads) {
  for (const std::string_view lead : leads) {
    const auto at = text.find(lead);
    int number = 0;
    if (at != std::string_view::npos &&
        std::from_chars(text.begin() + at + lead.size(), text.end(), number).ec == std::errc{})
      return number;
  }
  return std::nullopt;
}

bool is_error(std::string_view line) {
  return contains(line, "error") || contains(line, "ERROR") || contains(line, "fatal");
}

/// The message of a diagnostic, without the place in a file that the user never sees.
std::string message_of(std::string_view line) {
  const auto keyword = std::min({line.find("error"), line.find("ERROR"), line.find("fatal")});
  const auto colon = line.find(':', keyword);
  return printable(trim(colon == std::string_view::npos ? line : line.substr(colon + 1)), 300);
}

/// The message of a log's first error.
std::string first_error(std::string_view log) {
  for (std::string_view rest = log; !rest.empty();) {
    if (const std::string_view line = take_line(rest); is_error(line)) return message_of(line);
  }
  return trim(log).empty() ? "it failed without a message" : printable(trim(log), 300);
}

/// The first line of each kernel in some PTX, with the position of its program.
std::map<int, std::size_t> kernel_lines(const std::string& text) {
  std::map<int, std::size_t> starts;
  try {
    for (const ptx::Function& function : ptx::parse(text).functions) {
      const auto position = function.is_kernel ? number_after(function.name, {"sweep", "k"}) : std::nullopt;
      starts[function.first_line] = position ? static_cast<std::size_t>(*position) : SIZE_MAX;
    }
  } catch (const ptx::SyntaxError&) {
    starts.clear();
  }
  return starts;
}

/// The programs that a failed build's log points to, each with its first diagnostic.
std::map<std::size_t, std::string> culprits(const Build& failed, const Source& source) {
  const bool in_ptx = failed.error->tool == ToolKind::ptxas;
  std::map<int, std::size_t> starts;
  if (in_ptx) starts = kernel_lines(failed.ptx);
  for (std::size_t i = 0; !in_ptx && i < source.first_lines.size(); ++i) starts[source.first_lines[i]] = i;

  std::map<std::size_t, std::string> found;
  // LLVM names the function with the error, or after it. A crash is reported last.
  std::string latest;
  for (std::string_view rest = failed.error->message; !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (is_error(line)) latest = message_of(line);
    if (const auto position = number_after(line, {"on function '@k", "In function: k", "in function k"})) {
      found.try_emplace(*position, latest.empty() ? first_error(rest) : std::exchange(latest, ""));
    } else if (const auto number = in_ptx ? number_after(line, {", line "})
                                          : number_after(line, {"module.cu(", "module.cu:"})) {
      const auto next = starts.upper_bound(*number);
      if (is_error(line) && next != starts.begin())
        found.try_emplace(std::prev(next)->second, message_of(line));
    }
  }
  std::erase_if(found, [&](const auto& entry) {
    return entry.first + 1 >= source.first_lines.size() || entry.first == SIZE_MAX;
  });
  return found;
}

class Splitter {
 public:
  Splitter(std::span<const Kernel* const> kernels, const CompileRequest& request, BuildSettings settings)
      : kernels_(kernels),
        request_(request),
        is_ptx_(!kernels.empty() && kernels.front()->is_ptx()),
        toolchain_(is_ptx_ && request.toolchain->assembler ? *request.toolchain->assembler
                                                           : *request.toolchain),
        settings_(std::move(settings)) {
    if (request.patience != Patience::time_limit)
      settings_.time_limit = std::min(settings_.time_limit, std::chrono::seconds(2));
  }

  Compiled compile(const Members& members) {
    Compiled result;
    if (members.empty()) return result;
    const Source source = emit(members);
    Build built = build(toolchain_, source.text, request_.target, settings_for(members));
    if (!built.error) {
      result.units.push_back({std::move(built.ptx), std::move(built.cubin), members});
      return result;
    }
    std::map<std::size_t, std::string> blamed = culprits(built, source);
    if (blamed.empty()) require_working_toolchain();
    if (blamed.empty() && members.size() == 1) blamed[0] = first_error(built.error->message);
    const std::size_t size = part_size_after(*built.error, members.size());
    std::vector<Members> parts(members.size() + 1);
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (blamed.contains(i)) {
        result.rejections.emplace_back(Rejection{members[i], *built.error}).error.message = blamed[i];
      } else {
        // Tools work in order and may stop at the first failure, so what came before it will compile.
        parts[blamed.empty() ? i / size : (i < blamed.rbegin()->first ? 0 : 1)].push_back(members[i]);
      }
    }
    std::vector<Compiled> compiled(parts.size());
    parallel_for(parts.size(), [&](std::size_t p) { compiled[p] = compile(parts[p]); });
    for (Compiled& part : compiled) {
      std::ranges::move(part.units, std::back_inserter(result.units));
      std::ranges::move(part.rejections, std::back_inserter(result.rejections));
    }
    return result;
  }

 private:
  Source emit(const Members& members) const {
    std::vector<const Kernel*> chosen;
    for (const std::size_t member : members) chosen.push_back(kernels_[member]);
    if (toolchain_.only_assembles())
      return emit_ptx(chosen, ptx_version_of(toolchain_.stages.front().version).text(),
                      request_.target.name());
    if (is_ptx_) return emit_ptx_in_cuda(chosen);
    return toolchain_.compiles(Path::ir) ? emit_llvm(chosen) : emit_cuda(chosen, request_.with_sweeps);
  }

  BuildSettings settings_for(const Members& members) const {
    using namespace std::chrono_literals;
    BuildSettings settings = settings_;
    if (request_.patience != Patience::least) return settings;
    settings.cutoff = 250ms;
    for (const std::size_t member : members) settings.cutoff += 2ms * kernels_[member]->program_count();
    return settings;
  }

  void require_working_toolchain() {
    if (checked_.exchange(true)) return;
    BuildSettings patient = settings_;
    patient.time_limit = std::max(patient.time_limit, BuildSettings{}.time_limit);
    const Build empty = build(toolchain_, emit({}).text, request_.target,
                              request_.patience == Patience::time_limit ? settings_ : patient);
    if (empty.error) {
      throw UserError(fmt::format("{} cannot compile even an empty module for {}: {}", toolchain_.label(),
                                  request_.target.name(), first_error(empty.error->message)));
    }
  }

  std::span<const Kernel* const> kernels_;
  const CompileRequest& request_;
  bool is_ptx_;
  const Toolchain& toolchain_;
  BuildSettings settings_;
  std::atomic<bool> checked_ = false;
};

}  // namespace

std::size_t part_size_after(const BuildError& error, std::size_t count) {
  // Each level of a hang costs its whole time limit.
  return error.kind == BuildError::Kind::hung ? 1 : (count + 3) / 4;
}

Compiled compile(std::span<const Kernel* const> kernels, const CompileRequest& request,
                 const BuildSettings& settings) {
  Members all(kernels.size());
  std::ranges::iota(all, std::size_t{0});
  return Splitter(kernels, request, settings).compile(all);
}

}  // namespace intrincheck
