#include "harness/toolchain/stamp.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include "harness/support/hash.hpp"
#include "harness/support/scratch.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

/// The time of the last change of status counts too, since no program can set that back.
std::string file_stamp(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return path.string();
  return fmt::format("{} {} {} {}.{} {}.{}", path.string(), status.st_ino, status.st_size,
                     status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

/// Any variable may reach a compiler, so only those that shells, schedulers and this suite set are left out.
std::string environment_stamp() {
  constexpr std::array ignored{"_",
                               "PWD",
                               "OLDPWD",
                               "SHLVL",
                               "TERM*",
                               "TMUX*",
                               "SSH_*",
                               "XDG_*",
                               "SLURM*",
                               "CTEST_*",
                               "INTRINCHECK_*",
                               "TMPDIR",
                               "COLUMNS",
                               "LINES",
                               "DISPLAY",
                               "GITHUB_*",
                               "CI_*",
                               "CUDA_VISIBLE_DEVICES",
                               "CUDA_DEVICE_MAX_CONNECTIONS",
                               "CUDA_CACHE_DISABLE"};
  std::string text;
  for (const auto& variable : process_environment()) {
    if (std::ranges::none_of(ignored, [&](const char* glob) { return glob_matches(glob, variable.first); }))
      text += variable.first + '=' + variable.second + '\0';
  }
  return text;
}

/// The loader says nothing of a script or of a static program, only of what they go on to run.
bool is_dynamic_program(const fs::path& path) {
  std::string head(4096, '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  return head.starts_with("\177ELF") && contains(head, "/ld-linux");
}

}  // namespace

std::string Stamp::key() const {
  static const std::string environment = hash_text(environment_stamp());
  return text + environment;
}

std::string stamp_of(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return file_stamp(path);
  // A sum, since the order of a folder's entries is arbitrary.
  std::uint64_t sum = 0;
  using enum fs::directory_options;
  constexpr int depth_limit = 16;
  for (fs::recursive_directory_iterator entry(path, follow_directory_symlink | skip_permission_denied, error),
       end;
       entry != end; entry.increment(error)) {
    if (entry.depth() >= depth_limit) entry.disable_recursion_pending();
    sum += hash64(file_stamp(entry->path()));
  }
  return fmt::format("{} {:x}", path.string(), sum);
}

Probed probe(const Command& command) {
  const ScratchDirectory scratch;
  Finished finished = run_process(command, std::chrono::seconds(60), {},
                                  {{"LD_DEBUG", "files"}, {"LD_DEBUG_OUTPUT", scratch / "loaded"}});
  std::set<std::string> files{file_stamp(command.front())};
  int programs = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(scratch.path())) {
    const std::string trace = read_file(entry.path(), 256 * mebibyte);
    for (const std::string_view line : split(trace, "\n")) {
      programs += contains(line, "transferring control: ") ? 1 : 0;
      for (const std::string_view lead : {"calling init: ", "transferring control: "}) {
        if (const auto at = line.find(lead); at != std::string_view::npos)
          files.insert(file_stamp(line.substr(at + lead.size())));
      }
    }
  }
  const std::string text = fmt::format("{}\n{}", fmt::join(files, "\n"), finished.output);
  return {std::move(finished), {hash_text(text), programs == 1 && is_dynamic_program(command.front())}};
}

}  // namespace intrincheck
