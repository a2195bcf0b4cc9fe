// The evaluator of machine code, and the gate that holds it to a GPU.
#include <algorithm>

#include "generators/random.hpp"
#include "harness/device/gate.hpp"
#include "harness/device/sass/confirmed_forms.hpp"
#include "harness/device/sass/translator.hpp"
#include "harness/toolchain/options.hpp"
#include "tests/support/corrupting_gpu.hpp"
#include "tests/support/flawed_assembler.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

bool is_known(std::string_view text) {
  static sass::Translator translator;
  const machine::Instruction instruction = translator.translate(text, {}, 0);
  return instruction.operations.empty() ||
         !std::holds_alternative<machine::Unknown>(instruction.operations.front());
}

const std::array<std::string, 10> samples{"IADD3 R0, P0, R2, -R3, RZ",
                                          "@!P1 ISETP.GE.U32.AND.EX P0, PT, R0, 0x7, PT, P2",
                                          "HFMA2.BF16_V2 R0, -R3.H0_H0, |R4|, R0",
                                          "F2FP.RELU.F16.F32.PACK_AB R0, R1, R2",
                                          "LDG.E.64 R2, desc[UR4][R2.64+0x8]",
                                          "LDC.U16 R0, c[0x0][R0+0x210]",
                                          "ATOMS.CAST.SPIN R5, [R8], R4, R5",
                                          "SHFL.BFLY PT, R0, R1, 0x1, 0x1f",
                                          "BSSY B0, 0x40",
                                          "MUFU.RCP64H R1, R3"};

TEST_CASE("self.sass.nothing-unknown-is-guessed") {
  for (const std::string& text : samples) {
    CAPTURE(text);
    CHECK(is_known(text));
    const std::string form(sass::form_in(text));
    CHECK_FALSE(is_known(replace_all(text, form, form + ".NEW")));
    CHECK_FALSE(is_known(replace_all(text, form, "X" + form)));
    CHECK_FALSE(is_known(text + ", R9"));
    CHECK_FALSE(is_known(text + ".NEW"));
    CHECK_FALSE(is_known(text.substr(0, text.find(' ', 4))));
  }
}

TEST_CASE("self.sass.damaged-text-never-crashes-the-translator") {
  std::array<int, 2> outcomes{};
  for (std::uint64_t trial = 0; trial < 20000; ++trial) {
    Random random(Seed{12}, trial);
    std::string text = random.pick(samples);
    const std::string& other = random.pick(samples);
    text.replace(random.below(text.size()), random.below(4),
                 other.substr(random.below(other.size()), random.below(6)));
    ++outcomes.at(is_known(text) ? 1 : 0);
  }
  CHECK(outcomes[0] > 1000);
  CHECK(outcomes[1] > 1000);
}

TEST_CASE("self.sass.a-damaged-cubin-never-crashes-the-evaluator") {
  const Kernel kernel = kernel_of("rem.u64");
  const Toolchain nvrtc = make_toolchains({}, std::array{Path::inline_asm}, {}).front();
  const std::string original = compile(std::array{&kernel}, {&nvrtc, {sm(80)}}, {}).units.at(0).cubin;
  const std::vector<InstructionWord> code = Cubin(original).code_of("k0");
  const std::unique_ptr<Device> device = evaluator_or_skip();
  std::vector<std::unique_ptr<Module>> modules;
  for (std::uint64_t trial = 0; trial < 3000; ++trial) {
    Random random(Seed{13}, trial);
    std::string damaged = original;
    damaged[64 + random.below(damaged.size() - 64)] = static_cast<char>(random.bits(8));
    // Other code, like another architecture in the header, would only test nvdisasm.
    if (Cubin(damaged).code_of("k0") == code) modules.push_back(device->load("", damaged));
  }
  const Columns inputs(2, Column(256, 7));
  std::array<int, 2> outcomes{};
  for (const auto& module : modules) {
    try {
      module->run(0, kernel, rows_of(inputs));
      ++outcomes[0];
    } catch (const CannotRun&) {
      ++outcomes[1];
    } catch (const KernelFault&) {
      ++outcomes[1];
    }
  }
  CHECK(outcomes[0] > 100);
  CHECK(outcomes[1] > 10);
}

