// Compilers' floating-point flags, and the contracts that they document.
#include "harness/toolchain/flags.hpp"

#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

FloatFlags flags_of(ToolKind kind, std::string_view text) {
  const std::vector<std::string_view> words = split(text, " ");
  return float_flags_of({{Tool{.kind = kind, .flags = {words.begin(), words.end()}}}});
}

TEST_CASE("self.flags.each-compiler-has-its-own-spelling") {
  using enum ToolKind;
  const FloatFlags fast{
      .ftz = true, .division = Division::fast, .precise_sqrt = false, .fast_functions = true};
  for (const char* text : {"--use_fast_math", "-use_fast_math", "-O3 -use_fast_math -lineinfo"})
    CHECK(flags_of(nvcc, text) == fast);
  for (const char* text : {"-ftz=true", "--ftz true", "-ftz=false --ftz=true"})
    CHECK(flags_of(nvrtc, text) == FloatFlags{.ftz = true});
  CHECK_FALSE(flags_of(nvcc, "-ftz=false --use_fast_math").ftz);
  CHECK(flags_of(nvrtc, "-prec-div=false -prec-sqrt=false") ==
        FloatFlags{.division = Division::full_range, .precise_sqrt = false});
  CHECK(flags_of(nvcc, "-Xptxas -O0 -DFTZ=true") == FloatFlags{});
  CHECK(flags_of(clang, "-fgpu-flush-denormals-to-zero -ffp-contract=off") ==
        FloatFlags{.ftz = true, .fmad = false});
  CHECK(flags_of(clang, "-ffast-math").assumes_no_nans);
  CHECK(flags_of(llc, "-denormal-fp-math-f32=preserve-sign -nvptx-prec-divf32=1") ==
        FloatFlags{.ftz = true, .division = Division::full_range});
}

TEST_CASE("self.flags.a-right-compiler-passes-under-them") {
  tool_or_skip("nvdisasm");
  for (const std::string flags :
       {"--use_fast_math", "-ftz=true -prec-div=false -prec-sqrt=false", "--fmad=false"}) {
    Command words{"run", "--device", "sass", "--path", "builtin", "--nvrtc-flags=" + flags};
    // The first includes the others.
    if (flags != "--use_fast_math")
      words.insert(words.end(), {"f32", "cvt", "contraction", "fast_math", "math_f32"});
    const Finished finished = cli(words);
    CAPTURE(finished.output);
    CHECK(finished.status == 0);
  }
}

TEST_CASE("self.flags.a-planted-fault-still-fails-under-them") {
  tool_or_skip("nvdisasm");
  const ScratchDirectory scratch;
  struct Planted {
    std::string flags, op, edit;
  };
  for (const auto& [flags, op, edit] :
       std::vector<Planted>{{"-ftz=true", "operator*.f32", "s/mul.ftz/mul/"},
                            {"-ftz=true", "__fadd_rn", "s/add.rn/add.rz/"},
                            {"-ftz=true", "__fmaf_ieee_rn", "s/fma.rn/fma.rn.ftz/"},
                            {"-prec-div=false", "operator/.f32", "s/div.full/div.approx/"},
                            {"-prec-sqrt=false", "sqrtf", "s/sqrt.approx/rsqrt.approx/"},
                            {"--use_fast_math", "sinf", "s/sin.approx.ftz/tanh.approx/"},
                            {"--use_fast_math", "operator/.f64", "s/div.rn/div.rz/"},
                            {"--fmad=false", "contract.f32",
                             R"(s/mul.rn.f32\s+(%\w+), (%\w+), (%\w+)/mul.rz.f32 \1, \2, \3/)"}}) {
    CAPTURE(flags, op);
    Command words{"run", op, "--device", "sass", "--nvrtc-flags=" + flags};
    CHECK(cli(words).status == 0);
    words.insert(words.end(), {"--ptxas", editing_ptxas(scratch / "ptxas", edit)});
    CHECK(reported(words).report.results.at(0).counts.mismatched > 0);
  }
}

}  // namespace
}  // namespace intrincheck::test
