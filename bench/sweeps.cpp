#include <fmt/format.h>

#include "bench/bench.hpp"
#include "harness/device/gpu/gpu.hpp"
#include "harness/judge/sweep.hpp"
#include "harness/toolchain/compiler.hpp"
#include "harness/toolchain/options.hpp"
#include "suites/data.hpp"
#include "suites/suites.hpp"

namespace intrincheck::bench {
namespace {

/// The exhaustive sweep of one op. Each way to judge it throws UserError unless it passes.
class Sweep {
 public:
  Sweep(Device& gpu, Path path, const std::string& name)
      : kernel_(plain_kernel(*suites::catalog().find(path, name))) {
    const Toolchain toolchain = make_toolchains({}, std::array{path}, {}).front();
    const Unit unit =
        compile(std::array{&kernel_}, {&toolchain, {gpu.info().arch.value()}, true}, {}).units.at(0);
    module_ = gpu.load(unit.ptx, unit.cubin);
  }

  Columns digests() { return module_->digest(0, kernel_, layout_); }
  void judge(Ledger& ledger) {
    require_pass(judge_sweep(sweep_kernel(), Prediction(kernel_, {}), ledger, none_));
  }
  void copy_and_judge() {
    std::vector<Blocks> all;
    all.reserve(layout_.block_count);
    for (std::uint32_t block = 0; block < layout_.block_count; ++block) all.push_back({block, 1});
    require_pass(judge_blocks(sweep_kernel(), layout_, all, digests(), none_));
  }

 private:
  SweepKernel sweep_kernel() const { return {&kernel_, module_.get()}; }
  void require_pass(const SweepTally& found) const {
    const Counts& counts = found.tally.counts;
    if (counts.checked + counts.unjudged != layout_.count || counts.mismatched + found.unexplained_blocks > 0)
      throw UserError(kernel_.name() + " failed");
  }

  Kernel kernel_;
  SweepLayout layout_{kernel_};
  std::unique_ptr<Module> module_;
  Columns storage_;
  StructuredInputs none_{{}, storage_};
};

}  // namespace

void time_sweeps() {
  const std::unique_ptr<Device> gpu = open_gpu(0, BuildSettings{}.time_limit);
  Ledger ledger;
  for (const std::string_view text : suites::ledgers()) ledger.add(text, "the shipped ledger");
  fmt::print("\n2^32 cases on {}\n{:<18}{:>16}{:>22}{:>22}\n", gpu->info().name, "op", "digest kernel",
             "judged by the ledger", "copied out and judged");
  for (const std::string& name : timed_ops) {
    Sweep sweep(*gpu, Path::inline_asm, name);
    const double bare = median_seconds(21, [&] { sweep.digests(); });
    const double judged = median_seconds(21, [&] { sweep.judge(ledger); });
    const double copied = median_seconds(1, [&] { sweep.copy_and_judge(); });
    fmt::print("{:<18}{:>13.2f} ms{:>19.2f} ms{:>19.0f} ms\n", name, 1e3 * bare, 1e3 * judged, 1e3 * copied);
  }
}

void time_bounded_sweeps() {
  const std::unique_ptr<Device> gpu = open_gpu(0, BuildSettings{}.time_limit);
  fmt::print("\n{:<18}{:>16}{:>22}\n", "function", "no ledger entry", "with its entry");
  for (const char* name : {"exp2f", "sinf", "erff", "lgammaf"}) {
    Sweep sweep(*gpu, Path::builtin, name);
    Ledger ledger;
    const double first = median_seconds(1, [&] { sweep.judge(ledger); });
    const double later = median_seconds(3, [&] { sweep.judge(ledger); });
    fmt::print("{:<18}{:>14.2f} s{:>19.1f} ms\n", name, first, 1e3 * later);
  }
}

}  // namespace intrincheck::bench
