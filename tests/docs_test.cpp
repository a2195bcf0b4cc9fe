// The docs against what ships.
#include <algorithm>
#include <ranges>
#include <set>

#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

TEST_CASE("self.docs.the-table-of-defects-has-each-known-issue-as-it-stands") {
  const std::string page = read_text(source_directory / "docs/defects.md", mebibyte);
  const std::vector<std::string_view> lines = split(page, "\n");
  std::set<std::string> ids;
  for (const KnownIssue& issue : shipped_context()->known.all() | std::ranges::to<std::vector>()) {
    ids.insert(issue.id);
    CAPTURE(issue.id);
    const auto row = std::ranges::find_if(
        lines, [&](std::string_view line) { return line.starts_with("| `" + issue.id + "` |"); });
    REQUIRE(row != lines.end());
    CHECK(row->contains(replace_all(issue.summary, "|", "\\|")));
    CHECK(row->contains(issue.workaround));
    CHECK(row->contains("| " + (issue.fixed_in ? issue.fixed_in->text() : "") + " | `" +
                        issue.examples.front().name() + "`"));
  }
  CHECK(std::ranges::count_if(lines, [](std::string_view line) { return line.starts_with("| `"); }) ==
        std::ssize(ids));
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
