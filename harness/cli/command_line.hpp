// How a command declares its options, and how the command line is read.
#pragma once

#include <functional>
#include <memory>

#include "harness/cli/options.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11 names it.
class App;
}

namespace intrincheck::cli {

class Subcommand {
 public:
  struct File {
    /// The option that names it, or what it is.
    std::string role;
    fs::path path;
    bool is_written = false;
  };

  Subcommand(CLI::App& app, std::function<Exit()> action) : app_(app), action_(std::move(action)) {}

  /// The positional words.
  Subcommand& words(std::vector<std::string>& to, const std::string& name, const std::string& help, int least,
                    int most = -1);
  Subcommand& flag(const std::string& name, bool& to, const std::string& help);
  Subcommand& value(const std::string& name, const std::string& type, const std::string& help,
                    const std::function<void(const std::string&)>& take);
  Subcommand& number(const std::string& name, const std::string& help,
                     const std::function<void(std::uint64_t)>& take);
  Subcommand& seconds(const std::string& name, std::chrono::seconds& to, const std::string& type,
                      const std::string& help, std::chrono::seconds most);
  Subcommand& folder(const std::string& name, fs::path& to, const std::string& help);
  Subcommand& input(const std::string& name, fs::path& to, const std::string& help);
  /// It is refused before any work is done if it cannot be written, or is also another file of the command.
  Subcommand& output(const std::string& name, fs::path& to, const std::string& help);
  /// Other files that the command reads or writes, once its options are known.
  Subcommand& touches(std::function<std::vector<File>()> files);

  Subcommand& patterns(Selection& to);
  Subcommand& scope(Selection& to);
  Subcommand& reports(ReportOptions& to);
  Subcommand& tier(Settings& to, const std::string& help);
  Subcommand& seed(Settings& to);
  Subcommand& gpu(Settings& to);
  Subcommand& device(Settings& to, const std::string& gpus = "A GPU's number");
  Subcommand& known_issues(Settings& to);
  Subcommand& toolkit(ToolOptions& to);
  Subcommand& tools(Settings& to);
  Subcommand& jobs();

  bool was_chosen() const;
  Exit run() const;

 private:
  Subcommand& inputs(const std::string& name, std::vector<fs::path>& to, const std::string& help);

  CLI::App& app_;
  std::function<Exit()> action_;
  std::vector<std::function<std::vector<File>()>> files_;
  std::vector<const fs::path*> outputs_;
};

class CommandLine {
 public:
  CommandLine();
  ~CommandLine();
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;

  /// The options live as long as the command line.
  template <class Options>
  std::pair<Subcommand&, Options&> add(const std::string& name, const std::string& description,
                                       Exit (*action)(const Options&)) {
    const auto options = std::make_shared<Options>();
    return {add_subcommand(name, description, [options, action] { return action(*options); }), *options};
  }

  /// Runs the command that the words name, or prints the help or the version. Throws UserError.
  Exit run(std::span<char* const> words);

 private:
  Subcommand& add_subcommand(const std::string& name, const std::string& description,
                             std::function<Exit()> action);

  std::unique_ptr<CLI::App> app_;
  std::deque<Subcommand> commands_;
};

/// Files that are named by positional words. "-" is none.
std::vector<Subcommand::File> inputs_named(const std::vector<std::string>& words);

}  // namespace intrincheck::cli
