// Reading a file of known issues.
#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include "harness/judge/known_issues.hpp"
#include "harness/kernel/text.hpp"
#include "harness/support/error.hpp"
#include "harness/support/hash.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::int64_t format_version = 1;
/// An entry's own keys, and then those that it shares with each of its [[issue.also]].
constexpr std::array<std::string_view, 17> keys{
    "id",          "summary",  "evidence",   "stage",     "versions",  "archs",
    "flags",       "unstable", "also",       "programs",  "paths",     "when",
    "operands_of", "gives",    "wrong_bits", "max_error", "diagnostic"};
constexpr std::size_t own_keys = 9;

class Entry {
 public:
  Entry(const toml::table& table, const Catalog& catalog) : table_(table), catalog_(catalog) {}

  /// An issue for each way in which the defect shows.
  std::vector<KnownIssue> read() const {
    require_only(keys);
    KnownIssue common{required("id"), required("summary"), required("evidence")};
    const auto stage = parse_stage(required("stage"));
    if (!stage) throw UserError("stage must be front-end, llvm, ptxas, driver-jit, hardware or undetermined");
    common.stage = *stage;
    for (const std::string& arch : list("archs")) common.archs.push_back(parse_arch(arch));
    for (const std::string& flag : list("flags")) {
      if (flag != "ftz" && flag != "fast-functions") throw UserError("flags may hold ftz and fast-functions");
      common.flags.push_back(flag == "ftz" ? &FloatFlags::ftz : &FloatFlags::fast_functions);
    }
    read_versions(common);
    if (table_.contains("unstable") && !table_["unstable"].is_boolean())
      throw UserError("unstable must be true or false, without quotes");
    common.is_unstable = table_["unstable"].value_or(false);
    std::vector<KnownIssue> issues{shown_as(common)};
    const toml::node* const also = table_.get("also");
    if (also == nullptr) return issues;
    if (!also->is_array_of_tables()) throw UserError("each further symptom begins with [[issue.also]]");
    for (const toml::node& each : *also->as_array()) {
      const Entry further(*each.as_table(), catalog_);
      further.require_only(std::span(keys).subspan(own_keys));
      issues.push_back(further.shown_as(common));
    }
    return issues;
  }

 private:
  void require_only(std::span<const std::string_view> allowed) const {
    for (const auto& [key, value] : table_) {
      if (std::ranges::find(allowed, key.str()) == allowed.end())
        throw UserError(
            fmt::format("unknown key '{}'; the keys are {}", printable(key.str()), fmt::join(allowed, ", ")));
    }
  }

  KnownIssue shown_as(KnownIssue issue) const {
    issue.programs = list("programs");
    if (issue.programs.empty()) throw UserError("programs is missing");
    for (const std::string& path : list("paths")) issue.paths.push_back(parse_path(path));
    read_symptom(issue);
    return issue;
  }

  std::string optional(std::string_view key) const {
    const toml::node* node = table_.get(key);
    if (node == nullptr) return "";
    if (!node->is_string()) throw UserError(fmt::format("{} must be text in quotes", key));
    return std::string(trim(node->as_string()->get()));
  }

  std::string required(std::string_view key) const {
    std::string text = optional(key);
    if (text.empty()) throw UserError(fmt::format("{} is missing", key));
    return text;
  }

  /// One text stands for a list of one.
  std::vector<std::string> list(std::string_view key) const {
    const toml::array* array = table_[key].as_array();
    if (array == nullptr)
      return table_.contains(key) ? std::vector{required(key)} : std::vector<std::string>{};
    std::vector<std::string> texts;
    for (const toml::node& node : *array) {
      if (!node.is_string()) throw UserError(fmt::format("each entry of {} must be text in quotes", key));
      texts.emplace_back(trim(node.as_string()->get()));
    }
    return texts;
  }

  void read_versions(KnownIssue& issue) const {
    const std::string text = optional("versions");
    if (text.empty()) return;
    const auto dash = text.find('-');
    const std::string_view range = text;
    issue.first_version = Version::parse(trim(range.substr(0, dash)));
    issue.last_version =
        dash == std::string::npos ? issue.first_version : Version::parse(trim(range.substr(dash + 1)));
    if (!issue.first_version || !issue.last_version ||
        issue.first_version->compare(*issue.last_version) > 0) {
      throw UserError(R"(versions must be one release or a range, such as "13.0" or "12.4-13.2")");
    }
  }

  Program expression(const std::string& text) const {
    Program program = parse_program(text, catalog_, all_paths());
    if (!program.is_straight()) throw UserError("when and gives take neither control flow nor memory");
    return program;
  }

