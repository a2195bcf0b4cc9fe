// Reading a file of known issues.
#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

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

using Keys = std::vector<std::string_view>;

/// What an entry may have in one version of the format.
struct FileFormat {
  bool has_patterns;
  Keys of_defect;
  /// These may also stand in each [[issue.also]].
  Keys of_symptom;
};

const std::array<FileFormat, 2> file_formats{
    {{false,
      {"id", "summary", "evidence", "stage", "versions", "archs", "flags", "unstable", "also"},
      {"programs", "paths", "when", "operands_of", "gives", "wrong_bits", "max_error", "diagnostic"}},
     {true,
      {"id", "summary", "evidence", "stage", "kind", "reach", "workaround", "example", "inputs", "since",
       "fixed_in", "seen_on", "flags", "unstable", "also"},
      {"pattern", "paths", "when", "gives", "wrong_bits", "max_error", "diagnostic"}}}};

class Entry {
 public:
  Entry(const toml::table& table, const FileFormat& format, const Catalog& catalog)
      : table_(table), format_(format), catalog_(catalog) {}

  /// An issue for each way in which the defect shows.
  std::vector<KnownIssue> read() const {
    Keys keys = format_.of_defect;
    keys.append_range(format_.of_symptom);
    require_only(keys);
    const Defect defect = read_defect();
    std::vector<KnownIssue> issues{shown_as(defect)};
    const toml::node* const also = table_.get("also");
    if (also != nullptr && !also->is_array_of_tables())
      throw UserError("each further symptom begins with [[issue.also]]");
    for (const toml::node& each : also != nullptr ? *also->as_array() : toml::array()) {
      const Entry further(*each.as_table(), format_, catalog_);
      further.require_only(format_.of_symptom);
      issues.push_back(further.shown_as(defect));
    }
    for (const Kernel& example : defect.examples) {
      if (std::ranges::none_of(issues, [&](const KnownIssue& issue) { return issue.names(example); }))
        throw UserError("no pattern matches the example " + printable(example.text()));
    }
    return issues;
  }

 private:
  void require_only(const Keys& allowed) const {
    for (const auto& [key, value] : table_) {
      if (!std::ranges::contains(allowed, key.str()))
        throw UserError(
            fmt::format("unknown key '{}'; the keys are {}", printable(key.str()), fmt::join(allowed, ", ")));
    }
  }

  template <class Choice>
  Choice choice(std::string_view key, std::span<const std::string_view> names) const {
    const auto found = std::ranges::find(names, required(key));
    if (found == names.end())
      throw UserError(fmt::format("{} must be one of {}", key, fmt::join(names, ", ")));
    return static_cast<Choice>(found - names.begin());
  }

  Defect read_defect() const {
    Defect defect{required("id"), required("summary"), required("evidence")};
    const auto stage = parse_stage(required("stage"));
    if (!stage) throw UserError("stage must be front-end, llvm, ptxas, driver-jit, hardware or undetermined");
    defect.stage = *stage;
    for (const std::string& arch : list(format_.has_patterns ? "seen_on" : "archs"))
      defect.archs.push_back(parse_arch(arch));
    for (const std::string& flag : list("flags")) {
      if (flag != "ftz" && flag != "fast-functions") throw UserError("flags may hold ftz and fast-functions");
      defect.flags.push_back(flag == "ftz" ? &FloatFlags::ftz : &FloatFlags::fast_functions);
    }
    if (table_.contains("unstable") && !table_["unstable"].is_boolean())
      throw UserError("unstable must be true or false, without quotes");
    defect.is_unstable = table_["unstable"].value_or(false);
    if (!format_.has_patterns) {
      read_versions(defect);
      return defect;
    }
    defect.kind = choice<DefectKind>("kind", defect_kind_names);
    defect.reach = choice<SourceLevel>("reach", reach_names);
    defect.workaround = required("workaround");
    defect.first_version = release("since");
    defect.fixed_in = release("fixed_in");
    read_examples(defect);
    return defect;
  }

  void read_examples(Defect& defect) const {
    for (const std::string& text : list("example"))
      defect.examples.push_back(kernel_named(text, catalog_, paths().empty() ? all_paths() : paths()));
    if (defect.examples.empty()) throw UserError("example is missing");
    for (const std::string& text : list("inputs")) {
      const auto words = parse_hex(text);
      if (!words || words->size() != 1)
        throw UserError("each of the inputs must be a number such as \"0x1f\", of up to 64 bits");
      defect.example_inputs.push_back(words->front());
    }
    const Kernel& first = defect.examples.front();
    if (table_.contains("inputs") && (defect.example_inputs.size() != first.inputs().size() ||
                                      first.input_words() != first.inputs().size()))
      throw UserError("inputs must have a number for each input of the first example");
  }

  std::vector<Path> paths() const {
    return list("paths") | std::views::transform(parse_path) | std::ranges::to<std::vector>();
  }

