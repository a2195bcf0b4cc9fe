// Which folder may include which.
#include <algorithm>

#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

bool may_include(const std::string& file, std::string_view header) {
  const auto is_in = [&](std::initializer_list<std::string_view> folders) {
    return std::ranges::any_of(folders, [&](std::string_view folder) { return header.starts_with(folder); });
  };
  if (file.starts_with("reference/")) return is_in({"reference/"});
  if (is_in({"reference/term_node", "reference/engines/", "reference/steps/"})) return false;
  if (file.starts_with("generators/")) return is_in({"reference/", "generators/"});
  // A data file that the build embeds.
  if (header.ends_with(".inc")) return true;
  if (file.starts_with("suites/"))
    return is_in({"reference/", "generators/", "suites/", "harness/op/", "harness/support/text"});
  const bool is_front = file.starts_with("harness/cli/") || file.starts_with("harness/catch/");
  return is_front ||
         (is_in({"reference/", "generators/", "harness/"}) && !is_in({"harness/cli/", "harness/catch/"}));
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
