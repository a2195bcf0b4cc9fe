#include "harness/setup/session.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "harness/device/gpu/gpu.hpp"
#include "harness/device/ptx/model.hpp"
#include "harness/device/sass/evaluator.hpp"
#include "harness/result/conclusion.hpp"
#include "harness/support/text.hpp"
#include "suites/data.hpp"
#include "suites/suites.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t ledger_limit = 256 * mebibyte;
constexpr std::array<std::string_view, 4> device_names{"", "all", "sass", "model"};

}  // namespace

DeviceChoice DeviceChoice::parse(std::string_view name) {
  if (const auto* const found = std::find(device_names.begin() + 1, device_names.end(), name);
      found != device_names.end())
    return {static_cast<Kind>(found - device_names.begin())};
  const int ordinal = parse_number<int>(name).value_or(-1);
  if (ordinal < 0)
    throw UserError(
        fmt::format("--device takes a GPU's number, sass, model, or for run all, not '{}'", printable(name)));
  return {Kind::gpu, ordinal};
}

std::string DeviceChoice::name() const {
  return kind == Kind::gpu ? std::to_string(ordinal)
                           : std::string(device_names.at(static_cast<std::size_t>(kind)));
}

Session::Session(Settings settings, bool compiles)
    : settings_(std::move(settings)), context_(suites::catalog()) {
  if (settings_.device.kind != DeviceChoice::Kind::sass && !settings_.confirmed_forms.empty())
    throw UserError("--confirmed goes only with --device sass");
  for (const std::string_view text : suites::known_issues())
    context_.known.add(text, "the shipped known issues", context_.catalog);
  for (const fs::path& file : settings_.known_issues) context_.known.add_file(file, context_.catalog);
  context_.build = {compiles ? Cache::standard() : Cache(), settings_.time_limit,
                    settings_.device.kind == DeviceChoice::Kind::model};
  context_.tier = settings_.tier;
  context_.seed = settings_.seed;
  context_.progress = stderr;
}

void Session::load_ledger(const fs::path& file, bool keeps) {
  if (file.empty()) {
    for (const std::string_view text : suites::ledgers()) context_.ledger.add(text, "the shipped ledger");
  } else {
    context_.ledger.add(read_text(file, ledger_limit), file.string());
  }
  if (keeps) context_.ledger.keep_in(context_.build.cache);
}

std::vector<Toolchain> Session::toolchains(std::span<const Path> paths) const {
  return make_toolchains(settings_.tools, paths, context_.build.cache);
}

void Session::use_disassembler() {
  if (const auto nvdisasm = find_nvdisasm(settings_.tools, context_.build.cache))
    context_.disassembler = nvdisasm->path;
}

Tool Session::evaluators_nvdisasm() const {
  const auto& programs = settings_.tools.programs;
  if (programs.contains(ToolKind::ptxas) && std::ranges::count(programs.at(ToolKind::ptxas), "jit") > 0)
    throw UserError("the driver's JIT keeps its machine code to itself, so --ptxas jit needs a GPU");
  return required_nvdisasm(settings_.tools, context_.build.cache);
}

std::unique_ptr<Device> Session::open_unconfirmed_evaluator() const {
  return open_evaluator(evaluators_nvdisasm());
}

std::unique_ptr<Device> Session::open_device(DeviceChoice choice) {
  if (choice.kind == DeviceChoice::Kind::all_gpus) throw UserError("only run takes --device all");
  if (choice.kind == DeviceChoice::Kind::model) return open_model(context_.catalog);
  if (choice.kind == DeviceChoice::Kind::sass) {
    ConfirmedForms confirmed;
    confirmed.add(suites::confirmed_forms(), "the shipped forms");
    for (const fs::path& file : settings_.confirmed_forms)
      confirmed.add(read_text(file, mebibyte), file.string());
    return open_evaluator(evaluators_nvdisasm(), std::move(confirmed));
  }
  if (auto nvdisasm =
          context_.evaluator ? std::nullopt : find_nvdisasm(settings_.tools, context_.build.cache))
    context_.evaluator = open_evaluator(std::move(*nvdisasm));
  return open_gpu(choice.ordinal, settings_.time_limit);
}

Report Session::begin_report(std::string_view command, std::span<const Toolchain> toolchains) const {
  Environment environment{.suite_version = INTRINCHECK_VERSION,
                          .command = std::string(command),
                          .seed = static_cast<std::uint64_t>(settings_.seed)};
  for (const Toolchain& toolchain : toolchains) {
    environment.tools.push_back(toolchain.label());
    const std::optional<Toolkit> toolkit =
        toolchain.headers ? toolchain.headers->toolkit() : toolchain.toolkit;
    if (toolkit && std::ranges::count(environment.toolkits, toolkit->root().string()) == 0)
      environment.toolkits.push_back(toolkit->root());
  }
  std::vector<std::string>& flags = environment.flags;
  if (command == "run") environment.tier = settings_.tier == Tier::full ? "full" : "quick";
  if (command == "run" || command == "hunt") flags = {"--seed", std::to_string(environment.seed)};
  if (settings_.tier == Tier::full) flags.insert(flags.end(), {"--tier", "full"});
  if (settings_.device != DeviceChoice{}) flags.insert(flags.end(), {"--device", settings_.device.name()});
  // The default toolkit is named too, since it may be another where the command is repeated.
  const ToolOptions& tools = settings_.tools;
  if (!tools.toolkits.empty() || !(tools.names(ToolKind::nvrtc) || tools.names(ToolKind::nvcc))) {
    for (const std::string& root : environment.toolkits) flags.insert(flags.end(), {"--cuda", root});
  }
  for (const auto& [kind, kernels] : settings_.tools.programs) {
    for (const std::string& kernel : kernels)
      flags.insert(flags.end(), {fmt::format("--{}", name_of(kind)), kernel});
  }
  if (tools.nvdisasm) flags.insert(flags.end(), {"--nvdisasm", *tools.nvdisasm});
  for (const auto& [kind, sets] : settings_.tools.flags) {
    for (const std::string& set : sets) flags.push_back(fmt::format("--{}-flags={}", name_of(kind), set));
  }
  return {std::move(environment)};
}

void Session::complete(Report& report, std::span<const Toolchain> toolchains) const {
  name_known_issues(report, context_.known);
  std::set<std::string_view> archs;
  for (const Result& result : report.results) archs.insert(result.arch);
  for (const Toolchain& toolchain : toolchains) {
    for (const std::string_view arch : archs)
      report.toolchains[toolchain.label(parse_target(arch))] = toolchain;
  }
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace intrincheck