  KnownIssue shown_as(const Defect& defect) const {
    KnownIssue issue{defect};
    issue.programs = list("programs");
    for (const std::string& text : list("pattern")) issue.patterns.emplace_back(text);
    if (issue.programs.empty() && issue.patterns.empty())
      throw UserError(format_.has_patterns ? "pattern is missing" : "programs is missing");
    issue.paths = paths();
    read_symptom(issue);
    if (format_.has_patterns)
      require_cause(issue);
    else
      require_one_result(issue);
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

  std::optional<Version> release(std::string_view key) const {
    if (!table_.contains(key)) return std::nullopt;
    std::optional<Version> version = Version::parse(required(key));
    if (!version) throw UserError(fmt::format(R"({} must be a release such as "13.0")", key));
    return version;
  }

  void read_versions(Defect& issue) const {
    const std::string text = optional("versions");
    if (text.empty()) return;
    const auto dash = text.find('-');
    const std::string_view range = text;
    issue.first_version = Version::parse(trim(range.substr(0, dash)));
    issue.last_version =
        dash == std::string::npos ? issue.first_version : Version::parse(trim(range.substr(dash + 1)));
    if (!issue.first_version || !issue.last_version ||
        std::is_gt(issue.first_version->compare(*issue.last_version))) {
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
    if (const std::string when = optional("when"); !when.empty()) issue.when = expression(when);
    issue.operands_of = optional("operands_of");
    issue.names_result = !gives.empty() && gives != "anything";
    if (issue.names_result && gives != "traced") issue.gives = expression(gives);
    if (table_.contains("wrong_bits")) {
      issue.wrong_bits = table_["wrong_bits"].value_exact<std::int64_t>().value_or(0);
      if (issue.wrong_bits == 0) throw UserError("wrong_bits must be a mask such as 0xff, without quotes");
    }
    if (!table_.contains("max_error")) return;
    const double limit = table_["max_error"].value_or(0.0);
    if (std::isnan(limit) || limit <= 0 || limit >= 1e38)
      throw UserError("max_error must be a positive number, without quotes");
    issue.max_error = static_cast<float>(limit);
  }

  void require_one_result(const KnownIssue& issue) const {
    const std::string gives = optional("gives");
    if (std::ranges::count(std::array{!gives.empty(), !issue.diagnostic.empty(), issue.max_error.has_value(),
                                      issue.wrong_bits != 0},
                           true) != 1)
      throw UserError("exactly one of gives, wrong_bits, max_error and diagnostic is needed");
    if (!issue.operands_of.empty() && !issue.when) throw UserError("operands_of needs when");
    if (gives == "anything" && !issue.when)
      throw UserError(R"(gives = "anything" needs when, or it would hide every fault)");
  }

  void require_cause(const KnownIssue& issue) const {
    if (optional("gives") == "anything")
      throw UserError(R"(gives = "anything" would hide every fault; mark with '!' what cures the program)");
    const bool is_cured = issue.needs_cure();
    if (!std::ranges::all_of(issue.patterns,
                             [&](const Pattern& each) { return each.has_mark() == is_cured; }))
      throw UserError("either all patterns of a list have a '!', or none");
    if (std::ranges::count(std::array{issue.names_result, issue.max_error.has_value(),
                                      is_cured || !issue.diagnostic.empty()},
                           true) != 1)
      throw UserError(
          "exactly one test of cause is needed: gives, max_error, or a diagnostic, a '!' in the pattern, or "
          "both");
    if (issue.wrong_bits != 0 && !is_cured) throw UserError("wrong_bits goes only with a '!' in the pattern");
    for (std::optional<Program> each : {issue.when, issue.gives}) {
      if (!each) continue;
      each->for_each_operand([&](const Operand& operand) {
        if (operand.is_input() && !std::ranges::all_of(issue.patterns, [&](const Pattern& pattern) {
              return pattern.may_bind(operand.index);
            }))
          throw UserError(fmt::format("a pattern lacks the variable {:c}", 'a' + operand.index));
      });
    }
  }

  const toml::table& table_;
  const FileFormat& format_;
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
  const std::int64_t version = file["format_version"].value<std::int64_t>().value_or(0);
  if (version < 1 || version > std::ssize(file_formats))
    fail(file,
         fmt::format("the file must begin with format_version = {}, or an earlier one", file_formats.size()));
  for (const auto& [key, node] : file) {
    if (key == "format_version") continue;
    if (key != "issue" || !node.is_array_of_tables())
      fail(node, fmt::format("unexpected '{}'; each entry begins with [[issue]]", printable(key.str())));
    for (const toml::node& entry : *node.as_array()) {
      try {
        std::vector<KnownIssue> issues =
            Entry(*entry.as_table(), file_formats.at(version - 1), catalog).read();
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
