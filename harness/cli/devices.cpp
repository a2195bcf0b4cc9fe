// devices.
#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/setup.hpp"
#include "harness/device/gpu.hpp"
#include "harness/support/json.hpp"

namespace intrincheck::cli {

Exit devices_command(const Arguments& arguments) {
  // Tests spend most of their time compiling and judging, so many can share a GPU.
  constexpr int tests_per_gpu = 16;
  Json gpus = Json::array();
  for (int ordinal = 0; ordinal < gpu_count(); ++ordinal) {
    const DeviceInfo info = describe_gpu(ordinal);
    print(
        fmt::format("{}\t{}\t{}\tdriver {}\n", ordinal, info.name, name_of(info.arch.value()), info.driver));
    gpus.push_back({{"id", std::to_string(ordinal)}, {"slots", tests_per_gpu}});
  }
  if (!arguments.output.empty()) {
    write_file(arguments.output, laid_out({{"version", {{"major", 1}, {"minor", 0}}},
                                           {"local", Json::array({Json{{"gpus", gpus}}})}}));
  }
  return Exit::ok;
}

}  // namespace intrincheck::cli
