#include "harness/cli/arguments.hpp"

#include <ranges>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck::cli {
namespace {

/// Declares the options of one command.
class Options {
 public:
  Options(CLI::App& app, Arguments& arguments, const std::string& name, const std::string& description)
      : app_(*app.add_subcommand(name, description)), to_(arguments) {}

  Options& words(const std::string& name, const std::string& help, int least, int most = -1) {
    CLI::Option* option = app_.add_option(name, to_.words, help)->type_name("");
    if (least > 0) option->required()->expected(least, most);
    return *this;
  }

  Options& patterns() {
    return words("PATTERN",
                 "Names of ops or families, globs over them, or expressions; all ops if none is given", 0);
  }

  Options& scope() {
    list("--path", to_.paths, "PATHS", "asm, builtin or ir, separated by commas")->delimiter(',');
    list("--arch", to_.archs, "ARCHS", "Targets such as sm_80,sm_90")->delimiter(',');
    return *this;
  }

  Options& known_issues() {
    list("--known-issues", to_.known_issues, "FILE", "More known issues, in TOML; may be repeated");
    return *this;
  }

  Options& reports() {
    value("--json", to_.json, "FILE", "Write the report as JSON");
    value("--junit", to_.junit, "FILE", "Write the report as JUnit XML");
    value("--html", to_.html, "FILE", "Write the report as one web page");
    return flag("--strict", to_.strict, "Fail on known issues too, and on results that were not run");
  }

  Options& toolkit() {
    list("--cuda", to_.tools.toolkits, "DIR", "The CUDA Toolkit to look in");
    return *this;
  }

  Options& tools() {
    const std::map<ToolKind, std::string> help{
        {ToolKind::nvrtc, "The NVRTC library, or its toolkit's folder"},
        {ToolKind::nvcc, "Compile CUDA source with this nvcc"},
        {ToolKind::clang, "Compile CUDA source with this clang"},
        {ToolKind::opt, "The opt to run before llc, or none"},
        {ToolKind::llc, "Compile the ir path with this llc"},
        {ToolKind::ptxas, "Assemble PTX with this ptxas, or with jit for the driver's"}};
    const std::string group = "Tools (repeat an option to run a matrix)";
    list("--cuda", to_.tools.toolkits, "DIR", "A whole CUDA Toolkit: NVRTC, headers, libdevice and ptxas")
        ->group(group);
    for (const auto& [kind, text] : help) {
      const std::string name = "--" + std::string(name_of(kind));
      list(name, to_.tools.programs[kind], "PROGRAM", text)->group(group);
      list(name + "-flags", to_.tools.flags[kind], "FLAGS", "Extra flags, as in " + name + "-flags='-x -y'")
          ->group(group);
    }
    app_.add_option_function<std::string>(
            "--nvdisasm", [&tools = to_.tools](const std::string& name) { tools.nvdisasm = name; },
            "Decode machine code with this nvdisasm")
        ->type_name("PROGRAM");
    return bounded("--time-limit", to_.time_limit, "SECONDS", "How long a compiler or a kernel may take",
                   86400)
        .jobs();
  }

  Options& bounded(const std::string& name, int& target, const std::string& type, const std::string& help,
                   int most) {
    app_.add_option(name, target, help)
        ->type_name(type)
        ->check(CLI::Range(1, most).description(""))
        ->capture_default_str();
    return *this;
  }

  Options& jobs() {
    app_.add_option("-j,--jobs", to_.jobs, "How many cores to use; all by default")
        ->type_name("N")
        ->check(CLI::Range(1, 4096).description(""));
    return *this;
  }

  Options& tier(const std::string& help) {
    app_.add_option("--tier", to_.tier, help)
        ->type_name("")
        ->check(CLI::IsMember({"quick", "full"}))
        ->capture_default_str();
    return *this;
  }

  Options& seed() { return number("--seed", to_.seed, "The seed of the random cases"); }
  Options& gpu() { return value("--device", to_.device, "DEVICE", "A GPU's number"); }
  Options& device(const std::string& gpus = "A GPU's number") {
    value("--device", to_.device, "DEVICE",
          gpus + ", sass to evaluate the machine code on the CPU, or model to evaluate the PTX");
    list("--confirmed", to_.confirmed, "FILE",
         "For sass: more instruction forms that gate has confirmed; may be repeated");
    return *this;
  }

