// Defects that are already understood. docs/known-issues.md gives the file format.
#pragma once

#include <deque>

#include "harness/device/execution.hpp"
#include "harness/kernel/pattern.hpp"
#include "harness/op/catalog.hpp"
#include "harness/toolchain/toolchain.hpp"

namespace intrincheck {

/// Where between source and result a defect lies.
enum class Stage : std::uint8_t { undetermined, front_end, llvm, ptxas, driver_jit, hardware };

std::string_view name_of(Stage stage);
std::optional<Stage> parse_stage(std::string_view name);

/// The circumstances of a result, as far as they are known.
struct Setting {
  Path path = Path::inline_asm;
  /// What the code was compiled for.
  std::optional<Arch> target;
  /// The GPU that ran it, or whose units a CPU device imitates. Empty where it did not run.
  std::optional<Arch> hardware;
  /// Null where the tools are not known, as for recorded results.
  const Toolchain* toolchain = nullptr;
  /// The release of the driver's JIT, if that made the machine code.
  std::optional<Version> jit;
  FloatFlags flags;
  Execution execution = Execution::none;
};

/// The release of what plays this stage. Empty if nothing does; without numbers if its release does not
/// count.
std::optional<Version> version_at(Stage stage, const Setting& setting);

enum class DefectKind : std::uint8_t { wrong_code, crash, undocumented_form, wrong_document };
/// The highest level of source that is known to show a defect.
enum class SourceLevel : std::uint8_t { cuda, llvm_ir, ptx };

inline constexpr std::array<std::string_view, 4> defect_kind_names{"wrong-code", "crash", "undocumented",
                                                                   "wrong-document"};
inline constexpr std::array<std::string_view, 3> reach_names{"cuda", "llvm-ir", "ptx"};

/// What all the ways in which a defect shows have in common.
struct Defect {
  std::string id;
  std::string summary;
  std::string evidence;
  Stage stage = Stage::undetermined;
  DefectKind kind = DefectKind::wrong_code;
  SourceLevel reach = SourceLevel::ptx;
  /// What its users can do.
  std::string workaround;
  std::vector<Kernel> examples;
  /// A case of the first example that goes wrong, where few do.
  std::vector<Bits> example_inputs;
  /// Whether it shows only at times, by what ran before or what shares its kernel.
  bool is_unstable = false;

  /// The floating-point flags that must be on.
  std::vector<bool FloatFlags::*> flags;
  /// From this release on, the same fault is a new failure.
  std::optional<Version> fixed_in;
  /// Where it has been seen. Empty stands for all. Only an entry without patterns is limited to that.
  std::optional<Version> first_version;
  std::optional<Version> last_version;
  std::vector<Arch> archs;

  bool has_example(const Kernel& kernel) const;
};

/// One way in which a defect shows.
struct KnownIssue : Defect {
  /// An entry has either these, or in format 1 globs over programs' names.
  std::vector<Pattern> patterns;
  std::vector<std::string> programs;
  /// Empty for all.
  std::vector<Path> paths;

  /// The cases that it covers: those for which this is not zero.
  std::optional<Program> when;
  /// In format 1: a glob over ops' ids. The inputs of `when` are then the operands of any call of such an op.
  std::string operands_of;
  /// The wrong result. Without it, the op's buggy semantics, unless the entry names no result.
  std::optional<Program> gives;
  bool names_result = true;
  /// If not zero, the first result is right outside these bits.
  Bits wrong_bits = 0;
  /// For a bounded op: the greatest error that it covers, in the unit of the bound.
  std::optional<float> max_error;
  /// For a failure to compile, to select or to run: a glob for a part of the message.
  std::string diagnostic;

  std::vector<Match> matches(const Kernel& kernel) const;
  /// Whether a pattern or a glob matches, whatever the setting.
  bool names(const Kernel& kernel) const;
  /// Whether it excuses a kernel only once that is right with what the patterns mark taken away.
  bool needs_cure() const { return !patterns.empty() && patterns.front().has_mark(); }
  /// Later ops may spread the wrong bits, so this is 0 unless a match gives the first result.
  Bits wrong_bits_in(const Kernel& kernel) const;
  bool has_message(const std::string& message) const;

  bool applies_in(const Setting& setting) const;
  /// Whether it has been seen on this target, in this release or an earlier one.
  bool is_expected_in(const Setting& setting) const;
  /// Whether it is worth telling that it did not show in this kernel.
  bool is_expected_of(const Kernel& kernel, const Setting& setting) const;
};

using IssueList = std::vector<const KnownIssue*>;

class KnownIssues {
 public:
  /// Adds the entries of a TOML file. Throws UserError, naming the origin and the line.
  void add(std::string_view text, std::string_view origin, const Catalog& catalog);
  void add_file(const fs::path& file, const Catalog& catalog);

  const std::deque<KnownIssue>& all() const { return issues_; }
  /// Differs between any two sets of files that differ.
  const std::string& fingerprint() const { return fingerprint_; }
  /// Machine code that uses registers which are not its own can go wrong at any time, and can spoil any
  /// neighbour. These are the entries that say so of one of the kernel's programs.
  IssueList unstable_in(const Kernel& kernel, const Setting& setting) const;
  /// The entries that tell from a kernel's results alone whether they are theirs.
  IssueList for_results(const Kernel& kernel, const Setting& setting) const;
  /// The other entries about wrong results.
  IssueList needing_cure(const Kernel& kernel, const Setting& setting) const;
  /// The entries about other failures.
  IssueList for_diagnostics(const Kernel& kernel, const Setting& setting) const;
  /// The entries about kernels that a GPU's driver ends with an error.
  IssueList of_faults(const Setting& setting) const;

 private:
  IssueList matching(const Kernel& kernel, const Setting& setting,
                     const std::function<bool(const KnownIssue&)>& is_wanted) const;

  std::deque<KnownIssue> issues_;
  std::string fingerprint_;
};

}  // namespace intrincheck
