#include <algorithm>
#include <unordered_map>

#include "harness/cli/commands.hpp"
#include "harness/support/json.hpp"
#include "harness/toolchain/missing.hpp"
#include "suites/suites.hpp"

namespace intrincheck::cli {
namespace {

struct ListOptions {
  Selection selection;
  bool missing = false;
  ToolOptions tools;
  fs::path json;
};

constexpr int list_format_version = 1;

Json names_of(const std::vector<Type>& types) {
  Json names = Json::array();
  for (const Type type : types) names.push_back(name_of(type));
  return names;
}

Json json_of(const Op& op) {
  Json json{{"op", op.name},
            {"id", op.id},
            {"path", name_of(op.path)},
            {"family", op.family},
            {"operands", names_of(op.operands)},
            {"results", names_of(op.results)},
            {"rule", op.rule}};
  for (const Target target : default_targets()) {
    const Arch arch = target.arch;
    const bool is_library = op.selection.instruction.empty();
    const char* const lowering =
        is_library ? "library" : (arch >= op.selection.since ? "native" : "emulated");
    json["targets"][name_of(arch)] = op.targets.includes(arch) ? lowering : "absent";
  }
  if (!op.selection.instruction.empty()) json["instruction"] = op.selection.instruction;
  json["reference_confirmed_on_hardware"] = op.targets.includes(observed_arch);
  return json;
}

Exit list_missing(const ListOptions& options) {
  if (!options.selection.patterns.empty()) throw UserError("list --missing takes no patterns");
  Json entries = Json::array();
  std::string text;
  const std::vector<Toolkit> toolkits = chosen_toolkits(options.tools);
  if (toolkits.size() != 1) throw UserError("list --missing needs one CUDA Toolkit; give --cuda DIR");
  for (const Intrinsic& intrinsic :
       untested_intrinsics(toolkits.front().required_include_directories(), suites::catalog())) {
    text += intrinsic.name + "\t" + intrinsic.header + "\n";
    entries.push_back({{"name", intrinsic.name}, {"header", intrinsic.header}});
  }
  if (!options.json.empty())
    write_file(options.json, laid_out({{"format_version", list_format_version}, {"missing", entries}}));
  print(text);
  return Exit::ok;
}

Exit list_command(const ListOptions& options) {
  if (options.missing) return list_missing(options);
  const std::vector<Target>& archs = options.selection.targets;
  std::vector<const Op*> ops =
      suites::catalog().select(options.selection.patterns, options.selection.paths_or_all());
  std::erase_if(ops, [&](const Op* op) {
    return !archs.empty() &&
           std::ranges::none_of(archs, [&](Target arch) { return op->targets.includes(arch); });
  });

  std::vector<std::vector<std::string_view>> lines;
  std::unordered_map<std::string_view, std::size_t> line_of;
  for (const Op* op : ops) {
    const auto [entry, is_new] = line_of.try_emplace(op->name, lines.size());
    if (is_new) lines.push_back({op->name});
    std::vector<std::string_view>& line = lines[entry->second];
    if (op->path == Path::builtin && std::find(line.begin() + 1, line.end(), op->cuda_name()) == line.end())
      line.push_back(op->cuda_name());
  }
  std::string text;
  for (const auto& line : lines) {
    for (const std::string_view name : line) text.append(name).append("\t");
    text.back() = '\n';
  }
  if (!options.json.empty()) {
    Json entries = Json::array();
    for (const Op* op : ops) entries.push_back(json_of(*op));
    write_file(options.json, laid_out({{"format_version", list_format_version}, {"ops", entries}}));
  }
  print(text);
  return Exit::ok;
}

}  // namespace

void add_list(CommandLine& line) {
  const auto [command, to] =
      line.add("list", "List ops: the name, then the CUDA names, separated by tabs", list_command);
  command.patterns(to.selection)
      .scope(to.selection)
      .flag("--missing", to.missing, "List the toolkit's numeric intrinsics that have no test")
      .toolkit(to.tools)
      .output("--json", to.json, "Write the list as JSON, with types, targets and rules");
}

}  // namespace intrincheck::cli
