#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/device/gpu/gpu.hpp"
#include "harness/support/json.hpp"

namespace intrincheck::cli {
namespace {

struct DevicesOptions {
  fs::path resources;
};

Exit devices_command(const DevicesOptions& options) {
  // Tests spend most of their time compiling and judging, so many can share a GPU.
  constexpr int tests_per_gpu = 16;
  Json gpus = Json::array();
  for (const DeviceInfo& info : describe_gpus()) {
    const int ordinal = info.ordinal.value();
    print(
        fmt::format("{}\t{}\t{}\tdriver {}\n", ordinal, info.name, name_of(info.arch.value()), info.driver));
    gpus.push_back({{"id", std::to_string(ordinal)}, {"slots", tests_per_gpu}});
  }
  if (!options.resources.empty()) {
    write_file(options.resources, laid_out({{"version", {{"major", 1}, {"minor", 0}}},
                                            {"local", Json::array({Json{{"gpus", gpus}}})}}));
  }
  return Exit::ok;
}

}  // namespace

void add_devices(CommandLine& line) {
  const auto [command, to] = line.add("devices", "List the GPUs", devices_command);
  command.output("-o,--output", to.resources, "Write a resource file for ctest --resource-spec-file");
}

}  // namespace intrincheck::cli
