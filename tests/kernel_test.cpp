// Kernels: their text, and what the three printers make of them.
#include <algorithm>

#include <fmt/format.h>

#include "harness/device/ptx/model.hpp"
#include "harness/emit/source.hpp"
#include "harness/judge/interpreter.hpp"
#include "harness/result/findings.hpp"
#include "harness/toolchain/options.hpp"
#include "harness/triage/candidates.hpp"
#include "tests/support/helpers.hpp"
#include "tests/support/random_program.hpp"

namespace intrincheck::test {
namespace {

std::string program_on(Path path, std::uint64_t index) {
  const Random random(Seed{21}, index);
  if (path == Path::inline_asm)
    return random_program(random, {"add.u32", "xor.b32", "mul.lo.u32", "mul.hi.u32"}, "setp.lt.u32");
  if (path == Path::builtin)
    return random_program(random, {"__umulhi", "__vadd4", "__uhadd"}, "__hblt2.f16x2");
  return random_program(random, {"add.i32", "xor.i32", "mul.i32"}, "icmp.ult.i32");
}

std::string repeated(std::string_view text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

std::string value_of(std::string_view text, const std::vector<Bits>& inputs) {
  return joined(evaluate_case(kernel_of(text), inputs).allowed).bits;
}

TEST_CASE("self.kernel.branches-loops-and-memory-mean-what-they-say") {
  const std::string branch = "if(setp.lt.u32(a,b)){sub.u32(b,a)}else{sub.u32(a,b)}";
  CHECK(value_of(branch, {3, 10}) == "0x00000007");
  CHECK(value_of(branch, {12, 10}) == "0x00000002");

  const std::string fibonacci =
      "loop(10,x=0x0,y=0x1,n=a){m=sub.u32(n,0x1);y,add.u32(x,y),m}while(setp.ne.u32(m,0x0))";
  CHECK(value_of(fibonacci, {6}) == "0x00000008 0x0000000d 0x00000000");
  CHECK(value_of(fibonacci, {15}) == "0x00000037 0x00000059 0x00000005");

  const std::string memory =
      "store.shared.b32(0x4,a);if(b){store.shared.b8(0x5,0xee)};not.b16(load.shared.b16(c))";
  CHECK(value_of(memory, {0x11223344, 0, 4}) == "0xccbb");
  CHECK(value_of(memory, {0x11223344, 1, 37}) == "0x11bb");
  CHECK(value_of(memory, {0x11223344, 1, 8}) == "0xffff");
}

TEST_CASE("self.kernel.text-reads-back-and-so-does-each-reduction") {
  for (const Path path : all_paths()) {
    for (std::uint64_t index = 0; index < 60; ++index) {
      CAPTURE(program_on(path, index));
      const Kernel kernel = kernel_of(program_on(path, index));
      REQUIRE(kernel_of(kernel.text()) == kernel);
      for (const Candidate& step : smaller_than({kernel}, OpSampler(kernel.ops()))) {
        CAPTURE(step.kernel.text());
        REQUIRE(size_of(step.kernel) < size_of(kernel));
        REQUIRE(kernel_of(step.kernel.text()) == step.kernel);
      }
    }
  }
  CHECK(kernel_of("x=neg.s32(a); unused=abs.s32(a); add.s32(x,x)") ==
        kernel_of("add.s32(neg.s32(a),neg.s32(a))"));
}

TEST_CASE("self.kernel.damaged-text-is-read-or-refused") {
  std::array<int, 2> outcomes{};
  for (std::uint64_t trial = 0; trial < 1500; ++trial) {
    Random random(Seed{22}, trial);
    std::string text = program_on(Path::inline_asm, trial % 50);
    text.replace(random.below(text.size()), random.below(6),
                 text.substr(random.below(text.size()), random.below(6)));
    CAPTURE(text);
    const std::string error = error_of([&] {
      const Kernel kernel = kernel_of(text);
      outcomes_of(kernel.program(), kernel.input_terms());
      emit_cuda(std::array{&kernel}, false);
    });
    ++outcomes.at(error == "no error" ? 1 : 0);
  }
  CHECK(outcomes[0] > 500);
  CHECK(outcomes[1] > 40);
}

TEST_CASE("self.kernel.text-past-a-limit-is-refused") {
  const auto error_for = [](const std::string& text) { return error_of([&] { kernel_of(text); }); };
  CHECK(contains(error_for(repeated("not.b32(", 100) + "a" + repeated(")", 100)), "nests more than 64"));
  CHECK(contains(error_for("loop(65,x=a){not.b32(x)}"), "from 1 to 64"));
  CHECK(contains(error_for("loop(64,x=a){loop(64,y=x){not.b32(y)}}"), "1024"));
  CHECK(contains(error_for(repeated("not.b32(a)+++", 65)), "64"));
  CHECK(contains(error_for("if(a){t=not.b32(b);t}else{b},t1"), "'t1' is not"));
}

TEST_CASE("self.kernel.a-shared-value-is-written-once") {
  for (const std::string op : {"add.u32", "__vadd4", "add.i32"}) {
    const Kernel kernel =
        kernel_of(fmt::format("x={0}(a,a);{1}x", op, repeated(fmt::format("x={}(x,x);", op), 59)));
    const std::array kernels{&kernel};
    CHECK(kernel.text().size() < 2000);
    CHECK((kernel.path() == Path::ir ? emit_llvm(kernels) : emit_cuda(kernels, false)).text.size() < 20000);
  }
  CHECK(value_of("x=a;" + repeated("x=add.u32(x,x);", 14) + "x", {3}) == "0x0000c000");
}

std::vector<Result> run_on(std::vector<Kernel> kernels, Device& device, Target target,
                           ToolOptions options = {}) {
  const std::array paths{kernels.front().path()};
  if (paths.front() == Path::ir) options.programs[ToolKind::llc] = {tool_or_skip("llc-22")};
  Context context(suites::catalog());
  Plan plan = make_plan(std::move(kernels), {&target, 1}, make_toolchains(options, paths, {}));
  run_plan(plan, device, context, {.observed = [](const Job&, const Rows&, const Columns&) {}});
  return plan.results();
}

void check_passes(const std::vector<Result>& results) {
  for (const Result& result : results) {
    CAPTURE(result.program, result.arch, result.note,
            result.findings.empty() ? "" : result.findings.front().message);
    CHECK(result.verdict == Verdict::pass);
    CHECK(result.counts.unjudged == 0);
  }
}

TEST_CASE("self.kernel.each-printer-computes-what-the-reference-does") {
  const std::unique_ptr<Device> model = open_model(suites::catalog());
  const std::unique_ptr<Device> evaluator = evaluator_or_skip();
  for (const Path path : all_paths()) {
    std::vector<Kernel> kernels;
    for (std::uint64_t index = 0; index < 24; ++index) {
      const Kernel kernel = kernel_of(program_on(path, index));
      kernels.push_back(kernel);
      if (kernel.can_pack()) kernels.push_back(Kernel::packed(std::array{&kernel, &kernel}));
    }
    check_passes(run_on(kernels, *model, {observed_arch}));
    for (const int number : {80, 120}) check_passes(run_on(kernels, *evaluator, {sm(number)}));
  }
}

TEST_CASE("self.kernel.a-fault-in-a-branch-a-loop-or-a-store-is-caught") {
  const std::unique_ptr<Device> evaluator = evaluator_or_skip();
  const ScratchDirectory scratch;
  for (const auto& [text, edit] :
       {std::pair("if(setp.lt.u32(a,b)){popc.b32(a)}else{brev.b32(b)}", "s/popc.b32/clz.b32/"),
        std::pair("loop(8,x=a){y=mul.hi.u32(x,b);y}while(setp.gt.u32(y,0xff))", "s/setp.gt.u32/setp.ge.s32/"),
        std::pair("store.shared.b32(a,not.b32(b));load.shared.b32(c)",
                  "s/st[.]shared[.](.)32/st.shared.\\116/")}) {
    for (const std::string suffix : {"", "+++"}) {
      CAPTURE(text, suffix);
      const ToolOptions flawed{.programs = {{ToolKind::ptxas, {editing_ptxas(scratch / "ptxas", edit)}}}};
      check_passes(run_on({kernel_of(text + suffix)}, *evaluator, {observed_arch}));
      CHECK(run_on({kernel_of(text + suffix)}, *evaluator, {observed_arch}, flawed).at(0).counts.mismatched >
            0);
    }
  }
}

TEST_CASE("self.kernel.no-input-collides-with-a-name-of-the-kernel") {
  for (const std::string op : {"xor.b32", "__vadd4", "xor.i32"}) {
    std::string text = "a";
    for (char input = 'b'; input <= 'z'; ++input) text = fmt::format("{}({},{})", op, text, input);
    check_passes(run_on({kernel_of(text)}, *open_model(suites::catalog()), {observed_arch}));
  }
}

TEST_CASE("self.kernel.crowded-adds-logic-on-every-path") {
  for (const std::string text : {"not.b32(a)", "__brev(a)", "ctpop.i32(a)"}) {
    const auto has_logic_with = [&](const std::string& suffix) {
      const Kernel kernel = kernel_of(text + suffix);
      const std::array kernels{&kernel};
      return contains((kernel.path() == Path::ir ? emit_llvm(kernels) : emit_cuda(kernels, false)).text,
                      "and.pred");
    };
    CHECK(has_logic_with("@crowded"));
    CHECK_FALSE(has_logic_with(""));
    check_passes(run_on({kernel_of(text + "@crowded")}, *open_model(suites::catalog()), {observed_arch}));
  }
}

}  // namespace
}  // namespace intrincheck::test
