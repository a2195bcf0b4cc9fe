// What the readers and writers of JSON files share.
#pragma once

#include <nlohmann/json.hpp>

#include "harness/support/error.hpp"
#include "harness/support/files.hpp"

namespace intrincheck {

using Json = nlohmann::ordered_json;

/// On one line. Bytes that are not UTF-8 become U+FFFD.
std::string compact(const Json& value);
/// With a line for each member, and for each entry of a member that is a list.
std::string laid_out(const Json& object);

/// Parses text that nests at most 16 deep. Throws UserError that begins with `origin`.
Json parse_json(std::string_view text, const std::string& origin);

/// Reads a file whose format_version must be `version`, and hands it to `read`. Turns whatever is missing or
/// of the wrong type into a UserError that names the file.
void read_json(const fs::path& file, std::string_view kind, int version,
               const std::function<void(const Json&)>& read);

}  // namespace intrincheck
