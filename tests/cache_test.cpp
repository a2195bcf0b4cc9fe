// The cache never stands in for a compiler that has changed.
#include "harness/support/cache.hpp"

#include <algorithm>

#include "harness/toolchain/toolkit.hpp"
#include "tests/support/helpers.hpp"

namespace intrincheck::test {
namespace {

TEST_CASE("self.cache.a-damaged-entry-is-a-miss") {
  const ScratchDirectory scratch;
  const Cache cache(scratch.path());
  const std::vector<std::string> parts{"", std::string("a\0\r\n", 4), "12\n"};
  cache.put("key", parts);
  CHECK(cache.get("key") == parts);
  CHECK_FALSE(cache.get("other"));
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(scratch.path())) {
    if (entry.is_regular_file())
      write_file(entry.path(), replace_all(read_file(entry.path(), mebibyte), "\n12\n", "\n13\n"));
  }
  CHECK_FALSE(cache.get("key"));
}

TEST_CASE("self.cache.stays-within-its-limit-and-keeps-what-is-used") {
  const ScratchDirectory scratch;
  const Cache cache(scratch.path(), mebibyte);
  for (int i = 0; i < 100; ++i) cache.put(std::to_string(i), {std::string(50'000, 'x')});
  std::uintmax_t total = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(scratch.path()))
    total += entry.is_regular_file() ? entry.file_size() : 0;
  CHECK(total <= mebibyte);
  CHECK(cache.get("99"));
}

/// Runs one builtin on the model, with a cache of its own.
class CachedRuns {
 public:
  int status(Command words, const std::string& op = "__brev") const {
    const auto options =
        std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('-'); });
    words.insert(options,
                 {"INTRINCHECK_CACHE=" + (scratch_ / "cache").string(), "run", op, "--device", "model"});
    const Finished finished = cli(words);
    UNSCOPED_INFO(finished.output);
    return finished.status;
  }
  fs::path operator/(const std::string& name) const { return scratch_ / name; }

 private:
  ScratchDirectory scratch_;
};

TEST_CASE("self.cache.sees-an-edited-header") {
  const CachedRuns runs;
  const Toolkit standard = Toolkit::standard().value();
  make_directories(runs / "cuda/lib64");
  for (const fs::directory_entry& entry : fs::directory_iterator(standard.nvrtc().value().parent_path())) {
    if (entry.path().filename().string().starts_with("libnvrtc"))
      fs::create_symlink(entry.path(), runs / "cuda/lib64" / entry.path().filename());
  }
  make_directories(runs / "cuda/include");
  for (const fs::directory_entry& entry :
       fs::directory_iterator(standard.required_include_directories().front()))
    fs::create_symlink(entry.path(), runs / "cuda/include" / entry.path().filename());
  const fs::path header = runs / "cuda/include/cuda_fp16.h";
  fs::remove(header);
  fs::copy_file(standard.required_include_directories().front() / "cuda_fp16.h", header);
  const Command toolkit{"CUDA_HOME=" + (runs / "cuda").string()};
  REQUIRE(runs.status(toolkit, "__hadd.f16") == 0);
  append_to_file(header, "#define __hadd __hsub\n");
  CHECK(runs.status(toolkit, "__hadd.f16") == 1);
}

TEST_CASE("self.cache.sees-a-new-compiler-behind-a-script") {
  const CachedRuns runs;
  const std::string llc = tool_or_skip("llc-22");
  const Command tools{"--llc", write_script(runs / "llc", "exec " + (runs / "real").string() + " \"$@\""),
                      "--opt", "none"};
  write_script(runs / "real", "exec " + llc + " \"$@\"");
  REQUIRE(runs.status(tools, "xor.i32") == 0);
  write_script(runs / "real",
               llc + " \"$@\" || exit\n[ -f module.ptx ] && sed -i s/xor.b32/or.b32/ module.ptx\nexit 0");
  CHECK(runs.status(tools, "xor.i32") == 1);
}

TEST_CASE("self.cache.sees-a-rebuilt-shared-library") {
  const ScratchDirectory scratch;
  const std::string llc = tool_or_skip("llc-22");
  const std::string library = scratch / "libpart.so";
  fs::copy_file(program_directory() / "mock-driver/libcuda.so.1", library);
  const auto entries_after_a_run = [&] {
    REQUIRE(cli({"INTRINCHECK_CACHE=" + (scratch / "cache").string(), "LD_PRELOAD=" + library, "compile",
                 "xor.i32", "--arch", "sm_90", "--llc", llc, "--opt", "none"})
                .status == 0);
    return std::ranges::count_if(fs::recursive_directory_iterator(scratch / "cache"),
                                 [](const auto& entry) { return entry.is_regular_file(); });
  };
  const auto first = entries_after_a_run();
  CHECK(entries_after_a_run() == first);
  append_to_file(library, "rebuilt");
  CHECK(entries_after_a_run() > first);
}

TEST_CASE("self.cache.sees-the-flags-in-the-environment-of-nvcc") {
  const CachedRuns runs;
  const std::string nvcc = tool_or_skip("nvcc");
  write_file(runs / "edit.h", "#include <cuda_runtime.h>\n#define __brev(x) (x)\n");
  REQUIRE(runs.status({"--nvcc", nvcc}) == 0);
  CHECK(runs.status({"NVCC_APPEND_FLAGS=-include " + (runs / "edit.h").string(), "--nvcc", nvcc}) == 1);
}

TEST_CASE("self.cache.keeps-no-failure-of-the-machine") {
  const CachedRuns runs;
  const std::string nvcc = tool_or_skip("nvcc");
  make_directories(runs / "empty");
  CHECK(runs.status({"PATH=" + (runs / "empty").string(), "--nvcc", nvcc}) == 2);
  CHECK(runs.status({"--nvcc", nvcc}) == 0);
}

TEST_CASE("self.cache.verified-cases-hide-no-changed-result") {
  const ScratchDirectory scratch;
  const Columns inputs{{1, 2, 3}};
  const auto mismatches_of = [&](std::string_view kernel, const Columns& results) {
    VerifiedCases verified(Cache(scratch.path()), Seed{1});
    const Tally tally =
        verified.judge(Judge(kernel_of(kernel), {}, false), rows_of(inputs), rows_of(results));
    verified.save();
    return tally.counts.mismatched;
  };
  for (int turn = 0; turn < 2; ++turn) {
    CHECK(mismatches_of("popc.b32", {{1, 1, 2}}) == 0);
    CHECK(mismatches_of("popc.b32", {{1, 1, 3}}) == 1);
    CHECK(mismatches_of("clz.b32", {{1, 1, 2}}) == 3);
  }
}

}  // namespace
}  // namespace intrincheck::test
