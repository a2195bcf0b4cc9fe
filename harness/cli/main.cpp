#include <cstdio>
#include <cstdlib>
#include <map>

#include "harness/cli/commands.hpp"
#include "harness/support/error.hpp"

namespace intrincheck::cli {
namespace {

Exit dispatch(std::span<char* const> words) {
  CommandLine line;
  for (const auto add :
       {add_run, add_compile, add_hunt, add_repro, add_diff, add_merge, add_defects, add_list, add_eval,
        add_verify, add_devices, add_record, add_gate, add_mutate, add_ledger})
    add(line);
  return line.run(words);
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
  // Freeing every op and joining the threads would take a good part of a short command's time.
  std::_Exit(static_cast<int>(status));
}
