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

/// How the evidence of a finding begins whose result varies from run to run.
inline constexpr std::string_view unstable_evidence = "unstable";

/// The message of a known issue that only a sweep showed.
inline constexpr std::string_view predicted_digest =
    "the sweep's digest is the one that the known issue predicts";

/// One wrong case, or one failure that has no case.
struct Finding {
  std::vector<std::string> ops;
  std::string program;
  std::vector<Shown> operands;
  Shown expected;
  Shown actual;
  /// For a failure without a case: what went wrong.
  std::string message;
  Stage stage = Stage::undetermined;
  /// The id of the known issue, if it is one.
  std::string known;
  /// How many cases it stands for, or from a search how many chains.
  std::uint64_t count = 1;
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

/// The verdict on one program, for one target and one toolchain.
struct Result {
  std::string op;
  /// The op's id, or the expression.
  std::string program;
  std::string family;
  Path path = Path::inline_asm;
  /// Empty for recorded results of no stated architecture.
  std::string arch;
  std::string toolchain;
  /// The GPU's number, where a run used several.
  std::string device;
  Execution execution = Execution::none;
  Verdict verdict = Verdict::not_run;
  Counts counts;
  /// From a search: how many chains it judged, or how many came down to this program.
  std::uint64_t chains = 0;
  /// How many of those that it judged failed.
  std::uint64_t chains_failed = 0;
  /// The chains with an op that is known to be wrong alone, and those that the device could not run.
  std::uint64_t chains_left_out = 0;
  std::uint64_t chains_not_run = 0;
  /// The compiler made something that the device could not run, so a defect may have gone unseen.
  bool is_output_unjudged = false;
  std::string note;
  std::string rule;
  /// "native", "emulated" or "library", with the instructions of the PTX and, if asked for, of the machine
  /// code.
  std::string lowering;
  std::vector<std::string> instructions;
  std::vector<std::string> machine_code;
  /// On the sass device: the forms of instruction that it executed, and that no GPU has confirmed.
  std::set<std::string> unconfirmed_forms;
  /// A hash of the results of the quick cases, which shows any changed bit between two runs with one seed.
  std::string fingerprint;
  /// The digests of its sweep, which do the same for any two runs.
  std::string digest;
  std::optional<Accuracy> accuracy;
  std::vector<Finding> findings;
  /// A case that is allowed but not as observed.
  std::optional<Finding> drift;
  /// Known issues that should have shown here and did not.
  std::vector<std::string> spared;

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
};

/// The name of the search, as a pattern, and in reports as a family and as the program that stands for all
/// chains.
inline constexpr std::string_view chains_family = "chains";

/// Stands between the programs of a result that needs several in one kernel.
inline constexpr std::string_view crowd_separator = "+++";

/// What tells a result from the others of its report.
std::string key_of(const Result& result);

struct Summary {
  Counts counts;
  std::map<Verdict, std::uint64_t> verdicts;
  /// The known issues that showed, each with the number of results that it showed in.
  std::map<std::string, std::uint64_t> known;
  /// The known issues that should have shown, and nowhere did.
  std::vector<std::string> stopped_failing;
  bool judged_hardware = false;
  /// How many results the compiler's output kept from being judged.
  std::uint64_t unjudged_outputs = 0;

  std::uint64_t count(Verdict verdict) const { return verdicts.contains(verdict) ? verdicts.at(verdict) : 0; }
  std::uint64_t failures() const { return count(Verdict::fail) + count(Verdict::compile_error); }
};

Summary summarize(std::span<const Result> results);

enum class Conclusion : std::uint8_t { pass, fail, no_verdict };

/// A pass needs a whole run that judged something, found nothing new, and skipped nothing because of what a
/// compiler made. With `strict`, a known issue or a result that was not run fails it too.
Conclusion conclude(const Report& report, bool strict);

/// Why a report without failures is no pass. Empty if it is one.
std::string why_no_verdict(const Report& report, const Summary& summary);

/// Which of a report's toolchains a result's defect shows with, and which not.
struct Reach {
  std::vector<std::string> affected;
  std::vector<std::string> unaffected;
};

/// For each result that has a finding and was tried with several toolchains.
std::map<const Result*, Reach> reach_of(std::span<const Result> results);

/// Fills in `known_issues`.
void name_known_issues(Report& report, const KnownIssues& issues);

}  // namespace intrincheck
