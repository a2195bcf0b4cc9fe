#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/support/text.hpp"
#include "harness/tier/ledger_contents.hpp"
#include "suites/suites.hpp"

namespace intrincheck::cli {
namespace {

struct LedgerOptions {
  Selection selection;
  Settings settings;
  fs::path output;
  fs::path start;
  std::optional<std::size_t> check;
};

Exit ledger_command(const LedgerOptions& options) {
  if (options.check && !options.output.empty())
    throw UserError("--check writes nothing, so it does not go with --output");
  Session session(options.settings);
  Context& context = session.context();
  session.load_ledger(options.start, !options.check);
  const std::vector<Kernel> kernels =
      suites::select_kernels(options.selection.patterns, options.selection.compiled_paths({}));
  const LedgerContents contents(kernels, context.known);
  const std::size_t missing = contents.missing_from(context.ledger);
  print(fmt::format("{} entries, of which {} missing or stale\n", with_commas(contents.keys().size()),
                    with_commas(missing)));
  if (options.check) {
    const std::vector<std::string> differing = contents.recheck(context.ledger, *options.check, context.seed);
    for (const std::string& name : differing) print("differs  " + name + "\n");
    print(fmt::format("{} worked out again, of which {} differ\n", *options.check, differing.size()));
    return missing == 0 && differing.empty() ? Exit::ok : Exit::failure;
  }
  contents.add_missing_to(context.ledger, context.progress);
  if (!options.output.empty()) write_file(options.output, context.ledger.text_for(contents.keys()));
  return Exit::ok;
}

}  // namespace

void add_ledger(CommandLine& line) {
  const auto [command, to] = line.add(
      "ledger", "Make the digests that sweeps are compared with; needs no GPU, and resumes if interrupted",
      ledger_command);
  command.patterns(to.selection)
      .output("-o,--output", to.output, "Write the ledger")
      // It may be brought up to date where it lies.
      .value("--ledger", "FILE", "Start from this ledger in place of the shipped one",
             [&start = to.start](const std::string& file) { start = file; })
      .number("--check", "Make nothing: check that no entry is missing, and work out this many again",
              [&check = to.check](std::uint64_t count) { check = count; })
      .seed(to.settings)
      .known_issues(to.settings)
      .jobs();
}

}  // namespace intrincheck::cli