/// Evaluates each `stride`th program of a recording, and returns how many of its lines it compared.
std::size_t replay_recording(const std::string& name, std::size_t stride) {
  struct Recorded {
    Columns inputs;
    Columns results;
  };
  std::map<std::string, Recorded> recorded;
  std::vector<Kernel> kernels;
  const std::string text = read_text(source_directory / "tests/data" / name, 8 * mebibyte);
  for (std::size_t number = 0; const std::string_view line : split(text, "\n")) {
    if (line.starts_with('#') || number++ % stride != 0) continue;
    const std::vector<std::string_view> words = split(line, " ");
    const auto arrow = std::ranges::find(words, "->");
    const Kernel kernel =
        kernel_named(words.front(), suites::catalog(), all_paths(), arrow - words.begin() - 1);
    // The warp-wide ops and the constant operands of a line need more than one thread's inputs.
    if (kernel.op().threads > 1 || std::ssize(kernel.inputs()) != arrow - words.begin() - 1 ||
        recorded.contains(kernel.text()))
      continue;
    const auto columns_of = [](auto word, std::span<const Type> types) {
      Columns columns;
      for (const Type type : types) {
        std::vector<Bits> value = parse_hex(*++word).value();
        value.resize(type.words());
        for (const Bits bits : value) columns.emplace_back(256, bits);
      }
      return columns;
    };
    recorded[kernel.text()] = {columns_of(words.begin(), kernel.inputs()),
                               columns_of(arrow, kernel.results())};
    kernels.push_back(kernel);
  }
  std::vector<const Kernel*> all;
  all.reserve(kernels.size());
  for (const Kernel& kernel : kernels) all.push_back(&kernel);
  const Toolchain nvrtc = make_toolchains({}, std::array{Path::inline_asm}, {}).front();
  if (nvrtc.label() != "nvrtc 13.0.88") lacks("NVRTC 13.0.88, which made the recording,");
  const std::unique_ptr<Device> device = evaluator_or_skip();
  std::size_t compared = 0;
  for (const Unit& unit : compile(all, {&nvrtc, {observed_arch}}, {}).units) {
    const std::unique_ptr<Module> module = device->load("", unit.cubin);
    for (std::size_t position = 0; position < unit.members.size(); ++position, ++compared) {
      const Kernel& kernel = kernels.at(unit.members[position]);
      const auto& [inputs, results] = recorded.at(kernel.text());
      CAPTURE(kernel.text());
      const Columns evaluated = module->run(position, kernel, {{inputs.begin(), inputs.end()}, 256});
      for (std::size_t word = 0; word < results.size(); ++word)
        CHECK(evaluated.at(word).front() == results[word].front());
    }
  }
  return compared;
}

TEST_CASE("self.sass.gives-the-recorded-bits-of-an-h100") {
  const std::array compared{replay_recording("h100.txt", 17), replay_recording("h100-miscompiled.txt", 1)};
  CHECK(compared[0] > 800);
  CHECK(compared[1] > 80);
}

TEST_CASE("self.sass.a-planted-fault-is-ptxas-s-on-every-target") {
  tool_or_skip("nvdisasm");
  const ScratchDirectory scratch;
  const fs::path ptxas = write_script(scratch / "ptxas",
                                      "case \"$*\" in *-O0*) ;; *) [ -f module.ptx ] && sed -i "
                                      "s/popc.b32/clz.b32/ module.ptx ;; esac\nexec " +
                                          tool_or_skip("ptxas") + " \"$@\"");
  const Reported run = reported(
      {"run", "__popc", "--device", "sass", "--arch", "sm_75,sm_80,sm_90,sm_100,sm_120", "--ptxas", ptxas});
  CHECK(run.status == 1);
  CHECK(contains(run.output, "No hardware was judged."));
  CHECK(glob_matches("*the machine code: * with ptxas -O0:*", run.output));
  REQUIRE(run.report.results.size() == 5);
  for (const Result& result : run.report.results) {
    const Finding& finding = result.findings.at(0);
    const auto has = [](const std::vector<std::string>& lines, const char* opcode) {
      return std::ranges::any_of(lines, [&](const std::string& line) { return contains(line, opcode); });
    };
    CHECK(result.execution == Execution::sass);
    CHECK(finding.stage == Stage::ptxas);
    CHECK(has(finding.sass, "FLO"));
    CHECK_FALSE(has(finding.sass, "S2R"));
    CHECK(has(finding.unoptimised_sass, "POPC"));
  }
}

