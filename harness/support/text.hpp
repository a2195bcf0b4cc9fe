// Small text helpers.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace intrincheck {

std::string_view trim(std::string_view text);
/// The non-empty runs between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
/// Removes the first line from the text and returns it, without its line end.
std::string_view take_line(std::string_view& text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
bool contains(std::string_view text, std::string_view part);
/// Shell-style matching with * ? and [...].
bool glob_matches(const std::string& pattern, const std::string& text);
/// The whole text as a number, or nothing.
template <class T, class... Base>
std::optional<T> parse_number(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

/// 1234567 as "1,234,567".
std::string with_commas(std::uint64_t number);
/// "1 case", "2 cases".
std::string counted(std::uint64_t number, std::string_view noun);
/// A tool's message without what differs from one program to the next: addresses, node numbers and constants.
std::string outline_of_message(std::string_view message);

/// Makes outside text safe for one line of a terminal: escapes what does not print, and cuts what is long.
std::string printable(std::string_view text, std::size_t limit = 200);
/// Makes text safe within XML or HTML, in an attribute too. Lines stay lines.
std::string markup_escaped(std::string_view text);
/// Quotes a word, if it needs it, for a command that a person will paste into a shell.
std::string shell_quoted(std::string_view word);

}  // namespace intrincheck
