// Expressions that released compilers get wrong, or that must never be rewritten.
#include "harness/kernel/text.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {

std::vector<Kernel> regressions() {
  constexpr std::array texts{
      // An explicit rounding forbids fusing.
      "add.rn.f16(mul.rn.f16(a,b),c)",
      "add.rn.f32(mul.rn.f32(a,b),c)",
      "add.rn.f64(mul.rn.f64(a,b),c)",
      "add.rn.f32x2(mul.rn.f32x2(a,b),c)",
      "__fadd2_rn(__fmul2_rn(a,b),c)",
      "__hadd_rn.f16(__hmul_rn.f16(a,b),c)",
      "__hadd_rn.bf16(__hmul_rn.bf16(a,b),c)",
      "__fadd_rn(__fmul_rn(a,b),c)",
      "__dadd_rn(__dmul_rn(a,b),c)",
      "nvvm.add.rn.f(nvvm.mul.rn.f(a,b),c)",
      "nvvm.add.rn.d(nvvm.mul.rn.d(a,b),c)",
      // ptxas loses the negation when it joins two maxima.
      "max.s32(max.s32(a,neg.s32(a)),b)",
      "__vimax3_s32(a,operator-.unary.s32(a),b)",
      // ptxas widens a 16-bit result before it has wrapped.
      "cvt.s32.s16(abs.s16(cvt.u16.u32(a)))",
      "cvt.s32.s16(neg.s16(cvt.u16.u32(a)))",
      "ssub.sat.i16(0x0,a)",
      // ptxas drops a packed add whose result is narrowed.
      "add.s16x2(cvt.u32.u16(cvt.u16.u32(add.s16x2(0x9,a))),a)",
      // ptxas converts, where it should cut, the low byte of a bf16.
      "cast.u8.u32(cast.s32.u16(__bfloat16_as_ushort(__float2bfloat16_rn(a))))",
      "cvt.rn.bf16.f32(a)@byte-stores",
      // Only some targets show these.
      "szext.wrap.u32(a,b)@parameters",
      "cvt.u32.u64(shr.u64(neg.s64(a),0x20))@parameters",
      "cast.u32.u64(operator>>.s64(operator-.unary.s64(a),0x20))@parameters",
      "operator>>.u32(__vsubus2(a,b),0x1f)",
      // LLVM extracts the field without its sign.
      "ashr.exact.i32(and.i32(a,0xfffff000),0x11)",
  };
  std::vector<Kernel> kernels;
  kernels.reserve(texts.size());
  for (const char* text : texts) kernels.push_back(kernel_named(text, catalog(), all_paths()));
  return kernels;
}

}  // namespace intrincheck::suites