TEST_CASE("self.sass.a-constant-bank-that-does-not-exist-is-a-finding") {
  tool_or_skip("nvdisasm");
  // With a second fault it is no known defect, so the finding has its evidence.
  const ScratchDirectory scratch;
  const Reported run =
      reported({"run", "szext.wrap.u32(a,b)@parameters", "--device", "sass", "--arch", "sm_80", "--ptxas",
                editing_ptxas(scratch / "ptxas", "s/szext.wrap/szext.clamp/")});
  CHECK(glob_matches("the result depends on c\\[*\\], which the kernel has not set",
                     run.report.results.at(0).findings.at(0).evidence));
}

TEST_CASE("self.sass.an-unknown-instruction-is-no-verdict") {
  const ScratchDirectory scratch;
  const fs::path nvdisasm =
      write_script(scratch / "nvdisasm", tool_or_skip("nvdisasm") + " \"$@\" | sed s/BREV/BREV.NEW/");
  const Finished finished = cli({"run", "brev.b32", "popc.b32", "--device", "sass", "--nvdisasm", nvdisasm});
  CHECK(finished.status == 2);
  CHECK(contains(finished.output, "the evaluator does not know BREV.NEW"));
  check_refusal({"run", "brev.b32", "--device", "sass", "--ptxas", "jit"}, "needs a GPU");
}

TEST_CASE("self.sass.a-verdict-says-whether-hardware-confirmed-its-forms") {
  tool_or_skip("nvdisasm");
  Command words{"run", "add.u64", "--path", "asm", "--device", "sass", "--arch", "sm_90,sm_120"};
  const std::vector<Result> results = reported(words).report.results;
  CHECK(results.at(0).code.unconfirmed_forms.empty());
  REQUIRE(results.at(1).code.unconfirmed_forms.contains("IADD.64/3"));

  const ScratchDirectory scratch;
  ConfirmedForms own;
  own.add(sm(120), results[1].code.unconfirmed_forms);
  write_file(scratch / "forms", "\xef\xbb\xbf" + replace_all(own.text(), "\n", " \r\n"));
  words.insert(words.end(), {"--confirmed", scratch / "forms"});
  CHECK(contains(cli(words).output,
                 "2 of 2 results used only instruction forms that sm_90 or sm_120 hardware"));
  write_file(scratch / "forms", own.text() + "IADD3/5\n");
  check_refusal(words, "expected an architecture and a form");
}

TEST_CASE("self.sass.the-gate-sees-one-bit-even-of-an-unspecified-result") {
  for (const Bits flip : {0, 4}) {
    const auto gpu = corrupting_gpu([=](Column& outputs) { outputs.at(77) ^= flip; });
    const std::unique_ptr<Device> cpu = evaluator_or_skip();
    Gate gate(*gpu, *cpu);
    Context context(suites::catalog());
    run_kernels({kernel_of("div.u32(a,0x0)")}, gate, context);
    CHECK(gate.agreement().launches == 1);
    CHECK(gate.agreement().differing == (flip == 0 ? 0 : 1));
    CHECK(gate.agreement().forms.contains("STG.E/2") == (flip == 0));
  }
  const ScratchDirectory scratch;
  const Finished finished = cli({with_mock_driver(), "gate", "brev.b32", "-o", scratch / "forms"});
  CHECK(finished.status == 1);
  CHECK(contains(finished.output, "DIFFERS  brev.b32"));
  CHECK_FALSE(fs::exists(scratch / "forms"));
}

TEST_CASE("self.sass.the-evaluator-tells-ptxas-from-the-hardware") {
  const auto stage_with = [](Device& gpu, const Kernel& kernel, const ToolOptions& options) {
    Context context(suites::catalog());
    context.evaluator = evaluator_or_skip();
    Plan plan = make_plan({kernel}, std::array{Target{observed_arch}},
                          make_toolchains(options, std::array{Path::builtin}, {}));
    run_plan(plan, gpu, context);
    return plan.jobs.front().result.findings.at(0).stage;
  };
  // Both are wrong with ptxas -O0 too.
  const ScratchDirectory scratch;
  const auto sound = corrupting_gpu([](Column&) {});
  const ToolOptions flawed{
      .programs = {{ToolKind::ptxas, {editing_ptxas(scratch / "ptxas", "s/popc.b32/clz.b32/")}}}};
  CHECK(stage_with(*sound, kernel_of("__popc"), flawed) == Stage::ptxas);
  CHECK(stage_with(*flawed_assembler(R"(popc\.b32)", "clz.b32", Flawed::always), kernel_of("__popc"), {}) ==
        Stage::hardware);
}

}  // namespace
}  // namespace intrincheck::test