  template <class T>
  Options& number(const std::string& name, T& target, const std::string& help) {
    const auto digits_only = [](const std::string& text) {
      const bool is_number =
          !text.empty() && text.size() < 20 && text.find_first_not_of("0123456789") == std::string::npos;
      return is_number ? std::string() : "'" + text + "' is not a whole number below 10^19";
    };
    app_.add_option_function<std::string>(
            name, [&target](const std::string& text) { target = std::stoull(text); }, help)
        ->type_name("N")
        ->check(digits_only);
    return *this;
  }

  template <class T>
  Options& value(const std::string& name, T& target, const std::string& type, const std::string& help) {
    app_.add_option(name, target, help)->type_name(type);
    return *this;
  }

  Options& flag(const std::string& name, bool& target, const std::string& help) {
    app_.add_flag(name, target, help);
    return *this;
  }

 private:
  template <class T>
  CLI::Option* list(const std::string& name, std::vector<T>& target, const std::string& type,
                    const std::string& help) {
    return app_.add_option(name, target, help)->type_name(type)->allow_extra_args(false);
  }

  CLI::App& app_;
  Arguments& to_;
};

void declare_commands(CLI::App& app, Arguments& a) {
  const auto command = [&](const std::string& name, const std::string& description) {
    return Options(app, a, name, description);
  };
  command("run", "Compile, run and judge ops")
      .patterns()
      .scope()
      .tier("full adds exhaustive and structured sweeps")
      .device("A GPU's number, all to run on each")
      .seed()
      .value("--shard", a.shard, "I/N",
             "Run the Ith of N parts of about equal cost; merge joins their reports")
      .flag("--resume", a.resume, "Keep what an interrupted run with the same options had finished")
      .value("--bundle", a.bundle, "DIR", "Run the kernels of a bundle, and compile nothing")
      .value("--ledger", a.ledger, "FILE", "Use this ledger in place of the shipped one")
      .value("--save-ledger", a.save_ledger, "FILE",
             "Write the entries that vouch for this GPU's sweeps of bounded ops")
      .known_issues()
      .reports()
      .tools();
  command("compile", "Compile ops and check instruction selection; needs no GPU")
      .patterns()
      .scope()
      .tier("full compiles the sweep kernels too")
      .value("-o,--output", a.output, "DIR", "Write a bundle, to run on another machine")
      .known_issues()
      .reports()
      .tools();
  command("hunt", "Search chains of ops for miscompiles, and reduce what goes wrong")
      .words("PATTERN", "The ops that chains are made of; all if none is given", 0)
      .bounded("--seconds", a.seconds, "N", "How long to draw chains; reducing them comes on top",
               std::chrono::seconds(longest_hunt).count())
      .scope()
      .device()
      .seed()
      .known_issues()
      .reports()
      .tools();
  command("repro", "Write a folder for each finding that shows it without this suite")
      .words("REPORT", "A JSON report, then perhaps globs over the programs or known issues to write", 1)
      .value("-o,--output", a.output, "DIR", "Where the folders go; repro by default")
      .known_issues()
      .tools();
  command("diff", "Compare two reports; fails on a new failure or on lost coverage")
      .words("REPORT", "Two JSON reports: the old one, then the new", 2, 2)
      .value("--json", a.json, "FILE", "Write the differences as JSON");
  command("merge",
          "Join the reports of a run's shards or of hunts with different seeds, or give one report in "
          "another form")
      .words("REPORT", "JSON reports", 1)
      .value("-o,--output", a.output, "FILE", "The same as --json")
      .reports();
  command("list", "List ops: the name, then the CUDA names, separated by tabs")
      .patterns()
      .scope()
      .flag("--missing", a.missing, "List the toolkit's numeric intrinsics that have no test")
      .toolkit()
      .value("--json", a.json, "FILE", "Write the list as JSON, with types, targets and rules");
  command("eval", "Show what the reference allows for one case")
      .words("CASE",
             "An op or an expression, then its operands: bit patterns such as 0x3c00, or decimal numbers", 1)
      .scope()
      .known_issues()
      .value("--json", a.json, "FILE", "Write the answer as JSON");
  command("verify", "Judge results that were made elsewhere")
      .words("FILE", "Lines of 'op operand... -> result'; - is standard input", 1, 1)
      .scope()
      .known_issues()
      .reports()
      .jobs();
  command("devices", "List the GPUs")
      .value("-o,--output", a.output, "FILE", "Write a resource file for ctest --resource-spec-file");
  command("record", "Write what a GPU returns, in the format that verify reads")
      .patterns()
      .scope()
      .gpu()
      .seed()
      .number("--cases", a.cases, "How many cases for each op; 32 by default")
      .value("-o,--output", a.output, "FILE", "Where to write; standard output by default")
      .tools();
  command("gate", "Run the same machine code on a GPU and on the sass device, and compare every bit")
      .patterns()
      .scope()
      .tier("full adds every input of the special-function unit")
      .gpu()
      .seed()
      .number("--programs", a.programs,
              "How many random programs follow the quick tier; a million by default")
      .value("-o,--output", a.output, "FILE",
             "Write the instruction forms that were confirmed, for --confirmed")
      .known_issues()
      .tools();
  command("mutate", "Plant faults in the kernels, and count how many the quick tier catches")
      .patterns()
      .scope()
      .device()
      .seed()
      .number("--per-op", a.per_op, "How many faults for each op: 3 by default, 0 for all")
      .known_issues()
      .tools();
  command("ledger",
          "Make the digests that sweeps are compared with; needs no GPU, and resumes if interrupted")
      .patterns()
      .value("-o,--output", a.output, "FILE", "Write the ledger")
      .value("--ledger", a.ledger, "FILE", "Start from this ledger in place of the shipped one")
      .number("--check", a.check,
              "Make nothing: check that no entry is missing, and work out this many again")
      .seed()
      .known_issues()
      .jobs();
}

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
void refuse_overwriting(const Arguments& a) {
  std::vector<std::pair<std::string_view, fs::path>> files;
  const bool reads_words = a.command == "diff" || a.command == "merge" || a.command == "verify";
  for (const std::string& word : reads_words ? a.words : std::vector<std::string>{}) {
    if (word != "-") files.emplace_back("an input", word);
  }
  for (const fs::path& file : a.known_issues) files.emplace_back("--known-issues", file);
  for (const fs::path& file : a.confirmed) files.emplace_back("--confirmed", file);
  // `ledger` may bring a ledger up to date where it lies.
  if (!a.ledger.empty() && a.command != "ledger") files.emplace_back("--ledger", a.ledger);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(a.bundle, ignored)) {
    const fs::path& file = entry.path();
    if (file.filename() == "manifest.json" || file.extension() == ".ptx" || file.extension() == ".cubin")
      files.emplace_back("a file of the bundle", file);
  }
  if (a.command == "compile" && !a.output.empty())
    files.emplace_back("the bundle's manifest", a.output / "manifest.json");
  const fs::path journal = a.command == "run" && !a.json.empty() ? a.json.string() + ".journal" : "";
  for (const auto& [option, file] :
       std::initializer_list<std::pair<std::string_view, fs::path>>{{"--json", a.json},
                                                                    {"--junit", a.junit},
                                                                    {"--html", a.html},
                                                                    {"--output", a.output},
                                                                    {"--save-ledger", a.save_ledger},
                                                                    {"the journal", journal}}) {
    if (file.empty()) continue;
    for (const auto& [role, other] : files) {
      if (is_same_file(file, other))
        throw UserError(
            fmt::format("{} would overwrite {}, which is also {}", option, printable(file.string()), role));
    }
    files.emplace_back(option, file);
  }
}

}  // namespace

std::optional<Arguments> parse_arguments(std::span<char* const> words) {
  Arguments arguments{.typed = {words.begin(), words.end()}};
  CLI::App app("A conformance suite for NVIDIA GPU numeric intrinsics.", "intrincheck");
  app.set_version_flag("--version", "intrincheck " INTRINCHECK_VERSION);
  app.footer(
      "Exit status: 0 nothing new is wrong; 1 a failure; 2 bad usage, a bad environment, or no verdict.");
  app.require_subcommand(0, 1);
  declare_commands(app, arguments);
  try {
    app.parse(in_reverse(words));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UserError(printable(error.what()) + " (see intrincheck --help)");
  }
  if (app.get_subcommands().empty())
    throw UserError("a command is needed, such as run, compile or list (see intrincheck --help)");
  arguments.command = app.get_subcommands().front()->get_name();
  refuse_overwriting(arguments);
  return arguments;
}

}  // namespace intrincheck::cli