  void read_symptom(KnownIssue& issue) const {
    const std::string gives = optional("gives");
    issue.diagnostic = optional("diagnostic");
    if (std::ranges::count(std::array{!gives.empty(), !issue.diagnostic.empty(), table_.contains("max_error"),
                                      table_.contains("wrong_bits")},
                           true) != 1)
      throw UserError("exactly one of gives, wrong_bits, max_error and diagnostic is needed");
    if (const std::string when = optional("when"); !when.empty()) issue.when = expression(when);
    issue.operands_of = optional("operands_of");
    if (!issue.operands_of.empty() && !issue.when) throw UserError("operands_of needs when");
    issue.gives_anything = gives == "anything";
    if (issue.gives_anything && !issue.when)
      throw UserError(R"(gives = "anything" needs when, or it would hide every fault)");
    if (!gives.empty() && gives != "traced" && !issue.gives_anything) issue.gives = expression(gives);
    if (table_.contains("wrong_bits")) {
      issue.wrong_bits = table_["wrong_bits"].value_exact<std::int64_t>().value_or(0);
      if (issue.wrong_bits == 0) throw UserError("wrong_bits must be a mask such as 0xff, without quotes");
      issue.gives_anything = true;
    }
    if (!table_.contains("max_error")) return;
    const double limit = table_["max_error"].value_or(0.0);
    if (std::isnan(limit) || limit <= 0 || limit >= 1e38)
      throw UserError("max_error must be a positive number, without quotes");
    issue.max_error = static_cast<float>(limit);
    issue.gives_anything = true;
  }

  const toml::table& table_;
  const Catalog& catalog_;
};

/// Removes a string, with its quotes, from the start of the text.
void skip_string(std::string_view& text) {
  const char quote = text.front();
  const std::string mark(text.starts_with(std::string(3, quote)) ? 3 : 1, quote);
  text.remove_prefix(mark.size());
  while (!text.empty() && !text.starts_with(mark))
    text.remove_prefix(quote == '"' && text.front() == '\\' && text.size() > 1 ? 2 : 1);
  // Up to two more quotes may stand before the three that end a string.
  text.remove_prefix(std::min(mark.size() == 1 ? 1 : text.find_first_not_of(quote), text.size()));
}

/// toml++ limits how deep brackets nest but not dotted keys, and follows both by recursion.
void refuse_deep_keys(std::string_view text, std::string_view origin) {
  constexpr int part_limit = 16;
  const std::string_view whole = text;
  for (int parts = 1; !text.empty();) {
    const char next = text.front();
    if (next == '"' || next == '\'') {
      skip_string(text);
      continue;
    }
    text.remove_prefix(next == '#' ? std::min(text.find('\n'), text.size()) : 1);
    parts = next == '.' ? parts + 1 : (next == '\n' || next == '=' || next == ',' ? 1 : parts);
    if (parts > part_limit) {
      throw UserError(fmt::format("{}, line {}: a key has more parts than the limit of {}", printable(origin),
                                  std::count(whole.begin(), text.begin(), '\n') + 1, part_limit));
    }
  }
}

toml::table parse_toml(std::string_view text, std::string_view origin) {
  refuse_deep_keys(text, origin);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw UserError(fmt::format("{}, line {}: {}", printable(origin), error.source().begin.line,
                                printable(error.description())));
  }
}

}  // namespace

void KnownIssues::add_file(const fs::path& file, const Catalog& catalog) {
  add(read_text(file, 4 * mebibyte), file.string(), catalog);
}

void KnownIssues::add(std::string_view text, std::string_view origin, const Catalog& catalog) {
  const toml::table file = parse_toml(text, origin);
  fingerprint_ += hash_text(text);
  const auto fail = [&](const toml::node& at, std::string_view why) {
    throw UserError(fmt::format("{}, line {}: {}", printable(origin), at.source().begin.line, why));
  };
  if (file["format_version"].value<std::int64_t>() != format_version)
    fail(file, fmt::format("the file must begin with format_version = {}", format_version));
  for (const auto& [key, node] : file) {
    if (key == "format_version") continue;
    if (key != "issue" || !node.is_array_of_tables())
      fail(node, fmt::format("unexpected '{}'; each entry begins with [[issue]]", printable(key.str())));
    for (const toml::node& entry : *node.as_array()) {
      try {
        std::vector<KnownIssue> issues = Entry(*entry.as_table(), catalog).read();
        if (std::ranges::find(issues_, issues.front().id, &KnownIssue::id) != issues_.end())
          throw UserError("the id " + printable(issues.front().id) + " is already used");
        std::ranges::move(issues, std::back_inserter(issues_));
      } catch (const UserError& error) {
        fail(entry, error.what());
      }
    }
  }
}

}  // namespace intrincheck
