#include "suites/suites.hpp"

#include <algorithm>
#include <set>

#include "harness/kernel/text.hpp"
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
          ir::declare_casts,   ir::declare_nvvm,       declare_nan_rules,    declare_flag_contracts,
          declare_open_values}) {
      declare(*ops);
    }
    return ops;
  }();
  return *all;
}

std::vector<Kernel> select_kernels(std::span<const std::string> patterns, std::span<const Path> paths) {
  std::vector<Kernel> kernels;
  std::vector<std::string> names;
  for (const std::string& pattern : patterns) {
    if (!is_kernel_text(pattern)) {
      names.push_back(pattern);
    } else {
      kernels.push_back(kernel_named(pattern, catalog(), paths));
    }
  }
  if (names.empty() && !patterns.empty()) return kernels;

  const std::vector<const Op*> ops = catalog().select(names, paths);
  for (const Op* op : ops) std::ranges::move(kernels_for(*op), std::back_inserter(kernels));
  std::vector<Kernel> expressions = regressions();
  if (std::ranges::count(paths, Path::ir) > 0)
    std::ranges::move(ir::expressions(catalog()), std::back_inserter(expressions));
  const std::set<const Op*> chosen(ops.begin(), ops.end());
  std::ranges::copy_if(expressions, std::back_inserter(kernels), [&](const Kernel& kernel) {
    return std::ranges::any_of(kernel.ops(), [&](const Op* op) { return chosen.contains(op); });
  });
  return kernels;
}

std::vector<std::pair<std::string_view, Path>> families() {
  std::vector<std::pair<std::string_view, Path>> found;
  for (const Op& op : catalog().ops()) {
    if (std::ranges::count(found, std::pair(op.family, op.path)) == 0) found.emplace_back(op.family, op.path);
  }
  return found;
}

std::vector<Kernel> special_function_kernels(Arch arch) {
  std::vector<Kernel> kernels;
  for (const std::string_view text :
       {"rcp.approx.ftz.f32", "rsqrt.approx.ftz.f32", "sqrt.approx.ftz.f32", "sin.approx.ftz.f32",
        "cos.approx.ftz.f32", "lg2.approx.ftz.f32", "ex2.approx.ftz.f32", "tanh.approx.f32",
        "rcp.approx.ftz.f64(shl.b64(cvt.u64.u32(a),0x20))",
        "rsqrt.approx.ftz.f64(shl.b64(cvt.u64.u32(a),0x20))"})
    kernels.push_back(kernel_named(text, catalog(), std::array{Path::inline_asm}));
  std::erase_if(kernels, [&](const Kernel& kernel) { return !kernel.targets().includes({arch}); });
  return kernels;
}

}  // namespace intrincheck::suites
