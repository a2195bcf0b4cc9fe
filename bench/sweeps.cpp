#include <fmt/format.h>

#include "bench/bench.hpp"
#include "harness/device/gpu.hpp"
#include "harness/judge/sweep.hpp"
#include "harness/toolchain/compiler.hpp"
#include "harness/toolchain/options.hpp"
#include "suites/data.hpp"
#include "suites/suites.hpp"

namespace intrincheck::bench {

void time_sweeps() {
  const std::unique_ptr<Device> gpu = open_gpu(0, BuildSettings{}.time_limit);
  const Toolchain toolchain = make_toolchains({}, std::array{Path::inline_asm}, {}).front();
  Ledger ledger;
  for (const std::string_view text : suites::ledgers()) ledger.add(text, "the shipped ledger");
  fmt::print("\n2^32 cases on {}\n{:<18}{:>16}{:>22}{:>22}\n", gpu->info().name, "op", "digest kernel",
             "judged by the ledger", "copied out and judged");

  for (const std::string& name : timed_ops) {
    const Program program = plain_program(*suites::catalog().find(Path::inline_asm, name));
    const Unit unit =
        compile(std::array{&program}, {&toolchain, {gpu->info().arch.value()}, true}, {}).units.at(0);
    const std::unique_ptr<Module> module = gpu->load(unit.ptx, unit.cubin);
    const SweepKernel kernel{&program, module.get()};
    const Prediction prediction(program, {});
    const SweepLayout& layout = prediction.layout();
    if (!ledger.find(prediction.key())) throw UserError("the shipped ledger has no entry for " + name);
    Columns storage;
    StructuredInputs none({}, storage);
    const auto require_pass = [&](const SweepTally& found) {
      if (found.tally.counts.checked != layout.count ||
          found.tally.counts.mismatched + found.unexplained_blocks > 0)
        throw UserError(name + " failed");
    };

    Columns digests;
    const double bare = median_seconds(21, [&] { digests = module->digest(0, program, layout); });
    const double judged =
        median_seconds(21, [&] { require_pass(judge_sweep(kernel, Prediction(program, {}), ledger, none)); });
    std::vector<Blocks> all;
    all.reserve(layout.block_count);
    for (std::uint32_t block = 0; block < layout.block_count; ++block) all.push_back({block, 1});
    const double copied =
        median_seconds(1, [&] { require_pass(judge_blocks(kernel, layout, all, digests, none)); });
    fmt::print("{:<18}{:>13.2f} ms{:>19.2f} ms{:>19.0f} ms\n", name, 1e3 * bare, 1e3 * judged, 1e3 * copied);
  }
}

}  // namespace intrincheck::bench
