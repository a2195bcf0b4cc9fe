#include "harness/toolchain/toolchain_json.hpp"

#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {

Json json_of(const Toolchain& toolchain) {
  Json stages = Json::array();
  for (const Tool& tool : toolchain.stages) {
    Json& stage = stages.emplace_back(
        Json{{"tool", name_of(tool.kind)}, {"version", tool.version.text()}, {"flags", tool.flags}});
    // LLVM takes an earlier target in place of one that it lacks.
    if (tool.kind == ToolKind::opt || tool.kind == ToolKind::llc) stage["archs"] = tool.archs;
  }
  return stages;
}

ToolKind tool_kind_from(const Json& name) {
  const auto kind = parse_tool_kind(name.get<std::string>());
  if (!kind) throw UserError("unknown tool " + printable(compact(name)));
  return *kind;
}

Toolchain toolchain_from(const Json& stages) {
  Toolchain toolchain;
  for (const Json& stage : stages) {
    toolchain.stages.push_back(
        {.kind = tool_kind_from(stage.at("tool")),
         .version = Version::parse(stage.at("version").get<std::string>()).value_or(Version{}),
         .flags = stage.at("flags"),
         .archs = stage.value("archs", std::vector<Arch>())});
  }
  if (toolchain.stages.empty()) throw UserError("a toolchain has no stages");
  return toolchain;
}

}  // namespace intrincheck
