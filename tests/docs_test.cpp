// The docs against what ships.
#include <algorithm>
#include <set>

#include "suites/data.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

std::string releases_of(const KnownIssue& issue) {
  if (!issue.first_version || !issue.last_version) return "";
  const std::string first = issue.first_version->text();
  const std::string last = issue.last_version->text();
  return first == last ? " " + first : " " + first + "-" + last;
}

TEST_CASE("self.docs.the-table-of-defects-has-each-known-issue-and-a-program-of-it") {
  KnownIssues known;
  for (const std::string_view file : suites::known_issues()) known.add(file, "shipped", suites::catalog());
  const std::string page = read_text(source_directory / "docs/defects.md", mebibyte);
  std::size_t rows = 0;
  for (const std::string_view row : split(page, "\n")) {
    if (!row.starts_with("| `")) continue;
    ++rows;
    CAPTURE(row);
    const std::string id(split(row, "`").at(1));
    const auto issue = std::ranges::find(known.all(), id, &KnownIssue::id);
    REQUIRE(issue != known.all().end());
    CHECK(contains(row, replace_all(issue->summary, "|", "\\|")));
    CHECK(contains(row, "| " + std::string(name_of(issue->stage)) + releases_of(*issue) + " |"));
    // What needs several programs in one kernel has no pattern.
    if (issue->is_unstable && contains(row, "`hunt`")) continue;
    const std::array pattern{std::string(split(row.substr(row.rfind(" | `")), "'").at(1))};
    CHECK(std::ranges::any_of(suites::select_kernels(pattern, all_paths()), [&](const Kernel& kernel) {
      return std::ranges::any_of(known.all(),
                                 [&](const KnownIssue& way) { return way.id == id && way.names(kernel); });
    }));
  }
  std::set<std::string> ids;
  for (const KnownIssue& issue : known.all()) ids.insert(issue.id);
  CHECK(rows == ids.size());
  for (const std::string& id : ids) CHECK(contains(page, "| `" + id + "` |"));
}

TEST_CASE("self.docs.each-link-leads-to-a-file") {
  std::vector<fs::path> pages{source_directory / "README.md"};
  for (const fs::directory_entry& entry : fs::directory_iterator(source_directory / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  for (const fs::path& page : pages) {
    const std::string text = read_text(page, mebibyte);
    for (std::size_t at = text.find("]("); at != std::string::npos; at = text.find("](", at + 1)) {
      const std::string target = text.substr(at + 2, text.find_first_of("#)", at) - at - 2);
      // A lambda in an example.
      if (contains(target, " ")) continue;
      CAPTURE(page, target);
      CHECK((target.starts_with("https://") || fs::exists(page.parent_path() / target)));
    }
  }
}

}  // namespace
}  // namespace intrincheck::test
