#include "harness/toolchain/flags.hpp"

#include <algorithm>

#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

/// "--ftz=true", "-ftz=true" and "-ftz true" are all {"ftz", "true"}.
struct Flag {
  std::string_view name;
  std::string_view value;

  bool is(std::initializer_list<std::string_view> names) const {
    return std::ranges::find(names, name) != names.end();
  }
  /// A switch with no value is on.
  bool is_on() const { return value != "false" && value != "0" && value != "False" && value != "FALSE"; }
  bool hands_on() const { return is({"Xptxas", "ptxas-options", "Xcuda-ptxas"}); }
};

std::vector<Flag> flags_of(const Tool& tool) {
  std::vector<Flag> flags;
  for (const std::string_view word : tool.flags) {
    const bool awaits_value = !flags.empty() && flags.back().value.empty();
    if (awaits_value && (!word.starts_with('-') || flags.back().hands_on())) {
      flags.back().value = word;
      continue;
    }
    const std::string_view text = word.substr(std::min(word.find_first_not_of('-'), word.size()));
    const auto equals = std::min(text.find('='), text.size());
    flags.push_back({text.substr(0, equals), text.substr(std::min(equals + 1, text.size()))});
  }
  return flags;
}

/// --use_fast_math changes the defaults of the other four, wherever it stands (NVCC manual 4.2.7).
void read_nvidia(const std::vector<Flag>& flags, FloatFlags& into) {
  if (std::ranges::any_of(flags, [](const Flag& flag) { return flag.is({"use_fast_math"}); }))
    into = {.ftz = true, .division = Division::fast, .precise_sqrt = false, .fast_functions = true};
  for (const Flag& flag : flags) {
    if (flag.is({"ftz"})) into.ftz = flag.is_on();
    if (flag.is({"fmad"})) into.fmad = flag.is_on();
    if (flag.is({"prec-sqrt"})) into.precise_sqrt = flag.is_on();
    if (flag.is({"prec-div"}))
      into.division =
          flag.is_on() ? Division::precise : (into.fast_functions ? Division::fast : Division::full_range);
  }
}

bool flushes(std::string_view denormal_mode) {
  return denormal_mode.starts_with("preserve-sign") || denormal_mode.starts_with("positive-zero");
}

/// `name` is that of a clang flag, less its "f" and any "no-".
void set_for_clang(std::string_view name, bool is_on, FloatFlags& into) {
  const bool is_fast = name == "fast-math";
  if (name.ends_with("-flush-denormals-to-zero")) into.ftz = is_on;

  if (is_fast || name.ends_with("-approx-transcendentals")) into.fast_functions = is_on;
  if (is_fast || name == "finite-math-only") into.assumes_no_nans = into.assumes_no_infinities = is_on;
  if (name == "honor-nans") into.assumes_no_nans = !is_on;
  if (name == "honor-infinities") into.assumes_no_infinities = !is_on;
  if (name == "signed-zeros") into.ignores_zero_signs = !is_on;
  if (is_fast || name == "unsafe-math-optimizations") into.ignores_zero_signs = is_on;
  if (is_fast || name == "unsafe-math-optimizations" || name == "approx-func" || name == "reciprocal-math" ||
      name == "associative-math")
    into.rewrites_freely = is_on;
}

void read_clang(const std::vector<Flag>& flags, FloatFlags& into) {
  for (const Flag& flag : flags) {
    if (flag.is({"ffp-contract"})) into.fmad = flag.value != "off";
    if (flag.is({"fdenormal-fp-math", "fdenormal-fp-math-f32"})) into.ftz = flushes(flag.value);
    if (flag.is({"Ofast"}) ||
        (flag.is({"ffp-model"}) && (flag.value == "fast" || flag.value == "aggressive")))
      set_for_clang("fast-math", true, into);
    const bool is_negated = flag.name.starts_with("fno-");
    if (flag.name.starts_with('f')) set_for_clang(flag.name.substr(is_negated ? 4 : 1), !is_negated, into);
  }
}

/// The flags of llc and opt, which clang takes after -mllvm.
void read_llvm(const std::vector<Flag>& flags, FloatFlags& into) {
  for (const Flag& flag : flags) {
    if (flag.is({"denormal-fp-math", "denormal-fp-math-f32"})) into.ftz = flushes(flag.value);
    if (flag.is({"nvptx-prec-sqrtf32"})) into.precise_sqrt = flag.is_on();
    if (flag.is({"nvptx-prec-divf32"}))
      into.division =
          flag.value == "0" ? Division::fast : (flag.value == "1" ? Division::full_range : Division::precise);
    if (flag.is({"enable-no-nans-fp-math"})) into.assumes_no_nans = flag.is_on();
    if (flag.is({"enable-no-infs-fp-math"})) into.assumes_no_infinities = flag.is_on();
    if (flag.is({"enable-no-signed-zeros-fp-math", "enable-unsafe-fp-math"}))
      into.ignores_zero_signs = flag.is_on();
    if (flag.is({"enable-unsafe-fp-math"})) into.rewrites_freely = flag.is_on();
  }
}

}  // namespace

std::vector<std::string> flags_for_assembler(const Tool& compiler) {
  std::vector<std::string> handed;
  const bool is_nvidia = compiler.kind == ToolKind::nvcc || compiler.kind == ToolKind::nvrtc;
  for (const Flag& flag : flags_of(compiler)) {
    if (flag.hands_on()) {
      for (const std::string_view word : split(flag.value, ",")) handed.emplace_back(word);
    }
    if (is_nvidia && flag.is({"fmad"})) handed.push_back("--fmad=" + std::string(flag.value));
    if (is_nvidia && flag.is({"G", "device-debug"})) handed.emplace_back("-g");
  }
  return handed;
}

FloatFlags float_flags_of(const Toolchain& toolchain) {
  FloatFlags found;
  for (const Tool& tool : toolchain.stages) {
    const std::vector<Flag> flags = flags_of(tool);
    if (tool.kind == ToolKind::nvrtc || tool.kind == ToolKind::nvcc) read_nvidia(flags, found);
    if (tool.kind == ToolKind::clang) read_clang(flags, found);
    if (tool.kind == ToolKind::clang || tool.kind == ToolKind::opt || tool.kind == ToolKind::llc)
      read_llvm(flags, found);
  }
  return found;
}

}  // namespace intrincheck
