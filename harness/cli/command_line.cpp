#include "harness/cli/command_line.hpp"

#include <ranges>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "harness/support/parallel.hpp"
#include "harness/support/text.hpp"

namespace intrincheck::cli {
namespace {

template <class T>
CLI::Option* add_repeatable(CLI::App& app, const std::string& name, std::vector<T>& to,
                            const std::string& type, const std::string& help) {
  return app.add_option(name, to, help)->type_name(type)->allow_extra_args(false);
}

/// Names that are separated by commas, each taken once.
template <class T>
void add_names(CLI::App& app, const std::string& name, std::vector<T>& to, const std::string& type,
               const std::string& help, T (*parse)(std::string_view)) {
  const auto take = [&to, parse](const std::vector<std::string>& names) {
    for (const std::string& each : names) {
      if (const T value = parse(trim(each)); std::ranges::count(to, value) == 0) to.push_back(value);
    }
  };
  app.add_option_function<std::vector<std::string>>(name, take, help)
      ->type_name(type)
      ->allow_extra_args(false)
      ->delimiter(',');
}

std::string long_name(const std::string& name) { return name.substr(name.find("--")); }

/// As CLI11 takes them. It would give `--option=` the next word for its value.
std::vector<std::string> in_reverse(std::span<char* const> words) {
  std::vector<std::string> reversed;
  for (std::string_view word : std::views::reverse(words.subspan(words.empty() ? 0 : 1))) {
    if (word.starts_with("--") && word.find('=') == word.size() - 1) {
      reversed.emplace_back();
      word.remove_suffix(1);
    }
    reversed.emplace_back(word);
  }
  return reversed;
}

/// No output may be an input or another output, by whatever name.
void refuse_overwriting(std::vector<Subcommand::File> files) {
  std::erase_if(files, [](const Subcommand::File& file) { return file.path.empty(); });
  std::ranges::stable_sort(files, {}, &Subcommand::File::is_written);
  for (auto file = files.begin(); file != files.end(); ++file) {
    for (auto other = files.begin(); file->is_written && other != file; ++other) {
      if (is_same_file(file->path, other->path))
        throw UserError(fmt::format("{} would overwrite {}, which is also {}", file->role,
                                    printable(file->path.string()), other->role));
    }
  }
}

}  // namespace

Subcommand& Subcommand::words(std::vector<std::string>& to, const std::string& name, const std::string& help,
                              int least, int most) {
  CLI::Option* option = app_.add_option(name, to, help)->type_name("");
  if (least > 0) option->required()->expected(least, most);
  return *this;
}

Subcommand& Subcommand::flag(const std::string& name, bool& to, const std::string& help) {
  app_.add_flag(name, to, help);
  return *this;
}

Subcommand& Subcommand::value(const std::string& name, const std::string& type, const std::string& help,
                              const std::function<void(const std::string&)>& take) {
  app_.add_option_function<std::string>(name, take, help)->type_name(type);
  return *this;
}

Subcommand& Subcommand::number(const std::string& name, const std::string& help,
                               const std::function<void(std::uint64_t)>& take) {
  return value(name, "N", help, [name, take](const std::string& text) {
    const auto number = text.size() < 20 ? parse_number<std::uint64_t>(text) : std::nullopt;
    if (!number) throw CLI::ValidationError(name, "'" + text + "' is not a whole number below 10^19");
    take(*number);
  });
}

Subcommand& Subcommand::seconds(const std::string& name, std::chrono::seconds& to, const std::string& type,
                                const std::string& help, std::chrono::seconds most) {
  app_.add_option_function<int>(
          name, [&to](int count) { to = std::chrono::seconds(count); }, help)
      ->type_name(type)
      ->check(CLI::Range(1, static_cast<int>(most.count())).description(""))
      ->default_str(std::to_string(to.count()));
  return *this;
}

Subcommand& Subcommand::folder(const std::string& name, fs::path& to, const std::string& help) {
  app_.add_option(name, to, help)->type_name("DIR");
  return *this;
}

Subcommand& Subcommand::touches(std::function<std::vector<File>()> files) {
  files_.push_back(std::move(files));
  return *this;
}

Subcommand& Subcommand::input(const std::string& name, fs::path& to, const std::string& help) {
  app_.add_option(name, to, help)->type_name("FILE");
  return touches([name, &to] { return std::vector<File>{{name, to}}; });
}

Subcommand& Subcommand::inputs(const std::string& name, std::vector<fs::path>& to, const std::string& help) {
  add_repeatable(app_, name, to, "FILE", help);
  return touches([name, &to] {
    std::vector<File> files;
    files.reserve(to.size());
    for (const fs::path& path : to) files.push_back({name, path});
    return files;
  });
}

Subcommand& Subcommand::output(const std::string& name, fs::path& to, const std::string& help) {
  app_.add_option(name, to, help)->type_name("FILE");
  outputs_.push_back(&to);
  return touches([name, &to] { return std::vector<File>{{long_name(name), to, true}}; });
}

Subcommand& Subcommand::patterns(Selection& to) {
  return words(to.patterns, "PATTERN",
               "Names of ops or families, globs over them, or programs; all ops if none is given", 0);
}

Subcommand& Subcommand::scope(Selection& to) {
  add_names(app_, "--path", to.paths, "PATHS", "asm, builtin or ir, separated by commas", parse_path);
  add_names(app_, "--arch", to.targets, "ARCHS", "Targets such as sm_80,sm_90", parse_target);
  return *this;
}

Subcommand& Subcommand::reports(ReportOptions& to) {
  return output("--json", to.json, "Write the report as JSON")
      .output("--junit", to.junit, "Write the report as JUnit XML")
      .output("--html", to.html, "Write the report as one web page")
      .flag("--strict", to.strict, "Fail on known issues too, and on results that were not run");
}

Subcommand& Subcommand::tier(Settings& to, const std::string& help) {
  app_.add_option_function<std::string>(
          "--tier", [&to](const std::string& name) { to.tier = name == "full" ? Tier::full : Tier::quick; },
          help)
      ->type_name("")
      ->check(CLI::IsMember({"quick", "full"}))
      ->default_str("quick");
  return *this;
}

Subcommand& Subcommand::seed(Settings& to) {
  return number("--seed", "The seed of the random cases",
                [&to](std::uint64_t seed) { to.seed = Seed{seed}; });
}

Subcommand& Subcommand::gpu(Settings& to) {
  return value("--device", "DEVICE", "A GPU's number",
               [&to](const std::string& name) { to.device = DeviceChoice::parse(name); });
}

Subcommand& Subcommand::device(Settings& to, const std::string& gpus) {
  gpu(to);
  app_.get_option("--device")
      ->description(gpus + ", sass to evaluate the machine code on the CPU, or model to evaluate the PTX");
  return inputs("--confirmed", to.confirmed_forms,
                "For sass: more instruction forms that gate has confirmed; may be repeated");
}

Subcommand& Subcommand::known_issues(Settings& to) {
  return inputs("--known-issues", to.known_issues, "More known issues, in TOML; may be repeated");
}

Subcommand& Subcommand::toolkit(ToolOptions& to) {
  add_repeatable(app_, "--cuda", to.toolkits, "DIR", "The CUDA Toolkit to look in");
  return *this;
}

Subcommand& Subcommand::tools(Settings& to) {
  const std::map<ToolKind, std::string> help{
      {ToolKind::nvrtc, "The NVRTC library, or its toolkit's folder"},
      {ToolKind::nvcc, "Compile CUDA source with this nvcc"},
      {ToolKind::clang, "Compile CUDA source with this clang"},
      {ToolKind::opt, "The opt to run before llc, or none"},
      {ToolKind::llc, "Compile the ir path with this llc"},
      {ToolKind::ptxas, "Assemble PTX with this ptxas, or with jit for the driver's"}};
  const std::string group = "Tools (repeat an option to run a matrix)";
  add_repeatable(app_, "--cuda", to.tools.toolkits, "DIR",
                 "A whole CUDA Toolkit: NVRTC, headers, libdevice and ptxas")
      ->group(group);
  for (const auto& [kind, text] : help) {
    const std::string name = "--" + std::string(name_of(kind));
    add_repeatable(app_, name, to.tools.programs[kind], "PROGRAM", text)->group(group);
    add_repeatable(app_, name + "-flags", to.tools.flags[kind], "FLAGS",
                   "Extra flags, as in " + name + "-flags='-x -y'")
        ->group(group);
  }
  return value("--nvdisasm", "PROGRAM", "Decode machine code with this nvdisasm",
               [&to](const std::string& name) { to.tools.nvdisasm = name; })
      .seconds("--time-limit", to.time_limit, "SECONDS", "How long a compiler or a kernel may take",
               std::chrono::days(1))
      .jobs();
}

Subcommand& Subcommand::jobs() {
  app_.add_option_function<std::size_t>("-j,--jobs", limit_threads, "How many cores to use; all by default")
      ->type_name("N")
      ->check(CLI::Range(1, 4096).description(""));
  return *this;
}

bool Subcommand::was_chosen() const { return app_.parsed(); }

Exit Subcommand::run() const {
  std::vector<File> files;
  for (const auto& some : files_) std::ranges::move(some(), std::back_inserter(files));
  refuse_overwriting(std::move(files));
  for (const fs::path* file : outputs_) {
    if (!file->empty()) check_writable(*file);
  }
  return action_();
}

CommandLine::CommandLine()
    : app_(std::make_unique<CLI::App>("A conformance suite for NVIDIA GPU numeric intrinsics.",
                                      "intrincheck")) {
  app_->set_version_flag("--version", "intrincheck " INTRINCHECK_VERSION);
  app_->footer(
      "Exit status: 0 nothing new is wrong; 1 a failure; 2 bad usage, a bad environment, or no verdict.");
  app_->require_subcommand(0, 1);
}

CommandLine::~CommandLine() = default;

Subcommand& CommandLine::add_subcommand(const std::string& name, const std::string& description,
                                        std::function<Exit()> action) {
  return commands_.emplace_back(*app_->add_subcommand(name, description), std::move(action));
}

Exit CommandLine::run(std::span<char* const> words) {
  try {
    app_->parse(in_reverse(words));
  } catch (const CLI::Success& request) {
    app_->exit(request);
    return Exit::ok;
  } catch (const CLI::ParseError& error) {
    throw UserError(printable(error.what()) + " (see intrincheck --help)");
  }
  const auto chosen = std::ranges::find_if(commands_, &Subcommand::was_chosen);
  if (chosen == commands_.end())
    throw UserError("a command is needed, such as run, compile or list (see intrincheck --help)");
  return chosen->run();
}

std::vector<Subcommand::File> inputs_named(const std::vector<std::string>& words) {
  std::vector<Subcommand::File> files;
  for (const std::string& word : words) {
    if (word != "-") files.push_back({"an input", word});
  }
  return files;
}

}  // namespace intrincheck::cli
