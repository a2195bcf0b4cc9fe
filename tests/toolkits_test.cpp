// The tool that was asked for is the one that is tested, whatever its release.
#include <algorithm>

#include "harness/toolchain/toolkit.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

TEST_CASE("self.toolkits.a-bad-choice-never-falls-back") {
  const ScratchDirectory empty;
  check_refusal({"CUDA_HOME=/nowhere/cuda", "compile", "brev.b32"}, "/nowhere/cuda");
  check_refusal({"CUDA_HOME=" + empty.path().string(), "compile", "brev.b32"}, "CUDA_HOME");
  check_refusal({"compile", "brev.b32", "--cuda", empty.path()}, "--cuda");
  for (const char* option : {"--cuda", "--nvrtc", "--nvcc", "--ptxas", "--nvdisasm"})
    check_refusal({"compile", "brev.b32", option, ""}, option);
}

TEST_CASE("self.toolkits.each-layout-is-found") {
  const ScratchDirectory scratch;
  struct Layout {
    std::string programs, libraries, headers;
  };
  for (int number = 0;
       const Layout& layout : std::vector<Layout>{
           {"bin", "lib64", "include"},
           {"bin", "targets/x86_64-linux/lib", "targets/x86_64-linux/include"},
           {"nvidia/cu13/bin", "nvidia/cu13/lib", "nvidia/cu13/include"},
           {"nvidia/cuda_nvcc/bin", "nvidia/cuda_nvrtc/lib", "nvidia/cuda_runtime/include"}}) {
    const fs::path root = scratch / std::to_string(number++);
    for (const std::string& folder : {layout.programs, layout.libraries, layout.headers})
      make_directories(root / folder);
    write_script(root / layout.programs / "ptxas", "");
    write_file(root / layout.libraries / "libnvrtc.so.13", "");
    write_file(root / layout.headers / "cuda_fp16.h", "");
    const Toolkit toolkit = Toolkit::named(root, "--cuda");
    CHECK(toolkit.program("ptxas") == root / layout.programs / "ptxas");
    CHECK(toolkit.nvrtc() == root / layout.libraries / "libnvrtc.so.13");
    CHECK(toolkit.include_directories().at(0) == root / layout.headers);
  }
}

TEST_CASE("self.toolkits.a-compiler-brings-its-own-ptxas-and-again-names-the-toolkit") {
  const std::string newest = toolkit_or_skip("13.5");
  const Reported run = reported({with_mock_driver(), "run", "__brev", "--cuda", newest, "--ptxas-flags=-O2"});
  CHECK(glob_matches("nvrtc 13.5.* + ptxas 13.5.* -O2", run.report.results.at(0).toolchain));
  CHECK(glob_matches("*again: * --cuda " + newest + "*", run.output));
  const Reported by_nvcc =
      reported({"compile", "__brev", "--arch", "sm_90", "--nvcc", newest + "/nvidia/cu13/bin/nvcc"});
  CHECK(glob_matches("nvcc 13.5.* + ptxas 13.5.*", by_nvcc.report.results.at(0).toolchain));
}

TEST_CASE("self.toolkits.targets-come-from-the-tools") {
  const std::string oldest = toolkit_or_skip("12.4");
  const std::string newest = toolkit_or_skip("13.5");
  CHECK(cli({"compile", "brev.b32", "--cuda", oldest}).status == 0);
  CHECK(cli({"compile", "brev.b32", "--cuda", oldest, "--arch", "sm_70"}).status == 0);
  CHECK(cli({"compile", "brev.b32", "--cuda", newest, "--arch", "sm_107,sm_120f"}).status == 0);
  check_refusal({"compile", "brev.b32", "--cuda", oldest, "--arch", "sm_120"}, "has no sm_120");
  check_refusal({"compile", "brev.b32", "--cuda", newest, "--arch", "sm_70"}, "has no sm_70");
  CHECK(
      cli({"compile", "xor.i32", "--llc", tool_or_skip("llc-22"), "--cuda", newest, "--arch", "sm_88,sm_110"})
          .status == 0);
}

TEST_CASE("self.toolkits.an-old-and-a-new-release-compile-every-op") {
  for (const auto& [release, targets] : {std::pair("12.4", "sm_90"), std::pair("13.5", "sm_120")}) {
    const Finished finished = cli({"compile", "--cuda", toolkit_or_skip(release), "--arch", targets});
    CAPTURE(finished.output);
    CHECK(finished.status == 0);
  }
}

TEST_CASE("self.toolkits.clang-finds-libdevice-and-packs-lanes-its-own-way") {
  const Finished finished =
      cli({"compile", "sinf", "bf16", "--path", "builtin", "--clang", tool_or_skip("clang++-22"), "--cuda",
           toolkit_or_skip("13.5"), "--arch", "sm_90,sm_110"});
  CAPTURE(finished.output);
  CHECK(finished.status == 0);
}

TEST_CASE("self.toolkits.setup-chooses-a-release-that-the-driver-runs") {
  const ScratchDirectory scratch;
  for (const auto& [driver, capability, release] :
       std::vector<std::array<std::string, 3>>{{"13.2", "9.0", "13.0\n"},
                                               {"12.4", "9.0", "12.4\n"},
                                               {"13.0", "7.0", "12.9\n"},
                                               {"12.10", "12.0", "12.10\n"},
                                               {"11.8", "8.0", "The driver runs CUDA 11.8"}}) {
    write_script(scratch / "nvidia-smi", "[ $# = 0 ] && echo '| Driver Version: 1.2  CUDA Version: " +
                                             driver + " |' || echo " + capability);
    const std::string path = "PATH=" + scratch.path().string() + ":" + environment_variable("PATH").value();
    CHECK(run_process({"env", path, source_directory / "scripts/cuda-for-driver"}, std::chrono::minutes(1))
              .output.starts_with(release));
  }
}

TEST_CASE("self.toolkits.flags-do-not-shrink-the-search") {
  tool_or_skip("nvdisasm");
  const auto chains_with = [](const std::string& flags) {
    return reported({"run", "chains", "--path", "asm", "--device", "sass", "--shard", "1/8",
                     "--nvrtc-flags=" + flags})
        .report.results.at(0)
        .chains.count;
  };
  const std::uint64_t plain = chains_with("");
  CHECK(plain > 1500);
  CHECK(chains_with("--fmad=true") == plain);
}

}  // namespace
}  // namespace intrincheck::test
