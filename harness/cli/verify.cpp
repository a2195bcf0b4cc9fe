#include "harness/vectors/verify.hpp"

#include "harness/cli/commands.hpp"

namespace intrincheck::cli {
namespace {

struct VerifyOptions {
  /// Its one pattern is the file.
  Selection selection;
  Settings settings;
  ReportOptions reports;
};

Exit verify_command(const VerifyOptions& options) {
  Session session(options.settings, false);
  const Selection& selection = options.selection;
  const std::string& file = selection.patterns.front();
  const std::optional<Arch> arch = selection.one_arch("verify");
  Report report = session.begin_report("verify");
  report.environment.patterns = selection.patterns;
  report.results = verify(read_text(file, vector_file_limit), file == "-" ? "standard input" : file,
                          session.context(), selection.paths_or_all(), arch);
  session.complete(report);
  return options.reports.publish(report);
}

}  // namespace

void add_verify(CommandLine& line) {
  const auto [command, to] = line.add("verify", "Judge results that were made elsewhere", verify_command);
  command
      .words(to.selection.patterns, "FILE", "Lines of 'op operand... -> result'; - is standard input", 1, 1)
      .scope(to.selection)
      .known_issues(to.settings)
      .reports(to.reports)
      .jobs()
      .touches(std::bind_front(inputs_named, std::cref(to.selection.patterns)));
}

}  // namespace intrincheck::cli
