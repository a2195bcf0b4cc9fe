#include "suites/suites.hpp"

#include <algorithm>
#include <set>

#include "suites/ir/spelling.hpp"

namespace intrincheck::suites {

const Catalog& catalog() {
  // Never destroyed: freeing every op would take a good part of a short command's time.
  static const Catalog* const all = [] {
    auto* ops = new Catalog;
    // A family with twins comes after the one that declares their instructions.
    for (const auto declare :
         {declare_dot,         declare_integer,        declare_division,     declare_carry,
          declare_bits,        declare_logic,          declare_floating,     declare_compare,
          declare_convert,     declare_narrow_convert, declare_half,         declare_half_convert,
          declare_contraction, declare_video,          declare_simd_in_word, declare_dpx,
          declare_approximate, declare_math_exact,     declare_math_bounded, declare_atomic,
          declare_warp,        declare_tensor,         ir::declare_integers, ir::declare_floats,
          ir::declare_casts,   ir::declare_nvvm,       declare_nan_rules,    declare_flag_contracts}) {
      declare(*ops);
    }
    return ops;
  }();
  return *all;
}

std::vector<Program> select_programs(std::span<const std::string> patterns, std::span<const Path> paths) {
  std::vector<Program> programs;
  std::vector<std::string> names;
  for (const std::string& pattern : patterns) {
    if (pattern.find_first_of("(@") == std::string::npos) {
      names.push_back(pattern);
    } else {
      programs.push_back(program_named(pattern, catalog(), paths));
    }
  }
  if (names.empty() && !patterns.empty()) return programs;

  const std::vector<const Op*> ops = catalog().select(names, paths);
  for (const Op* op : ops) std::ranges::move(programs_for(*op), std::back_inserter(programs));
  std::vector<Program> expressions = regressions();
  if (std::ranges::count(paths, Path::ir) > 0)
    std::ranges::move(ir::expressions(catalog()), std::back_inserter(expressions));
  const std::set<const Op*> chosen(ops.begin(), ops.end());
  std::ranges::copy_if(expressions, std::back_inserter(programs), [&](const Program& program) {
    return std::ranges::any_of(program.ops(), [&](const Op* op) { return chosen.contains(op); });
  });
  return programs;
}

std::vector<std::pair<std::string_view, Path>> families() {
  std::vector<std::pair<std::string_view, Path>> found;
  for (const Op& op : catalog().ops()) {
    if (std::ranges::count(found, std::pair(op.family, op.path)) == 0) found.emplace_back(op.family, op.path);
  }
  return found;
}

std::vector<Program> special_function_programs(Arch arch) {
  std::vector<Program> programs;
  for (const std::string_view text :
       {"rcp.approx.ftz.f32", "rsqrt.approx.ftz.f32", "sqrt.approx.ftz.f32", "sin.approx.ftz.f32",
        "cos.approx.ftz.f32", "lg2.approx.ftz.f32", "ex2.approx.ftz.f32", "tanh.approx.f32",
        "rcp.approx.ftz.f64(shl.b64(cvt.u64.u32(a),0x20))",
        "rsqrt.approx.ftz.f64(shl.b64(cvt.u64.u32(a),0x20))"})
    programs.push_back(program_named(text, catalog(), std::array{Path::inline_asm}));
  std::erase_if(programs, [&](const Program& program) { return !program.targets().includes({arch}); });
  return programs;
}

}  // namespace intrincheck::suites
