#include "harness/support/process.hpp"

#include <cstdlib>
#include <map>

#include <reproc++/drain.hpp>
#include <reproc++/reproc.hpp>
#include <unistd.h>

#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {

Variables process_environment() {
  Variables variables;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const auto equals = text.find('='); equals != std::string_view::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

Finished run_process(const Command& command, std::chrono::milliseconds limit, const fs::path& directory,
                     const Variables& changes) {
  constexpr std::size_t output_limit = 256 * mebibyte;
  Variables environment = process_environment();
  // LLVM would spend seconds on naming the frames of each crash.
  environment["LLVM_DISABLE_SYMBOLIZATION"] = "1";
  environment["LC_ALL"] = "C";
  for (const auto& [name, value] : changes) {
    environment[name] = value;
    if (value.empty()) environment.erase(name);
  }
  reproc::options options;
  options.redirect.in.type = reproc::redirect::discard;
  options.redirect.err.type = reproc::redirect::stdout_;
  options.env.behavior = reproc::env::empty;
  options.env.extra = environment;
  options.deadline = std::chrono::duration_cast<reproc::milliseconds>(limit);
  if (!directory.empty()) options.working_directory = directory.c_str();

  reproc::process process;
  if (const std::error_code error = process.start(command, options)) {
    throw UserError("cannot run " + printable(command.front()) + ": " + error.message());
  }
  Finished finished;
  const auto keep = [&](reproc::stream, const std::uint8_t* bytes, std::size_t size) {
    if (finished.output.size() < output_limit) finished.output.append(bytes, bytes + size);
    return std::error_code{};
  };
  std::error_code error = reproc::drain(process, keep, reproc::sink::null);
  if (!error) std::tie(finished.status, error) = process.wait(reproc::deadline);
  if (error) {
    finished.timed_out = true;
    finished.status = process.stop({{reproc::stop::kill, reproc::infinite}, {}, {}}).first;
  }
  return finished;
}

std::optional<fs::path> find_program(const std::string& name, const std::vector<fs::path>& also) {
  std::vector<fs::path> folders{"."};
  if (!contains(name, "/")) {
    const std::string search_path = environment_variable("PATH").value_or("");
    const auto listed = split(search_path, ":");
    folders.assign(listed.begin(), listed.end());
    folders.insert(folders.end(), also.begin(), also.end());
  }
  for (const fs::path& folder : folders) {
    const fs::path candidate = folder / name;
    std::error_code ignored;
    if (fs::is_regular_file(candidate, ignored) && access(candidate.c_str(), X_OK) == 0)
      return fs::absolute(candidate).lexically_normal();
  }
  return std::nullopt;
}

}  // namespace intrincheck
