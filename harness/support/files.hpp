// Reading and writing whole files. Failures are UserErrors that name the file and the cause.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace intrincheck {

namespace fs = std::filesystem;

inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// Refuses a file of more than `limit` bytes. "-" is standard input.
std::string read_file(const fs::path& path, std::size_t limit);
/// `read_file`, less a leading byte-order mark.
std::string read_text(const fs::path& path, std::size_t limit);
std::optional<std::string> read_if_present(const fs::path& path, std::size_t limit);

/// Others see the old contents or the new, never a part. A device or a pipe is written to directly.
void write_file(const fs::path& path, std::string_view contents);
/// Throws now what `write_file` would throw later, so that a long run does not end by losing its report.
void check_writable(const fs::path& path);
/// Adds to the end with one write, so that concurrent programs do not mix their lines.
void append_to_file(const fs::path& path, std::string_view contents);

void make_directories(const fs::path& path);

/// The folder of the running program.
fs::path program_directory();
std::optional<std::string> environment_variable(const char* name);

/// A new empty folder, removed with its contents at the end.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ~ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;

  const fs::path& path() const { return path_; }
  fs::path operator/(std::string_view name) const { return path_ / name; }

 private:
  fs::path path_;
};

}  // namespace intrincheck
