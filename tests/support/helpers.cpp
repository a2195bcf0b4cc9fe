#include "tests/support/helpers.hpp"

#include <algorithm>

#include "harness/support/error.hpp"
#include "harness/toolchain/options.hpp"

namespace intrincheck::test {

const Op& op_named(std::string_view name) {
  return suites::catalog().resolve(name, all_paths(), std::nullopt);
}

Program program_of(std::string_view text) {
  return program_named(text, suites::catalog(), all_paths(), std::nullopt);
}

std::vector<Result> run_programs(std::vector<Program> programs, Device& device, Context& context) {
  const std::vector<Arch> archs{device.info().arch.value_or(observed_arch)};
  Plan plan = make_plan(std::move(programs), archs,
                        make_toolchains({}, std::array{Path::inline_asm}, context.build.cache));
  // With this hook, the model also runs kernels that are only one instruction.
  run_plan(plan, device, context, {.observed = [](const Job&, const Rows&, const Columns&) {}});
  return plan.results();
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

std::string with_mock_driver() {
  return "LD_LIBRARY_PATH=" + (program_directory() / "mock-driver").string() + ":" +
         environment_variable("LD_LIBRARY_PATH").value_or("");
}

void lacks(const std::string& what) {
  if (environment_variable("INTRINCHECK_REQUIRE_TOOLS")) FAIL(what << " is not installed");
  SKIP(what << " is not installed");
}

std::string tool_or_skip(const std::string& name) {
  const auto path = find_cuda_program(name);
  if (!path) lacks(name);
  return path.value();
}

fs::path write_script(const fs::path& path, const std::string& body) {
  write_file(path, "#!/bin/sh\n" + body + "\n");
  fs::permissions(path, fs::perms::owner_all);
  return path;
}

}  // namespace intrincheck::test
