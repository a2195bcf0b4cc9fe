#include "harness/search/packer.hpp"

#include <algorithm>

#include "harness/emit/source.hpp"
#include "harness/search/fewest.hpp"
#include "harness/search/reduce.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/text.hpp"
#include "harness/toolchain/branches.hpp"
#include "harness/toolchain/compiler.hpp"

namespace intrincheck {
namespace {

/// A kernel takes a hundredth of this, and a module a quarter. A module that takes longer is only tried again
/// in parts.
constexpr std::chrono::seconds patience{2};
constexpr std::string_view loops =
    "the machine code branches backward, into a loop that the PTX does not have, so the kernel was not "
    "launched";

}  // namespace

Packer::Packer(Tool assembler, Arch arch, BuildSettings settings)
    : assembler_{{std::move(assembler)}}, arch_(arch), settings_(std::move(settings)) {
  settings_.time_limit = std::min(settings_.time_limit, patience);
}

Build Packer::assemble(std::span<const Program* const> programs, bool optimises) const {
  Toolchain assembler = assembler_;
  if (!optimises) assembler.stages.front().flags = {"-O0"};
  const Target target{
      arch_, std::ranges::any_of(programs, [](const Program* each) { return each->targets().specific; })};
  return build(assembler,
               emit_packs(programs, ptx_version_of(assembler_.stages.front().version).text(), target.name()),
               target, settings_);
}

std::string Packer::symptom_of(const Build& built, std::size_t kernel) {
  if (built.failed) return "ptxas: " + first_error(built.log);
  return std::string(branches_backward(built.cubin, kernel_name(kernel)) ? loops : "");
}

bool Packer::shows(const std::vector<Program>& members, const std::string& symptom) const {
  std::vector<const Program*> programs;
  programs.reserve(members.size());
  for (const Program& member : members) programs.push_back(&member);
  return symptom_of(assemble(programs), 0) == symptom;
}

void Packer::note(std::span<const Program* const> programs, const std::string& symptom) {
  // Some instructions are emulated with a loop.
  if (symptom == loops &&
      std::ranges::any_of(programs, [&](const Program* each) { return shows({*each}, symptom); }))
    return;
  std::vector<Program> members;
  for (const Program* program : programs) members.push_back(*program);
  // A stalled machine is no hang.
  if (!shows(members, symptom)) return;
  std::unique_lock lock(mutex_);
  const auto [entry, is_new] = crowds_.try_emplace(symptom, Crowd{{}, symptom, 0});
  ++entry->second.count;
  if (!is_new) return;
  lock.unlock();
  members =
      fewest(std::move(members), [&](const std::vector<Program>& fewer) { return shows(fewer, symptom); });
  lock.lock();
  entry->second.members = std::move(members);
}

void Packer::keep(const Crowd& crowd) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = crowds_.try_emplace(crowd.symptom, crowd);
  if (!is_new) ++entry->second.count;
}

void Packer::simplify(Crowd& crowd, const Vocabulary& vocabulary) const {
  for (std::size_t m = 0; m < crowd.members.size();) {
    const std::vector<Candidate> steps = smaller_than({crowd.members[m], {}}, vocabulary);
    std::vector<std::uint8_t> keeps(steps.size());
    parallel_for(steps.size(), [&](std::size_t s) {
      std::vector<Program> tried = crowd.members;
      tried[m] = steps[s].program;
      keeps[s] = shows(tried, crowd.symptom) ? 1 : 0;
    });
    if (const auto first = std::ranges::find(keeps, 1); first != keeps.end()) {
      crowd.members[m] = steps[first - keeps.begin()].program;
    } else {
      ++m;
    }
  }
}

std::vector<Crowd> Packer::take_crowds(const Vocabulary& vocabulary) {
  std::vector<Crowd> crowds;
  for (auto& [symptom, crowd] : std::exchange(crowds_, {})) crowds.push_back(std::move(crowd));
  parallel_for(crowds.size(), [&](std::size_t c) {
    if (!contains(crowds[c].symptom, "did not finish") && shows(crowds[c].members, crowds[c].symptom))
      simplify(crowds[c], vocabulary);
  });
  return crowds;
}

}  // namespace intrincheck
