// Which folder may include which.
#include <algorithm>
#include <map>
#include <set>

#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

using Folders = std::set<std::string>;

/// For each folder of harness/, itself and those that it may include, as the build's table has them.
std::map<std::string, Folders> layers() {
  std::map<std::string, Folders> all{{"generators", {"generators/"}}, {"suites", {"suites/"}}};
  const std::string table = read_text(source_directory / "harness/CMakeLists.txt", mebibyte);
  for (const std::string_view line : split(table, "\n")) {
    if (!line.starts_with("intrincheck_layer(")) continue;
    const std::vector<std::string_view> words = split(line, "( )");
    Folders& own = all[std::string(words.at(1))];
    own.insert("harness/" + std::string(words.at(1)) + "/");
    // Each row names only earlier ones, so there is no cycle.
    for (const std::string_view lower : std::span(words).subspan(2))
      own.merge(Folders(all.at(std::string(lower))));
  }
  return all;
}

bool may_include(const std::string& file, std::string_view header) {
  static const std::map<std::string, Folders> table = layers();
  const auto is_in = [&](const Folders& folders) {
    return std::ranges::any_of(folders, [&](std::string_view folder) { return header.starts_with(folder); });
  };
  if (file.starts_with("reference/")) return is_in({"reference/"});
  if (is_in({"reference/term_node", "reference/engines/", "reference/steps/"})) return false;
  // A data file that the build embeds.
  if (is_in({"reference/"}) || header.ends_with(".inc")) return true;
  if (file.starts_with("generators/")) return is_in({"generators/"});
  if (file.starts_with("suites/")) return is_in({"suites/"}) || is_in(table.at("kernel"));
  const std::string folder(split(file, "/").at(1));
  if (folder == "cli" || folder == "catch")
    return !is_in({folder == "cli" ? "harness/catch/" : "harness/cli/"});
  return is_in(table.at(folder));
}

TEST_CASE("self.layers.the-table-forbids-what-it-does-not-name") {
  CHECK(may_include("harness/judge/judge.cpp", "harness/kernel/kernel.hpp"));
  CHECK_FALSE(may_include("harness/kernel/kernel.cpp", "harness/judge/judge.hpp"));
  CHECK_FALSE(may_include("harness/execute/plan.cpp", "harness/report/text.hpp"));
  CHECK_FALSE(may_include("harness/fuzz/chains.cpp", "harness/device/device.hpp"));
  CHECK_FALSE(may_include("harness/tier/run.cpp", "suites/suites.hpp"));
}

TEST_CASE("self.layers.includes-point-one-way") {
  std::size_t count = 0;
  for (const char* folder : {"reference", "generators", "harness", "suites"}) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(source_directory / folder)) {
      if (!glob_matches("*.[ch]pp", entry.path())) continue;
      const std::string file = entry.path().lexically_relative(source_directory);
      const std::string text = read_file(entry.path(), mebibyte);
      for (std::string_view rest = text; !rest.empty();) {
        const std::string_view line = take_line(rest);
        CAPTURE(file, line);
        if (line.starts_with("#include <cuda") || line.starts_with("#include <nvrtc"))
          CHECK(file.starts_with("harness/"));
        if (!line.starts_with("#include \"")) continue;
        CHECK(may_include(file, split(line, "\"").at(1)));
        ++count;
      }
    }
  }
  CHECK(count > 100);
}

}  // namespace
}  // namespace intrincheck::test
