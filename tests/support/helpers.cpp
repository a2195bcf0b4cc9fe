#include "tests/support/helpers.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "harness/device/sass/evaluator.hpp"
#include "harness/result/json.hpp"
#include "harness/support/error.hpp"
#include "harness/toolchain/options.hpp"
#include "suites/data.hpp"

namespace intrincheck::test {

const Op& op_named(std::string_view name) {
  return suites::catalog().resolve(name, all_paths(), std::nullopt);
}

Kernel kernel_of(std::string_view text) {
  return kernel_named(text, suites::catalog(), all_paths(), std::nullopt);
}

std::vector<Result> run_kernels(std::vector<Kernel> kernels, Device& device, Context& context) {
  const std::vector<Target> archs{{device.info().arch.value_or(observed_arch)}};
  Plan plan = make_plan(std::move(kernels), archs,
                        make_toolchains({}, std::array{Path::inline_asm}, context.build.cache));
  // With this hook, the model also runs kernels that are only one instruction.
  run_plan(plan, device, context, {.observed = [](const Job&, const Rows&, const Columns&) {}});
  return plan.results();
}

std::unique_ptr<Context> shipped_context() {
  auto context = std::make_unique<Context>(suites::catalog());
  for (const std::string_view file : suites::known_issues())
    context->known.add(file, "shipped", context->catalog);
  return context;
}

void add_issue(Context& context, std::string_view id, std::string_view keys) {
  context.known.add(
      fmt::format("format_version = 1\n[[issue]]\nid = '{}'\nsummary = 's'\nevidence = 'e'\n{}", id, keys),
      "the test", context.catalog);
}

std::unique_ptr<Device> evaluator_or_skip() {
  return open_evaluator(find_tool(ToolKind::nvdisasm, tool_or_skip("nvdisasm"), {}));
}

Report report_with(const std::string& release, Verdict verdict) {
  Result result{{.op = "brev.b32",
                 .program = "brev.b32",
                 .family = "bit",
                 .arch = "sm_90",
                 .toolchain = "nvrtc " + release}};
  result.execution = verdict == Verdict::compile_error ? Execution::none : Execution::native;
  result.verdict = verdict;
  result.counts.checked = 1000;
  result.code.instructions = {"brev.b32"};
  result.fingerprint = "aa";
  if (verdict == Verdict::fail) result.counts.mismatched = 5;
  if (verdict == Verdict::known) result.counts.known = 5;
  if (is_failure(verdict) || verdict == Verdict::known) {
    Finding& finding = result.findings.emplace_back();
    finding.program = "brev.b32(a)";
    if (verdict == Verdict::compile_error)
      finding.symptom = Symptom::rejected;
    else
      finding.actual = {"0x1"};
    if (verdict == Verdict::known) finding.known = "some-issue";
  }
  Report report{{.command = "run", .tools = {result.toolchain}}, {result}};
  report.toolchains[result.toolchain] = {{{ToolKind::nvrtc, {}, Version::parse(release).value()}}};
  return report;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const UserError& error) {
    return error.what();
  }
  return "no error";
}

Finished cli(Command words) {
  const auto first_argument =
      std::ranges::find_if(words, [](const std::string& word) { return !glob_matches("[A-Z]*=*", word); });
  words.insert(first_argument, program_directory() / "intrincheck");
  words.insert(words.begin(), "env");
  return run_process(words, std::chrono::minutes(5));
}

void check_refusal(const Command& words, std::string_view cause) {
  const Finished finished = cli(words);
  CAPTURE(words, finished.output);
  CHECK(finished.status == 2);
  std::vector<std::string_view> lines = split(finished.output, "\n");
  // The heading of a report that has begun.
  std::erase_if(lines, [](std::string_view line) { return line.starts_with("intrincheck 0."); });
  REQUIRE(lines.size() == 1);
  CHECK(contains(lines.front(), cause));
}

Reported reported(Command words) {
  const ScratchDirectory scratch;
  words.insert(words.end(), {"--json", scratch / "report.json"});
  const Finished finished = cli(words);
  CAPTURE(words, finished.output);
  REQUIRE(fs::exists(scratch / "report.json"));
  return {finished.status, finished.output, read_report(scratch / "report.json")};
}

std::string with_mock_driver() {
  return "LD_LIBRARY_PATH=" + (program_directory() / "mock-driver").string() + ":" +
         environment_variable("LD_LIBRARY_PATH").value_or("");
}

void lacks(const std::string& what) {
  if (environment_variable("INTRINCHECK_REQUIRE_TOOLS")) FAIL(what << " is not installed");
  SKIP(what << " is not installed");
}

std::string tool_or_skip(const std::string& name) {
  const std::optional<Toolkit> toolkit = Toolkit::standard();
  auto path = toolkit ? toolkit->program(name) : std::nullopt;
  if (!path) path = find_program(name, {program_directory()});
  if (!path) lacks(name);
  return path.value();
}

std::string toolkit_or_skip(const std::string& release) {
  const fs::path folder = source_directory / ".toolkits" / release;
  if (!fs::exists(folder)) lacks("CUDA " + release + " (scripts/toolkit " + release + ")");
  return folder;
}

fs::path editing_ptxas(const fs::path& path, const std::string& edit) {
  return write_script(path, "[ -f module.ptx ] && sed -i -E " + shell_quoted(edit) + " module.ptx\nexec " +
                                shell_quoted(tool_or_skip("ptxas")) + " \"$@\"");
}

fs::path write_script(const fs::path& path, const std::string& body) {
  write_file(path, "#!/bin/sh\n" + body + "\n");
  fs::permissions(path, fs::perms::owner_all);
  return path;
}

}  // namespace intrincheck::test
