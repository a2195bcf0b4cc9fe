// The commands that need no GPU, at the usual size and at ten times that. GNU time gives the peak memory.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/bench.hpp"
#include "bench/commands.hpp"
#include "generators/cases.hpp"
#include "harness/emit/source.hpp"
#include "harness/judge/judge.hpp"
#include "harness/kernel/text.hpp"
#include "harness/result/json.hpp"
#include "harness/support/json.hpp"
#include "harness/support/scratch.hpp"
#include "harness/support/text.hpp"
#include "harness/toolchain/compiler.hpp"
#include "harness/toolchain/options.hpp"
#include "harness/vectors/verify.hpp"
#include "suites/suites.hpp"

namespace intrincheck::bench {
namespace {

/// Right results for random cases of every 40th exact op, which nothing was tuned on.
std::string vectors(std::size_t lines) {
  std::vector<const Op*> ops = suites::catalog().select({}, std::array{Path::inline_asm});
  std::erase_if(ops, [](const Op* op) { return op->approximation || op->threads > 1; });
  const std::size_t stride = 40;
  std::string text;
  for (std::size_t i = 0; i + stride <= ops.size(); i += stride) {
    const Kernel kernel = plain_kernel(*ops[i]);
    const Columns cases = Cases(kernel.spec(), Seed{99}, 1).take(lines / (ops.size() / stride));
    const Rows rows = rows_of(cases);
    const Columns results =
        Formula(Expectation(kernel, kernel.input_terms()).observed()).evaluate(rows, fastest_engine());
    for (std::size_t row = 0; row < rows.count; ++row) text += vector_line(kernel, rows, results, row) + "\n";
  }
  return text;
}

/// As if so many toolchains had given the same results.
Report repeated(Report report, std::size_t times) {
  const std::vector<Result> once = std::exchange(report.results, {});
  for (std::size_t copy = 0; copy < times; ++copy) {
    for (Result result : once) {
      result.toolchain += fmt::format(" -O{}", copy);
      report.results.push_back(std::move(result));
    }
  }
  return report;
}

/// One module of PTX from elsewhere, with its manifest.
void write_module(const fs::path& folder, std::size_t kernels) {
  const std::array path{Path::builtin};
  const Kernel kernel = kernel_named("__vadd4", suites::catalog(), path);
  const Toolchain toolchain = make_toolchains({}, path, {}).front();
  const std::string one = compile(std::array{&kernel}, {&toolchain, {sm(90)}}, {}).units.at(0).ptx;
  const std::size_t start = one.find(".visible .entry");
  std::string ptx = one.substr(0, start);
  for (std::size_t k = 0; k < kernels; ++k)
    ptx += replace_all(one.substr(start), kernel_name(0), kernel_name(k));
  make_directories(folder);
  write_file(folder / "kernels.ptx", ptx);
  const Json module{{"compiler", "bench"},
                    {"arch", "sm_90"},
                    {"ptx", "kernels.ptx"},
                    {"programs", std::vector(kernels, kernel.name())}};
  write_file(folder / "manifest.json", compact({{"format_version", 1}, {"modules", Json::array({module})}}));
}

}  // namespace

void time_host_commands() {
  const ScratchDirectory scratch;
  const auto show = [&](std::string_view what, int repeats, const Command& words) {
    Command command = suite(words);
    command.insert(command.begin(), {"time", "--format=%M", "--output", scratch / "peak"});
    const double seconds = median_seconds(repeats, [&] { run_with(scratch / "cache", command); });
    fmt::print("{:>10.1f} ms{:>7} MiB  {}\n", 1e3 * seconds,
               std::stoul(read_file(scratch / "peak", mebibyte)) / 1024, what);
  };
  const std::string report = scratch / "report.json";
  show("--help", 11, {"--help"});
  show("list", 11, {"list"});
  show("eval", 11, {"eval", "fma.rn.f32", "1", "2", "3"});
  show("compile --arch sm_90, empty cache", 1, {"compile", "--arch", "sm_90"});
  show("compile --arch sm_90, warm", 3, {"compile", "--arch", "sm_90", "--json", report});
  const Report usual = read_report(report);
  for (const std::size_t scale : {1, 10}) {
    write_file(scratch / "vectors", vectors(400'000 * scale));
    show(fmt::format("verify -j1, {} lines", with_commas(400'000 * scale)), 3,
         {"verify", "-j1", scratch / "vectors"});
    write_file(report, to_json(repeated(usual, scale)));
    const std::string results = counted(usual.results.size() * scale, "result");
    show("diff, " + results, 3, {"diff", report, report});
    show("merge --html, " + results, 3, {"merge", report, "--html", scratch / "page.html"});
    write_module(scratch / "bundle", 1000 * scale);
    show("run --bundle --device model, " + counted(1000 * scale, "kernel"), 1,
         {"run", "--bundle", scratch / "bundle", "--device", "model"});
  }
}

}  // namespace intrincheck::bench
