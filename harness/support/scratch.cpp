#include "harness/support/scratch.hpp"

#include <cerrno>
#include <cstdlib>
#include <random>

#include <fmt/format.h>
#include <reproc++/reproc.hpp>

#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

/// How the paths of this process's folders begin. A helper waits for the process to end, and then removes
/// those that are left.
const std::string& own_prefix() {
  static const std::string prefix = [] {
    std::random_device random;
    std::string start = fs::absolute(environment_variable("TMPDIR").value_or("/tmp")) /
                        fmt::format("intrincheck-{:08x}{:08x}-", random(), random());
    reproc::options options;
    options.redirect.out.type = options.redirect.err.type = reproc::redirect::discard;
    // Never destroyed: the end of this process closes the helper's standard input.
    static auto* const cleaner = new reproc::process;
    const std::string program = program_directory() / "intrincheck-cleaner";
    if (const std::error_code error = cleaner->start(std::vector{program, start}, options))
      throw UserError("cannot run " + printable(program) + ": " + error.message());
    return start;
  }();
  return prefix;
}

}  // namespace

ScratchDirectory::ScratchDirectory() {
  std::string name = own_prefix() + "XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw UserError("cannot create " + printable(name) + ": " + std::generic_category().message(errno));
  path_ = name;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace intrincheck
