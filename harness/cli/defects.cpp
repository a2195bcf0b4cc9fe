#include <algorithm>

#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/report/defect_page.hpp"
#include "harness/support/text.hpp"
#include "harness/tier/examples.hpp"
#include "harness/tier/run.hpp"

namespace intrincheck::cli {
namespace {

struct DefectsOptions {
  Selection selection;
  Settings settings;
  fs::path page;
};

std::vector<const Defect*> defects_named(const std::vector<std::string>& globs, const KnownIssues& known) {
  std::vector<const Defect*> defects;
  for (const KnownIssue& issue : known.all()) {
    const auto names_it = [&](const std::string& glob) { return glob_matches(glob, issue.id); };
    if (!issue.examples.empty() && (globs.empty() || std::ranges::any_of(globs, names_it)) &&
        !std::ranges::contains(defects, issue.id, &Defect::id))
      defects.push_back(&issue);
  }
  for (const std::string& glob : globs) {
    if (std::ranges::none_of(defects, [&](const Defect* each) { return glob_matches(glob, each->id); }))
      throw UserError(fmt::format("no known issue with an example matches '{}'", printable(glob)));
  }
  return defects;
}

Exit defects_command(const DefectsOptions& options) {
  Session session(options.settings);
  Context& context = session.context();
  const std::vector<const Defect*> defects = defects_named(options.selection.patterns, context.known);
  const std::unique_ptr<Device> device = session.open_device();
  const std::vector<Toolchain> toolchains =
      session.toolchains(options.selection.compiled_paths(options.settings.tools));
  const DefectTable table =
      measure_defects(defects, options.selection.targets_on(device->info()), toolchains, *device, context);
  if (std::ranges::all_of(table.rows, [](const DefectRow& row) { return row.releases.empty(); }))
    throw UserError("these tools and this device can run none of the examples");
  print(defect_lines(table));
  for (const Result& result : table.unexplained)
    print(fmt::format("FAIL  {}  {}  {}: no known issue accounts for it\n", result.program, result.arch,
                      result.toolchain));
  Environment environment;
  describe_device(environment, device->info());
  if (!options.page.empty()) write_file(options.page, defect_page(table, environment));
  return table.unexplained.empty() && !device->is_lost() ? Exit::ok : Exit::failure;
}

}  // namespace

void add_defects(CommandLine& line) {
  const auto [command, to] = line.add(
      "defects", "Run the examples of the known defects, and list the releases and targets that show each",
      defects_command);
  command.words(to.selection.patterns, "ID", "Globs over the known issues; all if none is given", 0)
      .scope(to.selection)
      .device(to.settings)
      .output("-o,--output", to.page, "Write the table as Markdown")
      .known_issues(to.settings)
      .tools(to.settings);
}

}  // namespace intrincheck::cli
