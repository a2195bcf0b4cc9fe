#include "harness/cli/setup.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include <fmt/format.h>

#include "harness/device/gpu.hpp"
#include "harness/device/ptx/model.hpp"
#include "harness/report/json.hpp"
#include "harness/report/pages.hpp"
#include "harness/report/text.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/text.hpp"
#include "suites/data.hpp"
#include "suites/suites.hpp"

namespace intrincheck::cli {
namespace {

constexpr std::size_t ledger_limit = 256 * mebibyte;

const auto process_start = std::chrono::steady_clock::now();

bool has_tier(const Arguments& arguments) {
  return arguments.command == "run" || arguments.command == "gate";
}

template <class T>
std::vector<T> parse_each(const std::vector<std::string>& names, T (*parse)(std::string_view)) {
  std::vector<T> values;
  for (const std::string& name : names) {
    if (const T value = parse(trim(name)); std::ranges::count(values, value) == 0) values.push_back(value);
  }
  return values;
}

}  // namespace

std::vector<Path> named_paths(const Arguments& arguments) {
  return arguments.paths.empty() ? all_paths() : parse_each(arguments.paths, parse_path);
}

std::vector<Path> compiled_paths(const Arguments& arguments) {
  std::vector<Path> paths = named_paths(arguments);
  if (arguments.paths.empty() && !arguments.tools.names(ToolKind::llc)) std::erase(paths, Path::ir);
  return paths;
}

std::vector<Target> named_targets(const Arguments& arguments) {
  return parse_each(arguments.archs, parse_target);
}

std::optional<Arch> named_arch(const Arguments& arguments) {
  const std::vector<Target> archs = named_targets(arguments);
  if (archs.size() > 1) throw UserError(arguments.command + " takes one architecture at a time");
  return archs.empty() ? std::nullopt : std::optional(archs.front().arch);
}

void configure(Context& context, const Arguments& arguments) {
  for (const fs::path& file : {arguments.json, arguments.junit, arguments.html, arguments.save_ledger}) {
    if (!file.empty()) check_writable(file);
  }
  if (arguments.jobs > 0) limit_threads(arguments.jobs);
  for (const std::string_view text : suites::known_issues())
    context.known.add(text, "the shipped known issues", context.catalog);
  for (const fs::path& file : arguments.known_issues) context.known.add_file(file, context.catalog);
  const bool compiles = arguments.command != "eval" && arguments.command != "verify";
  context.build = {compiles ? Cache::standard() : Cache(), std::chrono::seconds(arguments.time_limit),
                   arguments.device == "model"};
  context.tier = arguments.tier == "full" ? Tier::full : Tier::quick;
  context.seed = Seed{arguments.seed};
  context.progress = stderr;
  if ((arguments.command == "run" || arguments.command == "hunt") && arguments.device != "model" &&
      arguments.device != "sass") {
    if (auto nvdisasm = find_nvdisasm(arguments.tools, context.build.cache))
      context.evaluator = open_evaluator(std::move(*nvdisasm));
  }
}

void load_ledger(Context& context, const Arguments& arguments) {
  if (arguments.ledger.empty()) {
    for (const std::string_view text : suites::ledgers()) context.ledger.add(text, "the shipped ledger");
  } else {
    context.ledger.add(read_text(arguments.ledger, ledger_limit), arguments.ledger.string());
  }
  if (!arguments.check) context.ledger.keep_in(context.build.cache);
}

bool wants_chains(const Arguments& arguments) {
  return has_tier(arguments) && arguments.bundle.empty() &&
         (arguments.words.empty() || std::ranges::count(arguments.words, chains_family) > 0);
}

std::vector<Program> chosen_programs(const Arguments& arguments, std::span<const Path> paths) {
  std::vector<std::string> patterns = arguments.words;
  if (has_tier(arguments) && std::erase(patterns, chains_family) > 0 && patterns.empty()) return {};
  return suites::select_programs(patterns, paths);
}

std::vector<Toolchain> chosen_toolchains(const Arguments& arguments, std::span<const Program> programs,
                                         const Context& context) {
  std::set<Path> paths;
  if (wants_chains(arguments))
    std::ranges::copy(compiled_paths(arguments), std::inserter(paths, paths.end()));
  for (const Program& program : programs) paths.insert(program.path());
  return make_toolchains(arguments.tools, std::vector(paths.begin(), paths.end()), context.build.cache);
}

std::unique_ptr<Device> chosen_device(const Arguments& arguments) {
  return device_named(arguments.device, arguments);
}

std::unique_ptr<Device> evaluator_for(const Arguments& arguments, ConfirmedForms confirmed) {
  const auto& programs = arguments.tools.programs;
  if (programs.contains(ToolKind::ptxas) && std::ranges::count(programs.at(ToolKind::ptxas), "jit") > 0)
    throw UserError("the driver's JIT keeps its machine code to itself, so --ptxas jit needs a GPU");
  return open_evaluator(required_nvdisasm(arguments.tools, Cache::standard()), std::move(confirmed));
}

std::unique_ptr<Device> device_named(std::string_view name, const Arguments& arguments) {
  if (name != "sass" && !arguments.confirmed.empty())
    throw UserError("--confirmed goes only with --device sass");
  if (name == "model") return open_model(suites::catalog());
  if (name == "sass") {
    ConfirmedForms confirmed;
    confirmed.add(suites::confirmed_forms(), "the shipped forms");
    for (const fs::path& file : arguments.confirmed) confirmed.add(read_text(file, mebibyte), file.string());
    return evaluator_for(arguments, std::move(confirmed));
  }
  int ordinal = -1;
  if (std::from_chars(name.begin(), name.end(), ordinal).ptr != name.end() || ordinal < 0) {
    throw UserError(
        fmt::format("--device takes a GPU's number, sass, model, or for run all, not '{}'", printable(name)));
  }
  return open_gpu(ordinal, std::chrono::seconds(arguments.time_limit));
}

std::vector<Target> targets_for(const Arguments& arguments, const DeviceInfo& device) {
  return arguments.archs.empty() ? std::vector{Target{device.arch.value_or(observed_arch)}}
                                 : named_targets(arguments);
}

Environment describe_environment(const Arguments& arguments, const std::deque<Toolchain>& toolchains) {
  Environment environment{.suite_version = INTRINCHECK_VERSION,
                          .command = arguments.command,
                          .patterns = arguments.words,
                          .seed = arguments.seed};
  for (const Toolchain& toolchain : toolchains) {
    environment.tools.push_back(toolchain.label());
    const std::optional<Toolkit> toolkit =
        toolchain.headers ? toolchain.headers->toolkit() : toolchain.toolkit;
    if (toolkit && std::ranges::count(environment.toolkits, toolkit->root().string()) == 0)
      environment.toolkits.push_back(toolkit->root());
  }
  std::vector<std::string>& flags = environment.flags;
  if (arguments.command == "run") environment.tier = arguments.tier;
  if (arguments.command == "run" || arguments.command == "hunt")
    flags = {"--seed", std::to_string(arguments.seed)};
  if (!arguments.bundle.empty()) flags.insert(flags.end(), {"--bundle", arguments.bundle});
  if (arguments.tier != "quick") flags.insert(flags.end(), {"--tier", arguments.tier});
  if (arguments.device != "0") flags.insert(flags.end(), {"--device", arguments.device});
  // The default toolkit is named too, since it may be another where the command is repeated.
  const ToolOptions& tools = arguments.tools;
  if (!tools.toolkits.empty() || !(tools.names(ToolKind::nvrtc) || tools.names(ToolKind::nvcc))) {
    for (const std::string& root : environment.toolkits) flags.insert(flags.end(), {"--cuda", root});
  }
  for (const auto& [kind, programs] : arguments.tools.programs) {
    for (const std::string& program : programs)
      flags.insert(flags.end(), {fmt::format("--{}", name_of(kind)), program});
  }
  if (tools.nvdisasm) flags.insert(flags.end(), {"--nvdisasm", *tools.nvdisasm});
  for (const auto& [kind, sets] : arguments.tools.flags) {
    for (const std::string& set : sets) flags.push_back(fmt::format("--{}-flags={}", name_of(kind), set));
  }
  return environment;
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw UserError("cannot write to standard output");
}

Exit deliver(Report& report, const Arguments& arguments, const KnownIssues& known) {
  name_known_issues(report, known);
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - process_start).count();
  return publish(report, arguments);
}

Exit publish(const Report& report, const Arguments& arguments) {
  if (!arguments.json.empty()) write_file(arguments.json, to_json(report));
  if (!arguments.junit.empty()) write_file(arguments.junit, to_junit(report, arguments.strict));
  if (!arguments.html.empty())
    write_file(arguments.html, to_html(report, arguments.strict, suites::catalog()));
  print(report_text(report));
  const Conclusion conclusion = conclude(report, arguments.strict);
  return conclusion == Conclusion::pass ? Exit::ok
                                        : (conclusion == Conclusion::fail ? Exit::failure : Exit::error);
}

}  // namespace intrincheck::cli
