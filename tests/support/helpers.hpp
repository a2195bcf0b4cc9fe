// What several tests need. Tests are named "self.<subject>.<what>", or "gpu.self.<what>" if they need a GPU.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include "harness/kernel/text.hpp"
#include "harness/support/process.hpp"
#include "harness/support/scratch.hpp"
#include "harness/support/text.hpp"
#include "harness/tier/run.hpp"
#include "suites/suites.hpp"

namespace intrincheck::test {

inline const fs::path source_directory = INTRINCHECK_SOURCE_DIR;

const Op& op_named(std::string_view name);
/// An op or an expression.
Kernel kernel_of(std::string_view text);

/// Runs programs for sm_90 through NVRTC.
std::vector<Result> run_kernels(std::vector<Kernel> kernels, Device& device, Context& context);

/// With the shipped known issues, and no cache.
std::unique_ptr<Context> shipped_context();

/// Makes a defect known. `keys` are the lines of the entry that follow its id, summary and evidence.
void add_issue(Context& context, std::string_view id, std::string_view keys);

/// The sass device.
std::unique_ptr<Device> evaluator_or_skip();

/// A report of one result, from an NVRTC of this release.
Report report_with(const std::string& release, Verdict verdict);

/// The message of the UserError that an action throws, or "no error".
std::string error_of(const std::function<void()>& action);

/// Runs the built intrincheck. Leading words of the form NAME=value go into its environment.
Finished cli(Command words);
/// Checks that it gives status 2, and one line on standard error that has the cause.
void check_refusal(const Command& words, std::string_view cause);

struct Reported {
  int status = 0;
  std::string output;
  Report report;
};

/// Runs a command with --json, which must write a report.
Reported reported(Command words);

/// The word for `cli` that puts the mock driver in place of the real one.
std::string with_mock_driver();

/// Skips the test, or with INTRINCHECK_REQUIRE_TOOLS fails it.
void lacks(const std::string& what);
/// The path of a program that a test needs.
std::string tool_or_skip(const std::string& name);

/// The folder of a release that scripts/toolkit has installed.
std::string toolkit_or_skip(const std::string& release);

/// A ptxas that first edits its input with a sed script.
fs::path editing_ptxas(const fs::path& path, const std::string& edit);

/// Writes a shell script that stands in for a tool.
fs::path write_script(const fs::path& path, const std::string& body);

}  // namespace intrincheck::test
