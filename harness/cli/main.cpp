#include <cstdio>
#include <cstdlib>
#include <map>

#include "harness/cli/commands.hpp"
#include "harness/support/error.hpp"

namespace intrincheck::cli {
namespace {

Exit dispatch(std::span<char* const> words) {
  const std::map<std::string_view, Exit (*)(const Arguments&)> commands{
      {"run", run_command},       {"devices", devices_command}, {"compile", compile_command},
      {"record", record_command}, {"mutate", mutate_command},   {"ledger", ledger_command},
      {"list", list_command},     {"eval", eval_command},       {"verify", verify_command},
      {"hunt", hunt_command},     {"diff", diff_command},       {"merge", merge_command},
      {"repro", repro_command},   {"gate", gate_command}};
  const std::optional<Arguments> arguments = parse_arguments(words);
  return arguments ? commands.at(arguments->command)(*arguments) : Exit::ok;
}

void complain(const char* lead, const char* message) {
  static_cast<void>(std::fprintf(stderr, "intrincheck: %s%s\n", lead, message));
}

}  // namespace
}  // namespace intrincheck::cli

int main(int argc, char** argv) {
  using namespace intrincheck;
  cli::Exit status = cli::Exit::error;
  try {
    status = cli::dispatch({argv, static_cast<std::size_t>(argc)});
  } catch (const UserError& error) {
    cli::complain("", error.what());
  } catch (const std::bad_alloc&) {
    cli::complain("", "out of memory");
  } catch (const std::exception& error) {
    cli::complain("internal error: ", error.what());
  }
  static_cast<void>(std::fflush(nullptr));
  // The driver's orderly shutdown would take longer than a sweep, and would wait for a kernel that hangs.
  std::_Exit(static_cast<int>(status));
}
