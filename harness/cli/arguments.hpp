// The command line, as typed.
#pragma once

#include <chrono>
#include <span>

#include "harness/toolchain/options.hpp"

namespace intrincheck::cli {

/// The process's exit status.
enum class Exit : std::uint8_t { ok = 0, failure = 1, error = 2 };

inline constexpr std::chrono::days longest_hunt{30};

struct Arguments {
  /// All of it, to start again with.
  std::vector<std::string> typed;
  std::string command;
  /// Patterns, or the command's other positional words.
  std::vector<std::string> words;

  std::vector<std::string> paths;
  std::vector<std::string> archs;
  std::string tier = "quick";
  std::string device = "0";
  std::uint64_t seed = 1;
  bool strict = false;
  std::string shard = "1/1";
  bool resume = false;
  std::vector<fs::path> known_issues;
  std::vector<fs::path> confirmed;
  fs::path ledger;
  fs::path save_ledger;
  fs::path bundle;
  ToolOptions tools;
  int time_limit = 120;
  std::size_t jobs = 0;

  fs::path json;
  fs::path junit;
  fs::path html;
  fs::path output;

  int seconds = 60;
  std::uint64_t programs = 1'000'000;
  bool missing = false;
  std::size_t cases = 32;
  std::size_t per_op = 3;
  std::optional<std::size_t> check;
};

/// Prints the help or the version and returns nothing, if that is what was asked for. Throws UserError.
std::optional<Arguments> parse_arguments(std::span<char* const> words);

}  // namespace intrincheck::cli
