#include <algorithm>

#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/repro/reproducer.hpp"
#include "harness/result/json.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/text.hpp"
#include "harness/toolchain/machine_code.hpp"

namespace intrincheck::cli {
namespace {

struct ReproOptions {
  /// The report, and then globs.
  std::vector<std::string> words;
  Settings settings;
  fs::path folder = "repro";
};

struct Case {
  const Result* result;
  const Finding* finding;
  Reproducer reproducer;
};

/// The first new finding of each result, and one finding for each known issue and toolchain.
std::vector<Case> cases_in(const Report& report, std::span<const std::string> globs, const Catalog& catalog) {
  std::vector<Case> cases;
  std::set<std::tuple<std::string, Path, std::string, std::string>> taken;
  for (const Result& result : report.results) {
    for (const Finding& finding : result.findings) {
      const auto names = [&](const std::string& glob) {
        return glob == result.program || glob_matches(glob, result.program) ||
               (!finding.known.empty() && glob_matches(glob, finding.known));
      };
      const std::tuple key(finding.known.empty() ? result.program : finding.known, result.path, result.arch,
                           result.toolchain);
      if (taken.contains(key) || !(globs.empty() || std::ranges::any_of(globs, names))) continue;
      if (auto reproducer = reproducer_for(report, result, finding, catalog)) {
        cases.push_back({&result, &finding, std::move(*reproducer)});
        taken.insert(key);
      }
    }
  }
  return cases;
}

std::string folder_name(std::size_t number, const Case& each) {
  std::string name = each.finding->known;
  for (const Op* op :
       each.finding->known.empty() ? each.reproducer.kernel.part(0).ops() : std::vector<const Op*>{})
    name += (name.empty() ? "" : "-") + op->id;
  std::ranges::replace_if(
      name, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '.' && c != '-'; },
      '_');
  return fmt::format("{:02}-{}", number, name.substr(0, 60));
}

void write_folder(const fs::path& folder, const Case& each, const Report& report, const Toolchain& toolchain,
                  const Context& context) {
  make_directories(folder);
  for (const auto& [name, text] : each.reproducer.files) write_file(folder / name, text);
  write_file(folder / "run.sh",
             "#!/bin/sh\ncd \"$(dirname \"$0\")\" || exit 2\n" + each.reproducer.command + "\n");
  const auto issue = std::ranges::find(context.known.all(), each.finding->known, &KnownIssue::id);
  write_file(folder / "README.md",
             bug_report(report, *each.result, *each.finding, each.reproducer,
                        issue == context.known.all().end() ? "" : issue->summary + ". " + issue->evidence));
  if (each.reproducer.source.empty()) return;
  const Build built = build(toolchain, each.reproducer.source, each.reproducer.target, context.build);
  if (!built.ptx.empty()) write_file(folder / "kernel.ptx", built.ptx);
  const auto list = [&](const char* name, const Build& from) {
    const std::string listing =
        from.cubin.empty() ? "" : listing_of(*context.disassembler, from.cubin, context.build);
    if (!listing.empty()) write_file(folder / name, listing);
  };
  if (!context.disassembler || built.cubin.empty()) return;
  list("kernel.sass", built);
  if (const auto ptxas = ptxas_for(toolchain, context.build.cache))
    list("kernel-O0.sass", build({{unoptimising(*ptxas)}}, built.ptx, each.reproducer.target, context.build));
}

Exit repro_command(const ReproOptions& options) {
  Session session(options.settings);
  session.use_disassembler();
  const Context& context = session.context();
  const Report report = read_report(options.words.front());
  const std::vector<Case> cases = cases_in(report, std::span(options.words).subspan(1), context.catalog);
  if (cases.empty()) {
    throw UserError(fmt::format("{} has no {}finding with a wrong case, a fault or a compiler's refusal",
                                printable(options.words.front()), options.words.size() > 1 ? "such " : ""));
  }
  std::set<Path> paths;
  for (const Case& each : cases) paths.insert(each.result->path);
  const std::vector<Toolchain> toolchains = session.toolchains(std::vector(paths.begin(), paths.end()));
  const auto toolchain_of = [&](const Case& each) -> const Toolchain& {
    for (const Toolchain& toolchain : toolchains) {
      if (toolchain.label(parse_target(each.result->arch)) == each.result->toolchain) return toolchain;
    }
    throw UserError(fmt::format("{} was found with {}; give repro the tool options of that run",
                                printable(each.result->program), printable(each.result->toolchain)));
  };
  std::ranges::for_each(cases, toolchain_of);

  const fs::path& directory = options.folder;
  if (std::error_code ignored; fs::exists(directory, ignored) && !fs::is_empty(directory, ignored))
    throw UserError(printable(directory.string()) + " is not empty; give another folder with -o");
  make_directories(directory);
  const auto folder_of = [&](std::size_t i) { return directory / folder_name(i + 1, cases[i]); };
  parallel_for(cases.size(), [&](std::size_t i) {
    write_folder(folder_of(i), cases[i], report, toolchain_of(cases[i]), context);
  });
  for (std::size_t i = 0; i < cases.size(); ++i) print(folder_of(i).string() + "\n");
  return Exit::ok;
}

}  // namespace

void add_repro(CommandLine& line) {
  const auto [command, to] =
      line.add("repro", "Write a folder for each finding that shows it without this suite", repro_command);
  command
      .words(to.words, "REPORT",
             "A JSON report, then perhaps globs over the programs or known issues to write", 1)
      .folder("-o,--output", to.folder, "Where the folders go; repro by default")
      .known_issues(to.settings)
      .tools(to.settings);
}

}  // namespace intrincheck::cli
