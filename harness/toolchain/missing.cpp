#include "harness/toolchain/missing.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t header_limit = 64 * mebibyte;

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// The name before the parenthesis at this position.
std::string_view name_before(std::string_view text, std::size_t parenthesis) {
  const std::string_view before = trim(text.substr(0, parenthesis));
  std::size_t start = before.size();
  while (start > 0 && is_name_character(before[start - 1])) --start;
  return before.substr(start);
}

/// The function that a piece of a header begins by declaring, if it does.
std::string_view declared_name(std::string_view text) {
  while (trim(text).starts_with('#') || trim(text).starts_with("//")) {
    text = trim(text);
    take_line(text);
  }
  text = text.substr(0, std::min({text.find(';'), text.find('{'), text.find("/*")}));
  if (contains(text, "operator") || contains(text, "struct ") || contains(text, "typedef ")) return {};
  for (auto at = text.find('('); at != std::string_view::npos; at = text.find('(', at + 1)) {
    const std::string_view name = name_before(text, at);
    // Macros and attributes end in underscores or have no small letter.
    if (!name.ends_with("__") && name != "defined" &&
        std::ranges::any_of(name, [](char c) { return c >= 'a' && c <= 'z'; }))
      return name;
  }
  return {};
}

/// The Math API also documents constructors, loads, stores and shuffles, which do no arithmetic of their own.
bool is_arithmetic(const std::string& name) {
  return !name.empty() &&
         std::ranges::none_of(std::array{"__shfl*", "__ld??", "__st??", "__ldg", "__half", "__half2",
                                         "__nv_bfloat16", "__nv_bfloat162", "__nv_fp[468]*_e?m?"},
                              [&](const char* glob) { return glob_matches(glob, name); });
}

void scan(std::string_view text, const std::string& header, std::map<std::string, std::string>& found) {
  constexpr std::string_view documented = "\\ingroup CUDA_MATH";
  for (auto at = text.find(documented); at != std::string_view::npos; at = text.find(documented, at + 1)) {
    const auto end = text.find("*/", at);
    if (end == std::string_view::npos) break;
    if (const std::string name(declared_name(text.substr(end + 2))); is_arithmetic(name))
      found.try_emplace(name, header);
  }
  if (!contains(header, "atomic_functions") && !contains(header, "_rt.h")) return;
  for (auto at = text.find('('); at != std::string_view::npos; at = text.find('(', at + 1)) {
    const std::string name(name_before(text, at));
    const bool only_moves = name.starts_with("atomicExch") || name.starts_with("atomicCAS");
    if ((glob_matches("atomic[A-Z]*", name) && !only_moves) || glob_matches("__reduce_*_sync", name))
      found.try_emplace(name, header);
  }
}

}  // namespace

std::vector<Intrinsic> untested_intrinsics(std::span<const fs::path> include_directories,
                                           const Catalog& catalog) {
  std::map<fs::path, fs::path> headers;
  for (const fs::path& directory : include_directories) {
    for (const fs::path& folder : {directory, directory / "crt"}) {
      std::error_code ignored;
      for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        if (entry.path().extension() == ".h")
          headers.emplace(entry.path().lexically_relative(directory), entry.path());
      }
    }
  }
  std::map<std::string, std::string> found;
  for (const auto& [name, header] : headers)
    scan(read_if_present(header, header_limit).value_or(""), name, found);
  if (found.empty())
    throw UserError("the headers in " + printable(include_directories.front().string()) +
                    " document no numeric intrinsics");

  for (const Op& op : catalog.ops()) {
    if (op.path == Path::builtin) found.erase(std::string(op.cuda_name()));
  }
  std::vector<Intrinsic> untested;
  untested.reserve(found.size());
  for (const auto& [name, header] : found) untested.push_back({name, header});
  return untested;
}

}  // namespace intrincheck
