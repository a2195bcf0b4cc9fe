#include "harness/support/json.hpp"

#include <fmt/format.h>

#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr int depth_limit = 16;
constexpr std::size_t size_limit = 1024 * mebibyte;

std::string reason(const Json::exception& error) {
  const std::string_view text = error.what();
  return printable(text.substr(text.find("] ") + 2));
}

/// Done apart from the parsing, whose own hook for it takes time quadratic in the length of a list.
bool nests_too_deep(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size() && depth <= depth_limit; ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (in_string && c == '\\') ++i;
    if (!in_string) depth += static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
  }
  return depth > depth_limit;
}

}  // namespace

std::string compact(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string laid_out(const Json& object) {
  std::string text = "{";
  for (const auto& [key, value] : object.items()) {
    text.append(text.size() == 1 ? "\n" : ",\n").append(compact(key)).append(": ");
    if (!value.is_array() || value.empty()) {
      text += compact(value);
      continue;
    }
    std::string_view separator = "[\n";
    for (const Json& entry : value) text.append(std::exchange(separator, ",\n")).append(compact(entry));
    text += "\n]";
  }
  return text + "\n}\n";
}

Json parse_json(std::string_view text, const std::string& origin) {
  if (nests_too_deep(text))
    throw UserError(fmt::format("{} nests deeper than the limit of {}", origin, depth_limit));
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    throw UserError(fmt::format("{} is not JSON in UTF-8: {}", origin, reason(error)));
  }
}

void read_json(const fs::path& file, std::string_view kind, int version,
               const std::function<void(const Json&)>& read) {
  const std::string origin = printable(file.string());
  const Json document = parse_json(read_text(file, size_limit), origin);
  try {
    if (document.at("format_version") != version) {
      throw UserError(fmt::format("{} has format_version {}; this release reads version {}", origin,
                                  printable(compact(document.at("format_version"))), version));
    }
    read(document);
  } catch (const Json::exception& error) {
    throw UserError(fmt::format("{} is not a {}: {}", origin, kind, reason(error)));
  }
}

}  // namespace intrincheck
