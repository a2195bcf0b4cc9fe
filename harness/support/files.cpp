#include "harness/support/files.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include <fmt/format.h>
#include <unistd.h>

#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

using File =
    std::unique_ptr<std::FILE, decltype([](std::FILE* file) { static_cast<void>(std::fclose(file)); })>;

[[noreturn]] void fail(std::string_view action, const fs::path& path, int error = errno) {
  throw UserError(fmt::format("cannot {} {}: {}", action, printable(path.string()),
                              std::generic_category().message(error)));
}

/// `shown` is the name that a failure gives.
void put(const fs::path& path, const char* mode, std::string_view contents, const fs::path& shown) {
  const File file(std::fopen(path.c_str(), mode));
  if (!file || std::setvbuf(file.get(), nullptr, _IONBF, 0) != 0) fail("write", shown);
  if (std::fwrite(contents.data(), 1, contents.size(), file.get()) != contents.size()) fail("write", shown);
}

bool is_special(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) && !fs::is_regular_file(path, ignored);
}

fs::path temporary_beside(const fs::path& path) {
  static std::atomic<unsigned> count;
  return fmt::format("{}.{}-{}.tmp", path.string(), getpid(), count++);
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t limit) {
  const File opened(path == "-" ? nullptr : std::fopen(path.c_str(), "rbe"));
  std::FILE* const file = path == "-" ? stdin : opened.get();
  if (file == nullptr) fail("read", path);
  const auto refuse = [&] {
    throw UserError(
        fmt::format("{} is larger than the limit of {} MiB", printable(path.string()), limit / mebibyte));
  };

  std::string contents;
  std::error_code unknown;
  if (const auto size = fs::file_size(path, unknown); !unknown) {
    if (size > limit) refuse();
    contents.reserve(size);
  }
  std::array<char, 1U << 16U> buffer{};
  while (std::feof(file) == 0) {
    contents.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file));
    if (std::ferror(file) != 0) fail("read", path);
    if (contents.size() > limit) refuse();
  }
  return contents;
}

std::string read_text(const fs::path& path, std::size_t limit) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::string text = read_file(path, limit);
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text;
}

std::optional<std::string> read_if_present(const fs::path& path, std::size_t limit) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  return read_file(path, limit);
}

void write_file(const fs::path& path, std::string_view contents) {
  std::error_code error;
  if (is_special(path) || fs::is_symlink(path, error)) {
    put(path, "wbe", contents, path);
    return;
  }
  const fs::path temporary = temporary_beside(path);
  try {
    put(temporary, "wbe", contents, path);
    fs::rename(temporary, path, error);
    if (error) fail("write", path, error.value());
  } catch (const UserError&) {
    fs::remove(temporary, error);
    throw;
  }
}

void check_writable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) fail("write", path, EISDIR);
  if (is_special(path) || fs::is_symlink(path, ignored)) return;
  const fs::path temporary = temporary_beside(path);
  put(temporary, "wbe", "", path);
  fs::remove(temporary, ignored);
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  const auto resolved = [](fs::path path) {
    std::error_code ignored;
    // A link to a file that is yet to be made leads to that file too.
    constexpr int link_limit = 40;
    for (int links = 0; links < link_limit && fs::is_symlink(path, ignored); ++links)
      path = path.parent_path() / fs::read_symlink(path, ignored);
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  };
  std::error_code ignored;
  return !is_special(a) && (fs::equivalent(a, b, ignored) || resolved(a) == resolved(b));
}

void append_to_file(const fs::path& path, std::string_view contents) { put(path, "abe", contents, path); }

void make_directories(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw UserError("cannot create " + printable(path.string()) + ": " + error.message());
}

fs::path program_directory() { return fs::read_symlink("/proc/self/exe").parent_path(); }

std::optional<std::string> environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace intrincheck
