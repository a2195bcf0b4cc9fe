#include "harness/cli/options.hpp"

#include <algorithm>

#include "harness/report/pages.hpp"
#include "harness/report/text.hpp"
#include "harness/result/conclusion.hpp"
#include "harness/result/json.hpp"
#include "suites/suites.hpp"

namespace intrincheck::cli {

std::vector<Path> Selection::compiled_paths(const ToolOptions& tools) const {
  std::vector<Path> chosen = paths_or_all();
  if (paths.empty() && !tools.names(ToolKind::llc)) std::erase(chosen, Path::ir);
  return chosen;
}

std::optional<Arch> Selection::one_arch(std::string_view command) const {
  if (targets.size() > 1) throw UserError(std::string(command) + " takes one architecture at a time");
  return targets.empty() ? std::nullopt : std::optional(targets.front().arch);
}

std::vector<Target> Selection::targets_on(const DeviceInfo& device) const {
  return targets.empty() ? std::vector{Target{device.arch.value_or(observed_arch)}} : targets;
}

bool Selection::has_chains() const {
  return patterns.empty() || std::ranges::count(patterns, chains_family) > 0;
}

std::vector<Kernel> Selection::kernels_beside_chains(std::span<const Path> on_paths) const {
  std::vector<std::string> others = patterns;
  if (std::erase(others, chains_family) > 0 && others.empty()) return {};
  return suites::select_kernels(others, on_paths);
}

std::vector<Toolchain> toolchains_for(const Session& session, std::span<const Kernel> kernels,
                                      std::span<const Path> chain_paths) {
  std::set<Path> paths(chain_paths.begin(), chain_paths.end());
  for (const Kernel& kernel : kernels) paths.insert(kernel.path());
  return session.toolchains(std::vector(paths.begin(), paths.end()));
}

Exit ReportOptions::publish(const Report& report) const {
  if (!json.empty()) write_file(json, to_json(report));
  if (!junit.empty()) write_file(junit, to_junit(report, strict));
  if (!html.empty()) write_file(html, to_html(report, strict, suites::catalog()));
  print(report_text(report));
  const Conclusion conclusion = conclude(report, strict);
  return conclusion == Conclusion::pass ? Exit::ok
                                        : (conclusion == Conclusion::fail ? Exit::failure : Exit::error);
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw UserError("cannot write to standard output");
}

}  // namespace intrincheck::cli
