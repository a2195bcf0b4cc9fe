#include "harness/search/packer.hpp"

#include <algorithm>

#include "harness/emit/source.hpp"
#include "harness/search/fewest.hpp"
#include "harness/search/reduce.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/text.hpp"
#include "harness/toolchain/compiler.hpp"
#include "harness/toolchain/cubin.hpp"

namespace intrincheck {
namespace {

/// A kernel takes a hundredth of this, and a module a quarter. A module that takes longer is only tried again
/// in parts.
constexpr std::chrono::seconds patience{2};
constexpr std::string_view hang = "did not finish";
constexpr std::string_view loops =
    "the machine code branches backward, into a loop that the PTX does not have, so the kernel was not "
    "launched";

}  // namespace

Packer::Packer(Toolchain assembler, Target target, BuildSettings settings)
    : assembler_(std::move(assembler)), target_(target), settings_(std::move(settings)) {
  settings_.time_limit = std::min(settings_.time_limit, patience);
}

Build Packer::assemble(std::span<const Program* const> programs, bool optimises, bool is_patient) const {
  using namespace std::chrono_literals;
  BuildSettings settings = settings_;
  if (hangs_ && optimises && !is_patient) settings.cutoff = 250ms + 2ms * std::ssize(programs);
  Toolchain assembler = assembler_;
  Tool& tool = assembler.stages.front();
  if (!optimises) tool.flags = {assembler.only_assembles() ? "-O0" : "-Xptxas=-O0"};
  Target target = target_;
  for (const Program* each : programs) target = std::max(target, each->targets().compiled_for(target_));
  return build(assembler,
               assembler.only_assembles()
                   ? emit_packs(programs, ptx_version_of(tool.version).text(), target.name())
                   : emit_packs_in_cuda(programs),
               target, settings);
}

bool Packer::hung(const Build& built) { return built.failed && contains(built.log, hang); }

std::vector<std::string> Packer::symptoms_of(const Build& built, std::size_t kernels) {
  std::vector<std::string> symptoms(kernels, built.failed ? "ptxas: " + first_error(built.log) : "");
  const Cubin cubin(built.cubin);
  for (std::size_t k = 0; k < kernels && !built.failed; ++k) {
    if (branches_backward(cubin, kernel_name(k))) symptoms[k] = loops;
  }
  return symptoms;
}

bool Packer::shows(const std::vector<Program>& members, const std::string& symptom, bool is_patient) const {
  std::vector<const Program*> programs;
  programs.reserve(members.size());
  for (const Program& member : members) programs.push_back(&member);
  return symptoms_of(assemble(programs, true, is_patient), 1).front() == symptom;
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
  if (contains(symptom, hang)) hangs_ = true;
  std::vector<Program> needed =
      fewest(members, [&](const std::vector<Program>& fewer) { return shows(fewer, symptom); });
  if (shows(needed, symptom, true)) members = std::move(needed);
  lock.lock();
  entry->second.members = std::move(members);
}

void Packer::keep(const Crowd& crowd) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = crowds_.try_emplace(crowd.symptom, crowd);
  if (!is_new) ++entry->second.count;
}

std::vector<Crowd> Packer::take_crowds(const Vocabulary& vocabulary) {
  std::vector<Crowd> crowds;
  for (auto& [symptom, crowd] : std::exchange(crowds_, {})) crowds.push_back(std::move(crowd));
  parallel_for(crowds.size(), [&](std::size_t c) {
    Crowd& crowd = crowds[c];
    if (contains(crowd.symptom, hang) || !shows(crowd.members, crowd.symptom)) return;
    std::vector<Candidate> members;
    members.reserve(crowd.members.size());
    for (const Program& member : crowd.members) members.push_back({member, {}});
    simplify_each(members, vocabulary,
                  [&](std::span<const Candidate> tried) { return shows(programs_in(tried), crowd.symptom); });
    crowd.members = programs_in(members);
  });
  return crowds;
}

}  // namespace intrincheck
