#include "harness/search/screen.hpp"

#include <algorithm>
#include <map>

#include "harness/emit/cuda_statements.hpp"
#include "harness/emit/source.hpp"
#include "harness/search/chain_inputs.hpp"
#include "harness/support/parallel.hpp"
#include "harness/toolchain/branches.hpp"
#include "harness/toolchain/options.hpp"

namespace intrincheck {
namespace {

Columns inputs_for(const Candidate& candidate) {
  const bool is_launched_singly = candidate.program.surroundings().feed == Feed::parameters;
  return chain_inputs(candidate.program, is_launched_singly ? pack_cases / 2 : pack_cases, candidate.hint);
}

Rows rows_for(const Columns& inputs) { return inputs.empty() ? Rows{.count = pack_cases} : rows_of(inputs); }

/// C and LLVM may do anything with a kernel whose every case is undefined.
bool specifies_nothing(const Candidate& candidate) {
  const Program& program = candidate.program;
  const Formula specified({!Expectation(program, program.input_terms()).is_unspecified(), 1});
  return specified.sum_products(rows_for(inputs_for(candidate)), fastest_engine()).front() == 0;
}

Trial judged(const Program& program, const Columns& inputs, const Columns& results) {
  Tally tally = Judge(program, {}, false).judge(rows_for(inputs), rows_of(results), fastest_engine());
  if (!tally.wrong.empty()) return {Trial::State::wrong, tally.counts, std::move(tally.wrong.front().inputs)};
  return {tally.counts.checked > 0 ? Trial::State::right : Trial::State::unjudged, tally.counts};
}

}  // namespace

Screen::Screen(Device& device, const Toolchain& toolchain, Arch arch, BuildSettings settings)
    : device_(device), toolchain_(toolchain), arch_(arch), settings_(std::move(settings)) {
  if (!device.info().is_hardware()) return;
  if (toolchain.stages.back().kind == ToolKind::driver_jit) {
    assembler_ = {
        {{.kind = ToolKind::driver_jit, .version = Version::parse(device.info().cuda).value_or(Version{})}}};
  } else if (const auto ptxas = ptxas_for(toolchain, settings_.cache)) {
    assembler_ = {{*ptxas}};
  }
}

bool Screen::packs(const Program& program) const {
  return assembler_ && program.path() == Path::inline_asm && program.surroundings().are_plain();
}

std::size_t Screen::batch_size(const Program& program) const {
  return packs(program) ? 24 * pack_size : (program.path() == Path::ir ? 64 : 128);
}

std::vector<Trial> Screen::try_all(std::span<const Candidate> candidates) const {
  std::vector<Trial> trials(candidates.size());
  // Those that need the slow headers go first.
  std::map<std::tuple<bool, bool, bool>, std::vector<Entry>, std::greater<>> groups;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const Program* const program = &candidates[i].program;
    const bool has_headers = program->path() == Path::builtin && !cuda_includes({&program, 1}).empty();
    groups[{has_headers, !packs(*program), program->targets().specific}].push_back(
        {&candidates[i], &trials[i]});
  }
  std::vector<std::span<const Entry>> modules;
  for (const auto& [key, group] : groups) {
    const std::size_t most = batch_size(group.front().candidate->program);
    // One batch stays whole, since its caller is one of many threads.
    const std::size_t size =
        candidates.size() == most ? most : std::clamp(candidates.size() / thread_count(), most / 8, most);
    for (std::size_t first = 0; first < group.size(); first += size)
      modules.push_back(std::span(group).subspan(first, std::min(size, group.size() - first)));
  }
  parallel_for(modules.size(), [&](std::size_t m) {
    try_module({modules[m].begin(), modules[m].end()}, packs(modules[m].front().candidate->program));
  });
  return trials;
}

void Screen::try_module(std::vector<Entry> entries, bool is_packed) const {
  std::erase_if(entries, [](const Entry& entry) {
    return entry.candidate->program.path() != Path::inline_asm && specifies_nothing(*entry.candidate);
  });
  if (entries.empty()) return;
  std::vector<const Program*> programs;
  programs.reserve(entries.size());
  for (const Entry& entry : entries) programs.push_back(&entry.candidate->program);
  const Compiled compiled = compile(
      programs, {is_packed ? &*assembler_ : &toolchain_, {arch_, programs.front()->targets().specific}},
      settings_);
  for (const Rejection& rejection : compiled.rejections)
    entries[rejection.member].trial->state = Trial::State::rejected;

  for (const Unit& unit : compiled.units) try_unit(unit, entries, is_packed);
}

void Screen::try_unit(const Unit& unit, std::span<const Entry> entries, bool is_packed) const {
  const std::unique_ptr<Module> module =
      device_.load(unit.ptx, device_.info().arch == arch_ ? unit.cubin : "");
  const std::size_t step = is_packed ? pack_size : 1;
  for (std::size_t first = 0; first < unit.members.size(); first += step) {
    std::vector<Entry> members;
    for (std::size_t m = first; m < std::min(first + step, unit.members.size()); ++m)
      members.push_back(entries[unit.members[m]]);
    const auto [candidate, trial] = members.front();
    try {
      if (!is_packed) {
        const Columns inputs = inputs_for(*candidate);
        *trial = judged(candidate->program, inputs, module->run(first, candidate->program, rows_for(inputs)));
      } else if (members.size() > 1 && branches_of(unit.cubin, kernel_name(first / step)).backward) {
        try_apart(members);
      } else {
        try_pack(*module, first / step, members);
      }
    } catch (const KernelFault&) {
      for (const Entry& member : members) member.trial->state = Trial::State::faulted;
    } catch (const CannotRun&) {
      trial->state = Trial::State::unjudged;
    }
  }
}

void Screen::try_apart(std::span<const Entry> entries) const {
  std::vector<const Program*> programs;
  for (const Entry& entry : entries) programs.push_back(&entry.candidate->program);
  std::vector<Trial*> branching;
  bool has_own_loop = false;
  for (const Unit& unit :
       compile(programs, {&toolchain_, {arch_, programs.front()->targets().specific}}, settings_).units) {
    try_unit(unit, entries, false);
    for (std::size_t position = 0; position < unit.members.size(); ++position) {
      const Branches own = branches_of(unit.cubin, kernel_name(position));
      has_own_loop = has_own_loop || own.backward;
      if (own.forward) branching.push_back(entries[unit.members[position]].trial);
    }
  }
  // With several that branch, there is no telling whose branch went astray.
  if (!has_own_loop && branching.size() == 1 && !branching.front()->failed())
    branching.front()->state = Trial::State::looped;
}

void Screen::try_pack(Module& module, std::size_t position, std::span<const Entry> entries) {
  Launch launch{.position = position, .cases = pack_cases};
  std::vector<Columns> inputs;
  for (const Entry& entry : entries) {
    for (const Column& column : inputs.emplace_back(inputs_for(*entry.candidate)))
      launch.inputs.insert(launch.inputs.end(), column.begin(), column.end());
    launch.outputs += entry.candidate->program.results().size();
  }
  const Column outputs = module.launch(launch);
  std::size_t column = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Program& program = entries[i].candidate->program;
    *entries[i].trial = judged(program, inputs[i], results_in(outputs, program, pack_cases, column));
    column += program.results().size();
  }
}

}  // namespace intrincheck
