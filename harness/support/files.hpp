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
/// Whether writing to one would change the other. Devices and pipes never are.
bool is_same_file(const fs::path& a, const fs::path& b);

/// Adds to the end with one write, so that concurrent programs do not mix their lines.
void append_to_file(const fs::path& path, std::string_view contents);

void make_directories(const fs::path& path);

/// The folder of the running program.
fs::path program_directory();
std::optional<std::string> environment_variable(const char* name);

}  // namespace intrincheck
