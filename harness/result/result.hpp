// What a command found. docs/reports.md gives the JSON form.
#pragma once

#include <map>
#include <set>

#include "harness/judge/judge.hpp"

namespace intrincheck {

enum class Verdict : std::uint8_t { pass, fail, compile_error, known, unsupported, not_run };

inline constexpr std::array all_verdicts{Verdict::pass,  Verdict::fail,        Verdict::compile_error,
                                         Verdict::known, Verdict::unsupported, Verdict::not_run};

std::string_view name_of(Verdict verdict);
constexpr bool is_failure(Verdict verdict) {
  return verdict == Verdict::fail || verdict == Verdict::compile_error;
}

/// Bits in hexadecimal, or a phrase such as "any NaN", with the number that they stand for.
struct Shown {
  std::string bits;
  std::string meaning;

  friend bool operator==(const Shown&, const Shown&) = default;
};

/// How a kernel fails.
enum class Symptom : std::uint8_t {
  wrong_result,
  rejected,
  compiler_crash,
  compiler_hang,
  fault,
  kernel_hang,
  endless_loop,  ///< Seen in the machine code, so the kernel was not launched.
  other,         ///< Such as the wrong choice of instruction.
};

std::string_view name_of(Symptom symptom);
std::optional<Symptom> parse_symptom(std::string_view name);
constexpr bool is_compile_error(Symptom symptom) {
  return symptom >= Symptom::rejected && symptom <= Symptom::compiler_hang;
}

/// A failure, apart from any wrong case.
struct Problem {
  Symptom symptom = Symptom::wrong_result;
  Stage stage = Stage::undetermined;
  std::string message;
  /// That of a crash.
  int signal = 0;

  friend bool operator==(const Problem&, const Problem&) = default;
};

/// One wrong case, or one failure that has no case.
struct Finding : Problem {
  std::vector<std::string> ops;
  std::string program;
  std::vector<Shown> operands;
  Shown expected;
  Shown actual;
  /// The id of the known issue, if it is one.
  std::string known;
  /// How many cases it stands for, or from a search how many chains.
  std::uint64_t count = 1;
  /// Its result varies from run to run.
  bool is_unstable = false;
  /// How the stage was found.
  std::string evidence;
  /// From a search: other reduced programs that are taken to show the same defect.
  std::vector<std::string> variants;
  /// From a tier's chains: for the program and each variant, a hash of each chain that was reduced to it.
  std::map<std::string, std::vector<std::uint32_t>> origins;
  /// The sum of a hash of each quick case that it stands for, or 0.
  std::uint64_t fingerprint = 0;
  /// The instructions that compute the wrong result, and those that ptxas -O0 makes of the same PTX.
  std::vector<std::string> sass;
  std::vector<std::string> unoptimised_sass;

  friend bool operator==(const Finding&, const Finding&) = default;
};

/// How near a bounded op came to its exact results.
struct Accuracy {
  /// The bound and its domain.
  std::string documented;
  /// The worst error, with its unit, and the inputs that gave it.
  std::string worst;
  std::vector<std::string> at;
  /// Whether that case has a bound, and the error as a share of it, or else in ulps.
  bool is_bounded = false;
  double severity = 0;
  /// The greatest share of the bound in each bin of `Errors`, in hundredths.
  std::vector<int> profile;

  friend bool operator==(const Accuracy&, const Accuracy&) = default;
};

/// What a result is about.
struct Subject {
  std::string op;
  /// The op's id, or the kernel's text.
  std::string program;
  std::string family;
  Path path = Path::inline_asm;
  /// Empty for recorded results of no stated architecture.
  std::string arch;
  std::string toolchain;
  /// The GPU's number, where a run used several.
  std::string device;
  std::string rule;

  friend bool operator==(const Subject&, const Subject&) = default;
};

/// From a search.
struct ChainCounts {
  /// How many chains it judged, or how many came down to this program.
  std::uint64_t count = 0;
  /// How many of those that it judged failed.
  std::uint64_t failed = 0;
  /// Those with an op that is known to be wrong alone, and those that the device could not run.
  std::uint64_t left_out = 0;
  std::uint64_t not_run = 0;

  friend bool operator==(const ChainCounts&, const ChainCounts&) = default;
};

/// What the toolchain made of a kernel.
struct CompiledCode {
  /// "native", "emulated" or "library", with the instructions of the PTX and, if asked for, of the machine
  /// code.
  std::string lowering;
  std::vector<std::string> instructions;
  std::vector<std::string> machine_code;
  /// On the sass device: the forms of instruction that it executed, and that no GPU has confirmed.
  std::set<std::string> unconfirmed_forms;

  friend bool operator==(const CompiledCode&, const CompiledCode&) = default;
};

/// The verdict on one kernel, for one target and one toolchain.
struct Result : Subject {
  Execution execution = Execution::none;
  Verdict verdict = Verdict::not_run;
  Counts counts;
  ChainCounts chains;
  /// The compiler made something that the device could not run, so a defect may have gone unseen.
  bool is_output_unjudged = false;
  std::string note;
  CompiledCode code;
  /// A hash of the results of the quick cases, which shows any changed bit between two runs with one seed.
  std::string fingerprint;
  /// The digests of its sweep, which do the same for any two runs.
  std::string digest;
  std::optional<Accuracy> accuracy;
  std::vector<Finding> findings;
  /// A case that is allowed but not as observed.
  std::optional<Finding> drift;
  /// Known issues that should have shown here and did not.
  std::vector<std::string> unexpected_passes;

  friend bool operator==(const Result&, const Result&) = default;
};

struct GpuRecord {
  std::string name;
  std::string arch;

  friend bool operator==(const GpuRecord&, const GpuRecord&) = default;
};

/// One of `count` parts of a run, counted from 1.
struct Shard {
  std::size_t number = 1;
  std::size_t count = 1;

  friend bool operator==(const Shard&, const Shard&) = default;
};

struct Environment {
  std::string suite_version;
  std::string command;
  /// Empty unless hardware ran the kernels.
  std::vector<GpuRecord> gpus;
  std::string driver;
  std::string driver_cuda;
  std::vector<std::string> tools;
  /// For the sass device: its disassembler, and the architectures of the GPUs that it has been compared with.
  std::string disassembler;
  std::vector<std::string> confirmed_on;
  /// The folders that the tools took their headers and libdevice from.
  std::vector<std::string> toolkits;
  /// The options that choose what is run, which `again:` lines repeat.
  std::vector<std::string> flags;
  std::vector<std::string> patterns;
  std::string tier;
  std::uint64_t seed = 0;
  /// Those of the other hunts that were merged with this one.
  std::vector<std::uint64_t> more_seeds;
  Shard shard;
  /// A hash of all that the whole run does, by which its shards and its journal know each other.
  std::string plan;

  friend bool operator==(const Environment&, const Environment&) = default;
};

struct Report {
  Environment environment;
  std::vector<Result> results;
  /// The summary of each known issue that a result names.
  std::map<std::string, std::string> known_issues;
  /// False if the run was cut short.
  bool complete = true;
  /// A shard that got none of its run's work.
  bool is_empty_shard = false;
  double seconds = 0;
  /// The tools behind each label that a result has for its toolchain. PTX from elsewhere may have none.
  std::map<std::string, Toolchain> toolchains;
};

/// The name of the search, as a pattern, and in reports as a family and as the program that stands for all
/// chains.
inline constexpr std::string_view chains_family = "chains";

/// What tells a result from the others of its report.
std::string key_of(const Result& result);

}  // namespace intrincheck
