// One operation as one path spells it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "generators/spec.hpp"
#include "harness/op/arch.hpp"
#include "harness/op/float_flags.hpp"
#include "reference/approximation.hpp"
#include "reference/outcome.hpp"

namespace intrincheck {

enum class Path : std::uint8_t { inline_asm, builtin, ir };

std::string_view name_of(Path path);
Path parse_path(std::string_view name);
std::vector<Path> all_paths();

/// What an output buffer holds before a launch.
inline constexpr Bits poison = 0xa5a5a5a5a5a5a5a5;

/// The instruction that a compiler must choose.
struct Selection {
  /// Empty where the op is library code with no one instruction behind it.
  std::string instruction;
  /// The first architecture that has the instruction. Before it, the op is emulated.
  Arch since = oldest_arch;
  /// A later one on which the header chooses to emulate it too.
  std::optional<Arch> except;
  /// Globs for the other arithmetic that may stand beside it. Anything else counts as emulation.
  std::vector<std::string> helpers;
  /// A glob for the SASS opcode that the instruction must become, where that is checked.
  std::string machine;
  /// Modifiers that the compiler's flags may add to any instruction.
  std::vector<std::string_view> optional_modifiers;
};

/// What -ftz=true does to an op with f32 operands or results.
enum class Flushing : std::uint8_t { optional, always, never };

/// How often an op is drawn for a chain.
enum class Chaining : std::uint8_t {
  often,
  rarely,  ///< It compiles to a long sequence, which is slow and which optimisers do not look into.
  never,
};

/// What an op takes and gives.
struct Signature {
  std::vector<Type> results;
  std::vector<Type> operands;
  /// An operand that must be a constant, and is tested at each of its values; or -1.
  int immediate = -1;
  /// How many threads work together on their cases.
  int threads = 1;
  Shape shape = Shape::plain;
  /// What a conversion rounds to, where that is not the format of its result.
  Format target;
};

/// Which results are right.
struct Contract {
  /// What the documents say, and where.
  std::string_view rule;
  Meaning meaning;
  /// The exact results of a toolchain that is known to depart from the meaning, for a known issue to name.
  Meaning buggy_semantics;
  /// For an op with an error bound. It judges whatever the meaning leaves open.
  std::shared_ptr<const Approximation> approximation;
  /// For one floating-point result: bounds on what the meaning leaves open.
  std::function<Interval(const Terms&)> interval;
  /// The meaning's choices among the allowed results are those that sm_90 makes.
  bool is_observed = true;
  /// A compiler may fuse it with a neighbouring multiply or add.
  bool contractible = false;
  /// For a sum: its meaning if the nth operand is a product that is not rounded. That operand is then the
  /// first factor, and one more operand is the second.
  std::vector<Meaning> fused;
  /// Its two allowed results are the fused and the unfused one, and the report says which came out.
  bool reports_fusion = false;
  /// How many of its first operands are such that a result bit depends on at most one bit of each.
  std::size_t bitwise_operands = 0;
  /// It does more with a NaN's payload than pass it on.
  bool reads_nan_payloads = false;
};

struct Op;

/// What floating-point flags make of a contract, beyond the rules that `under` has for all ops.
struct FlagRules {
  /// Changes a copy of the op to the contract that some flags document.
  std::function<void(Op&, const FloatFlags&)> adapt;
  Flushing flushing = Flushing::optional;
  /// Its meaning with subnormals flushed, if that is more than flushing its operands and results.
  Meaning flushed_meaning;
  /// In such a copy: the op as declared, and the one whose contract it has taken, if any.
  const Op* declared = nullptr;
  const Op* stands_for = nullptr;
};

/// How an op is written on one path, and which targets and compilers take that.
struct Spelling {
  Path path = Path::inline_asm;
  /// The statements that compute it, with @0, @1 for the results and $0, $1 for the operands. On the ir path,
  /// # makes a name unique.
  std::string code;
  /// On the asm path: the code is C++, which holds the inline PTX.
  bool wraps_ptx = false;
  /// On the ir path: the code has &0 or &out, the addresses of operand 0 and of the result.
  bool takes_addresses = false;
  /// The CUDA header that the code needs beyond those of its types, or on the ir path "libdevice".
  std::string_view header;
  /// What the code needs outside the kernel, and on the ir path the kernel's attributes.
  std::string declaration;
  std::string_view attributes;
  Targets targets;
  /// For earlier targets, ptxas makes an instruction that nvdisasm leaves out of its listing.
  Arch decodable_from = oldest_arch;
  /// The first release that has it: of LLVM on the ir path, and of CUDA on the others.
  std::string_view first_release;
  Selection selection;
};

// NOLINTNEXTLINE(misc-multiple-inheritance): the parts are plain records, with nothing in common.
struct Op : Signature, Contract, FlagRules, Spelling {
  /// The name in reports. A builtin that is one PTX instruction shares that instruction's name.
  std::string name;
  /// Unique on its path. An overloaded builtin has its types after a dot: "__hadd.f16".
  std::string id;
  std::string_view family;
  Chaining chaining = Chaining::often;
  /// What the forms that chains count as one kind have in common, if that is not the first word of their ids.
  std::string stem;

  /// A builtin's name without its overload.
  std::string_view cuda_name() const { return std::string_view(id).substr(0, id.find('.')); }
  /// The meaning of exact operands, cut to the widths of the results. Where it leaves a choice and the buggy
  /// semantics give an allowed result, that one comes first.
  Outcomes outcomes(const Terms& exact_operands) const;
};

/// The part of an outcome from a bit on.
Outcome cut(const Outcome& outcome, int position, int width);

}  // namespace intrincheck
