#include <fmt/format.h>

#include "harness/report/pages.hpp"
#include "harness/report/text.hpp"
#include "harness/result/conclusion.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

struct Suite {
  std::size_t tests = 0;
  std::size_t failures = 0;
  std::size_t skipped = 0;
  std::string body;
};

void add(Suite& suite, const Result& result, const Environment& environment, bool strict) {
  const bool fails = is_failure(result.verdict) ||
                     (strict && (result.verdict == Verdict::known || result.verdict == Verdict::not_run));
  const bool skips = result.verdict == Verdict::unsupported || result.verdict == Verdict::not_run;
  std::string inner;
  if (fails) {
    inner = fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", name_of(result.verdict),
                        markup_escaped(label_of(result)), markup_escaped(result_text(result, environment)));
  } else if (skips) {
    inner =
        fmt::format(R"(<skipped message="{}: {}"/>)", name_of(result.verdict), markup_escaped(result.note));
  } else if (result.verdict == Verdict::known || result.accuracy) {
    inner = fmt::format("<system-out>{}</system-out>", markup_escaped(result_text(result, environment)));
  }
  ++suite.tests;
  suite.failures += fails ? 1 : 0;
  suite.skipped += skips ? 1 : 0;
  suite.body += fmt::format("    <testcase classname=\"{}.{}\" name=\"{}\">{}</testcase>\n",
                            markup_escaped(result.family), name_of(result.path),
                            markup_escaped(trim(fmt::format("{} {} {} {}", result.program, result.arch,
                                                            result.toolchain, result.device))),
                            inner);
}

}  // namespace

std::string to_junit(const Report& report, bool strict) {
  std::map<std::string, Suite> suites;
  for (const Result& result : report.results) add(suites[result.family], result, report.environment, strict);
  const std::string problem =
      report.complete ? why_no_verdict(report, summarize(report.results)) : "the run was cut short";
  if (!problem.empty()) {
    Result missing{{.op = "complete", .program = "complete", .family = "run"}};
    missing.verdict = Verdict::fail;
    missing.note = problem;
    add(suites["run"], missing, report.environment, strict);
  }
  Suite all;
  for (const auto& [family, suite] : suites) {
    all = {all.tests + suite.tests, all.failures + suite.failures, all.skipped + suite.skipped,
           std::move(all.body)};
    all.body += fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n{}  "
        "</testsuite>\n",
        markup_escaped(family), suite.tests, suite.failures, suite.skipped, suite.body);
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"{}\" tests=\"{}\" failures=\"{}\" "
      "errors=\"0\" time=\"{:.1f}\">\n{}</testsuites>\n",
      markup_escaped(trim(heading_text(report.environment))), all.tests, all.failures, report.seconds,
      all.body);
}

}  // namespace intrincheck
