// The PTX parser and evaluator, on PTX written by hand.
#include "harness/device/ptx/model.hpp"

#include "generators/random.hpp"
#include "harness/ptx/syntax.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

/// A module whose kernel has its input in %a and its addresses in %in and %out, and stores %d at the end.
std::string module_with(const std::string& body) {
  return R"(.version 8.0
.target sm_90
.address_size 64
.const .align 8 .b8 table[8] = {1, 0, 0, 0, 7, 0, 0, 0};
.func (.param .b32 twice) double(.param .b32 x) { .reg .b32 t; ld.param.b32 t, [x]; add.s32 t, t, t; st.param.b32 [twice+0], t; ret; }
.visible .entry k0(.param .u64 in, .param .u64 .ptr .align 1 out) {
  .reg .b64 %in, %out, %w<2>; .reg .b32 %a, %d, %r<4>; .reg .b16 %h<2>; .reg .pred %p;
  ld.param.u64 %in, [in]; ld.param.u64 %out, [out];
  mov.u32 %r0, %tid.x; mul.wide.u32 %w0, %r0, 8; add.s64 %in, %in, %w0; add.s64 %out, %out, %w0;
  ld.global.u32 %a, [%in];
)" + body +
         "\n  st.global.u32 [%out], %d;\n  ret;\n}\n";
}

/// The results for the inputs 0 to 255.
Column run_module(const std::string& text) {
  Columns inputs(1);
  for (Bits i = 0; i < 256; ++i) inputs[0].push_back(i);
  static const std::unique_ptr<Device> model = open_model(suites::catalog());
  return model->load(text, "")->run(0, kernel_of("not.b32"), rows_of(inputs)).front();
}

const std::string loop =
    "mov.b32 %d, 0; $top: setp.eq.u32 %p, %a, 0; @%p bra $end; add.s32 %d, %d, %a; add.s32 %a, %a, -1; "
    "bra.uni $top; $end:";
const std::string call =
    "{ .param .b32 p; .param .b32 r; st.param.b32 [p], %a; call.uni (r), double, (p); ld.param.b32 %d, [r]; "
    "}";

TEST_CASE("self.model.branches-calls-and-memory") {
  CHECK(run_module(module_with(loop))[100] == 5050);
  CHECK(run_module(module_with(call))[21] == 42);
  CHECK(run_module(module_with("ld.global.s8 %d, [%in];"))[200] == 0xffffffc8);
  CHECK(run_module(module_with("ld.const.u32 %d, [table+4];"))[0] == 7);
  CHECK(run_module(module_with("mov.b32 {%h0, %h1}, %a; mov.b32 %d, {%h1, %h0};"))[3] == 0x30000);
  CHECK(run_module(module_with(
            ".local .align 8 .b8 s[8]; st.local.v2.u32 [s], {%a, 9}; ld.local.u32 %d, [s];"))[77] == 77);
  CHECK(run_module(module_with("add.cc.u32 %r1, %a, 0xffffff80; addc.u32 %d, 4, 0;"))[128] == 5);
  CHECK(run_module(module_with("max.NaN.ftz.f32 %d, %a, 0fBF800000;"))[1] == 0);
  CHECK(run_module(module_with("setp.lt.u32 %p, %a, 2; mov.b32 %d, 1; @!%p mov.b32 %d, 2;"))[2] == 2);
  CHECK(run_module(module_with("{ .reg .b32 %d; mov.b32 %d, 1; L: } { L: } mov.b32 %d, %a;"))[9] == 9);
}

TEST_CASE("self.model.faults-and-gaps-are-told-apart") {
  CHECK_THROWS_AS(run_module(module_with("ld.global.u32 %d, [%in+1];")), KernelFault);
  CHECK_THROWS_AS(run_module(module_with("ld.global.u32 %d, [%in+4096];")), KernelFault);
  CHECK_THROWS_AS(run_module(module_with("$again: bra $again;")), KernelFault);
  CHECK_THROWS_AS(run_module(module_with("frob.b32 %d, %a;")), CannotRun);
  CHECK_THROWS_AS(ptx::parse(module_with(std::string(100, '{'))), ptx::SyntaxError);
}

TEST_CASE("self.model.damaged-ptx-never-crashes-it") {
  const std::string original = module_with(
      call + "mov.b32 {%h0, %h1}, %a; setp.lt.u32 %p, %a, 2; @!%p ld.const.v2.u32 {%r1, %d}, [table];");
  const std::vector<std::string_view> words = split(original, " \n");
  REQUIRE(run_module(original)[21] == 7);
  std::array<int, 2> outcomes{};
  for (std::uint64_t trial = 0; trial < 6000; ++trial) {
    Random random(Seed{11}, trial);
    std::string text = original;
    for (int edit = random.between(1, 3); edit > 0; --edit) {
      const std::size_t at = random.below(text.size());
      const std::size_t length = random.below(random.one_in(4) ? 30 : 4);
      const std::string character(1, random.one_in(8)
                                         ? static_cast<char>(random.bits(8))
                                         : random.pick(std::string_view("{}[]()<>,;:|!-+@.0199 ")));
      text.replace(at, length, random.one_in(2) ? std::string(random.pick(words)) : character);
    }
    try {
      run_module(text);
      ++outcomes[0];
    } catch (const CannotRun&) {
      ++outcomes[1];
    } catch (const KernelFault&) {
      ++outcomes[1];
    }
  }
  CHECK(outcomes[0] > 100);
  CHECK(outcomes[1] > 100);
}

}  // namespace
}  // namespace intrincheck::test
