// Compilers that fail, crash, hang or lie.
#include <algorithm>

#include "harness/execute/compilation.hpp"
#include "harness/result/json.hpp"
#include "harness/toolchain/options.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

/// Compiles some ops through a ptxas that first runs `misbehaviour`.
std::map<std::string, Result> compile_through(const std::string& misbehaviour, const std::string& arch,
                                              const Command& patterns) {
  const ScratchDirectory scratch;
  const fs::path script =
      write_script(scratch / "ptxas", "[ -f module.ptx ] && { " + misbehaviour + "; }\nexec " +
                                          tool_or_skip("ptxas") + " \"$@\"");
  Command words{"compile", "--path", "asm",    "--arch",          arch, "--time-limit", "3",
                "--ptxas", script,   "--json", scratch / "r.json"};
  words.insert(words.end(), patterns.begin(), patterns.end());
  cli(words);
  std::map<std::string, Result> results;
  for (Result& result : read_report(scratch / "r.json").results) results[result.program] = result;
  return results;
}

TEST_CASE("self.toolchain.a-crash-or-hang-costs-one-verdict") {
  for (const auto& [action, message] :
       {std::pair("kill -SEGV $$", "signal 11"), std::pair("exec sleep 60", "did not finish")}) {
    auto results = compile_through(std::string("grep -q brev.b64 module.ptx && ") + action, "sm_90",
                                   {"brev.*", "popc.b32"});
    CHECK(results["brev.b32"].verdict == Verdict::pass);
    CHECK(results["popc.b32"].verdict == Verdict::pass);
    REQUIRE(results["brev.b64"].verdict == Verdict::compile_error);
    CHECK(contains(results["brev.b64"].findings.front().message, message));
  }
}

TEST_CASE("self.toolchain.a-target-must-reject-what-it-lacks-and-say-why") {
  const Command op{"min.NaN.f16"};
  CHECK(compile_through("true", "sm_75", op)["min.NaN.f16"].verdict == Verdict::unsupported);
  CHECK(compile_through("echo cubin >module.cubin; exit 0", "sm_75", op)["min.NaN.f16"].verdict ==
        Verdict::fail);
  CHECK(compile_through("grep -q NaN module.ptx && exit 1", "sm_75", op)["min.NaN.f16"].verdict ==
        Verdict::compile_error);
}

TEST_CASE("self.toolchain.a-source-error-is-laid-on-its-own-program") {
  Op broken = op_named("__popc");
  broken.code = "@0 = no_such_function($0);";
  const Context context(suites::catalog());
  Plan plan = make_plan({kernel_of("__brev"), plain_kernel(broken), kernel_of("__clz")},
                        std::array{Target{sm(90)}}, make_toolchains({}, std::array{Path::builtin}, {}));
  check_compilation(plan, context);
  const std::vector<Result> results = plan.results();
  CHECK(results[0].verdict == Verdict::pass);
  REQUIRE(results[1].verdict == Verdict::compile_error);
  CHECK(contains(results[1].findings.front().message, "no_such_function"));
  CHECK(results[2].verdict == Verdict::pass);
}

TEST_CASE("self.toolchain.repeated-options-make-a-matrix") {
  const std::string ptxas = tool_or_skip("ptxas");
  const ToolOptions options{
      {},
      {{ToolKind::ptxas, {ptxas, "jit"}}},
      {{ToolKind::ptxas, {"-O0", "-O3"}}, {ToolKind::nvrtc, {"--fmad=true", "--fmad=false"}}}};
  const std::vector<Toolchain> toolchains = make_toolchains(options, std::array{Path::builtin}, {});
  REQUIRE(toolchains.size() == 6);
  CHECK(glob_matches("nvrtc * --fmad=true + ptxas * -O0", toolchains[0].label()));
  CHECK(glob_matches("nvrtc * --fmad=false + driver-jit", toolchains[5].label()));
}

}  // namespace
}  // namespace intrincheck::test
