// Defects that are already understood. docs/known-issues.md gives the file format.
#pragma once

#include <deque>

#include "harness/device/execution.hpp"
#include "harness/kernel/kernel.hpp"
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

struct KnownIssue {
  std::string id;
  std::string summary;
  std::string evidence;
  Stage stage = Stage::undetermined;
  /// Globs over programs' names.
  std::vector<std::string> programs;
  /// Empty lists stand for all.
  std::vector<Path> paths;
  std::vector<Arch> archs;
  /// The floating-point flags that must be on.
  std::vector<bool FloatFlags::*> flags;
  std::optional<Version> first_version;
  std::optional<Version> last_version;
  /// Whether it shows only at times, by what ran before or what shares its kernel.
  bool is_unstable = false;

  /// The inputs that it covers: those for which this is not zero.
  std::optional<Program> when;
  /// A glob over ops' ids. The inputs of `when` are then the operands of any call of such an op.
  std::string operands_of;
  /// The wrong result. Without it, the op's buggy semantics, unless any will do.
  std::optional<Program> gives;
  bool gives_anything = false;
  /// If not zero, the first result is right outside these bits.
  Bits wrong_bits = 0;
  /// For a bounded op: the greatest error that it covers, in the unit of the bound.
  std::optional<float> max_error;
  /// For a failure to compile, to select or to run: a glob for a part of the message.
  std::string diagnostic;

  /// Whether one of its globs matches, whatever the setting.
  bool names(const Kernel& kernel) const;
  bool applies_in(const Setting& setting) const;
  bool covers(const Kernel& kernel, const Setting& setting) const {
    return applies_in(setting) && names(kernel);
  }
  /// The result words that the defect gives: `actual`, if it leaves a choice and that is among them. Throws
  /// UserError if the entry does not fit the program.
  Terms wrong_words(const Kernel& kernel, const Terms& inputs, const Terms& actual) const;
  Term condition(const Kernel& kernel, const Terms& inputs) const;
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
  /// neighbour. This is an entry that says so of one of the kernel's programs, or null.
  const KnownIssue* unstable_in(const Kernel& kernel, const Setting& setting) const;
  /// The entries about wrong results that cover a kernel. None covers a packed one.
  IssueList for_results(const Kernel& kernel, const Setting& setting) const;
  /// The entries about other failures that cover a program.
  IssueList for_diagnostics(const Kernel& kernel, const Setting& setting) const;
  /// The entries about kernels that a GPU's driver ends with an error.
  IssueList of_faults(const Setting& setting) const;

 private:
  IssueList matching(const Kernel& kernel, const Setting& setting, bool with_diagnostic) const;

  std::deque<KnownIssue> issues_;
  std::string fingerprint_;
};

}  // namespace intrincheck
