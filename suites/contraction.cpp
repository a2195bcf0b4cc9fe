// Multiplies and adds that a compiler may fuse, and the functions that it may not split.
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {

void declare_contraction(Catalog& catalog) {
  Table table(catalog, "contraction");
  table.twins("fmaf fma", "fma.rn.{f32,f64}");
  table.cuda(
      "contract{,.loop}.{f16,f16x2,bf16,f32,f64}",
      "either fused, or rounded after the multiply as well (CUDA Programming Guide, the --fmad option)",
      [](const Form& f) {
        // The loop runs once, which the compiler cannot know, and the multiply can be hoisted out of it.
        return contraction(f.type()).code(
            f.has("loop") ? "@0 = $2; for (unsigned k = 0; k < blockDim.y; ++k) @0 = $0 * $1 + @0;"
                          : "@0 = $0 * $1 + $2;");
      });
}

}  // namespace intrincheck::suites
