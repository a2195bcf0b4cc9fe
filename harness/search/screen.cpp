#include "harness/search/screen.hpp"

#include <algorithm>
#include <map>

#include "harness/emit/cuda_statements.hpp"
#include "harness/emit/source.hpp"
#include "harness/search/chain_inputs.hpp"
#include "harness/search/fewest.hpp"
#include "harness/search/reduce.hpp"
#include "harness/support/parallel.hpp"
#include "harness/toolchain/flags.hpp"
#include "harness/toolchain/options.hpp"

namespace intrincheck {
namespace {

Columns inputs_for(const Candidate& candidate) {
  const bool is_launched_singly = candidate.program.surroundings().feed == Feed::parameters;
  return chain_inputs(candidate.program, is_launched_singly ? pack_cases / 2 : pack_cases, candidate.hint);
}

Rows rows_for(const Columns& inputs) { return inputs.empty() ? Rows{.count = pack_cases} : rows_of(inputs); }

/// C and LLVM may do anything with a kernel whose every case is undefined.
bool specifies_nothing(const Candidate& candidate, const FloatFlags& flags) {
  const Program program = candidate.program.under(flags);
  const Formula specified({!Expectation(program, program.input_terms()).is_unspecified(), 1});
  return specified.sum_products(rows_for(inputs_for(candidate)), fastest_engine()).front() == 0;
}

Trial judged(const Program& program, const Columns& inputs, const Columns& results) {
  Tally tally = Judge(program, {}, false).judge(rows_for(inputs), rows_of(results), fastest_engine());
  if (!tally.wrong.empty()) return {Trial::State::wrong, tally.counts, std::move(tally.wrong.front().inputs)};
  return {tally.counts.checked > 0 ? Trial::State::right : Trial::State::unjudged, tally.counts};
}

std::vector<const Program*> programs_of(const auto& entries) {
  std::vector<const Program*> programs;
  programs.reserve(entries.size());
  for (const auto& entry : entries) programs.push_back(&entry.candidate->program);
  return programs;
}

struct Ran {
  Columns inputs;
  Columns results;
};

/// Launches a kernel that holds these programs.
std::vector<Ran> run_pack(Module& module, std::size_t position, std::span<const Candidate* const> members) {
  Launch launch{.position = position, .cases = pack_cases};
  std::vector<Ran> cases;
  for (const Candidate* member : members) {
    for (const Column& column : cases.emplace_back(Ran{inputs_for(*member)}).inputs)
      launch.inputs.insert(launch.inputs.end(), column.begin(), column.end());
    launch.outputs += member->program.results().size();
  }
  const Column outputs = module.launch(launch);
  std::size_t column = 0;
  for (std::size_t i = 0; i < members.size(); ++i) {
    cases[i].results = results_in(outputs, members[i]->program, pack_cases, column);
    column += members[i]->program.results().size();
  }
  return cases;
}

template <class T>
std::span<const T> part_of(std::span<const T> all, std::size_t first, std::size_t most) {
  return all.subspan(first, std::min(most, all.size() - first));
}

std::function<void()> in_turn(std::vector<std::function<void()>> actions) {
  return [actions = std::move(actions)] {
    for (const auto& action : actions) action();
  };
}

bool any_in_state(const auto& entries, Trial::State state) {
  return std::ranges::any_of(entries, [&](const auto& entry) { return entry.trial->state == state; });
}

/// Returns the kernel's fault, if it had one.
std::string on_device(const auto& entries, const std::function<void()>& action) {
  try {
    action();
    return "";
  } catch (const KernelFault& fault) {
    for (const auto& entry : entries) entry.trial->state = Trial::State::faulted;
    return fault.what();
  } catch (const CannotRun& reason) {
    for (const auto& entry : entries)
      *entry.trial = {.state = Trial::State::not_run, .obstacle = reason.what()};
    return "";
  }
}

}  // namespace

std::vector<Program> programs_in(std::span<const Candidate> candidates) {
  std::vector<Program> programs;
  programs.reserve(candidates.size());
  for (const Candidate& each : candidates) programs.push_back(each.program);
  return programs;
}

Screen::Screen(Device& device, const Toolchain& toolchain, Target target, BuildSettings settings)
    : device_(device),
      toolchain_(toolchain),
      target_(target),
      flags_(float_flags_of(toolchain)),
      settings_(std::move(settings)) {
  if (!device.info().can.runs_machine_code || !toolchain.compiles(Path::inline_asm)) return;
  Toolchain assembler{{toolchain.stages.back()}};
  Tool& last = assembler.stages.front();
  if (last.kind == ToolKind::driver_jit)
    last.version = Version::parse(device.info().cuda).value_or(Version{});
  if (last.kind == ToolKind::nvrtc) {
    // The ptxas of the very same build is NVRTC's own assembler, and is faster without the front end.
    const std::optional<Tool> ptxas =
        last.flags.empty() ? ptxas_for(toolchain, settings_.cache) : std::nullopt;
    assembler = ptxas && ptxas->version.numbers == last.version.numbers ? Toolchain{{*ptxas}} : toolchain;
  }
  packer_ = std::make_unique<Packer>(std::move(assembler), target, settings_);
}

bool Screen::packs(const Program& program) const {
  return packer_ && program.path() == Path::inline_asm && program.surroundings().are_plain();
}

std::size_t Screen::batch_size(const Program& program) const {
  return packs(program) ? 64 * pack_size : (program.path() == Path::ir ? 64 : 128);
}

std::vector<Trial> Screen::try_all(std::span<const Candidate> candidates, bool is_one_batch) const {
  std::vector<Trial> trials(candidates.size());
  // Those that need the slow headers go first.
  std::map<std::tuple<bool, bool, Target>, std::vector<Entry>, std::greater<>> groups;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const Program* const program = &candidates[i].program;
    const bool has_headers = program->path() == Path::builtin && !cuda_includes({&program, 1}).empty();
    groups[{has_headers, !packs(*program), program->targets().compiled_for(target_)}].push_back(
        {&candidates[i], &trials[i]});
  }
  std::vector<std::span<const Entry>> modules;
  for (const auto& [key, group] : groups) {
    const std::size_t most = batch_size(group.front().candidate->program);
    const std::size_t share =
        is_one_batch ? most : std::clamp(candidates.size() / thread_count(), most / 8, most);
    // Which programs share a kernel must not depend on the number of cores.
    const std::size_t size = packs(group.front().candidate->program) ? share / pack_size * pack_size : share;
    for (std::size_t first = 0; first < group.size(); first += size)
      modules.push_back(part_of<Entry>(group, first, size));
  }
  load_and_use(device_, modules.size(), [&](std::size_t m) {
    return packs(modules[m].front().candidate->program) ? load_packed(modules[m])
                                                        : load_alone({modules[m].begin(), modules[m].end()});
  });
  return trials;
}

std::vector<Crowd> Screen::take_crowds(const Vocabulary& vocabulary) const {
  return packer_ && vocabulary.ops().front()->path == Path::inline_asm ? packer_->take_crowds(vocabulary)
                                                                       : std::vector<Crowd>{};
}

std::function<void()> Screen::load_alone(std::vector<Entry> entries) const {
  std::erase_if(entries, [this](const Entry& entry) {
    return entry.candidate->program.path() != Path::inline_asm && specifies_nothing(*entry.candidate, flags_);
  });
  if (entries.empty()) return [] {};
  const std::vector<const Program*> programs = programs_of(entries);
  const Compiled compiled =
      compile(programs, {&toolchain_, programs.front()->targets().compiled_for(target_)}, settings_);
  for (const Rejection& rejection : compiled.rejections)
    entries[rejection.member].trial->state = Trial::State::rejected;
  std::vector<std::function<void()>> uses;
  for (const Unit& unit : compiled.units) {
    const std::shared_ptr<Module> module = load_for(device_, target_.arch, unit.ptx, unit.cubin);
    for (std::size_t position = 0; position < unit.members.size(); ++position)
      uses.emplace_back([this, module, position, entry = entries[unit.members[position]]] {
        try_alone(*module, position, entry);
      });
  }
  return in_turn(std::move(uses));
}

void Screen::try_alone(Module& module, std::size_t position, const Entry& entry) const {
  on_device(std::span(&entry, 1), [&] {
    const Program& program = entry.candidate->program;
    const Columns inputs = inputs_for(*entry.candidate);
    *entry.trial = judged(program.under(flags_), inputs, module.run(position, program, rows_for(inputs)));
    entry.trial->unconfirmed_forms = module.unconfirmed_forms(position);
  });
}

std::function<void()> Screen::load_packed(std::span<const Entry> entries) const {
  const Build built = packer_->assemble(programs_of(entries));
  std::vector<std::function<void()>> uses;
  if (built.failed && entries.size() > pack_size) {
    // Each level of a hang costs its whole time limit.
    const std::size_t size =
        entries.size() > 8 * pack_size && !Packer::hung(built) ? 8 * pack_size : pack_size;
    uses.resize((entries.size() + size - 1) / size);
    parallel_for(uses.size(),
                 [&](std::size_t part) { uses[part] = load_packed(part_of(entries, part * size, size)); });
    return in_turn(std::move(uses));
  }
  const std::shared_ptr<Module> module =
      built.failed ? nullptr : load_for(device_, target_.arch, built.ptx, built.cubin);
  const std::vector<std::string> symptoms =
      Packer::symptoms_of(built, (entries.size() + pack_size - 1) / pack_size);
  for (std::size_t kernel = 0; kernel < symptoms.size(); ++kernel) {
    const std::span<const Entry> members = part_of(entries, kernel * pack_size, pack_size);
    if (symptoms[kernel].empty()) {
      uses.emplace_back([this, module, kernel, members] {
        const std::string fault = on_device(members, [&] { try_pack(*module, kernel, members); });
        if (!fault.empty() && members.size() > 1) share_blame(members, fault);
      });
      continue;
    }
    uses.push_back(load_alone({members.begin(), members.end()}));
    if (!any_in_state(members, Trial::State::rejected)) packer_->note(programs_of(members), symptoms[kernel]);
  }
  return in_turn(std::move(uses));
}

void Screen::share_blame(std::span<const Entry> members, const std::string& fault) const {
  std::vector<std::function<void()>> uses;
  for (const Entry& member : members) {
    *member.trial = {};
    uses.push_back(load_packed({&member, 1}));
  }
  in_turn(std::move(uses))();
  if (any_in_state(members, Trial::State::faulted)) return;
  Crowd crowd{.symptom = fault};
  for (const Program* program : programs_of(members)) crowd.members.push_back(*program);
  packer_->keep(crowd);
}

void Screen::try_pack(Module& module, std::size_t position, std::span<const Entry> entries) {
  std::vector<const Candidate*> members;
  for (const Entry& entry : entries) members.push_back(entry.candidate);
  const std::vector<Ran> cases = run_pack(module, position, members);
  std::shared_ptr<std::vector<Candidate>> company;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    Trial& trial = *entries[i].trial = judged(members[i]->program, cases[i].inputs, cases[i].results);
    if (!trial.failed()) continue;
    if (!company) {
      company = std::make_shared<std::vector<Candidate>>();
      for (const Candidate* member : members) company->push_back({member->program, member->hint});
    }
    trial.company = company;
  }
  entries.front().trial->unconfirmed_forms = module.unconfirmed_forms(position);
}

std::optional<Witness> Screen::wrong_among(std::span<const Candidate> members, std::size_t one,
                                           bool optimises) const {
  if (one >= members.size()) return std::nullopt;
  std::vector<const Candidate*> candidates;
  std::vector<const Program*> programs;
  for (const Candidate& member : members) {
    candidates.push_back(&member);
    programs.push_back(&member.program);
  }
  const Build built = packer_->assemble(programs, optimises);
  if (!Packer::symptoms_of(built, 1).front().empty()) return std::nullopt;
  const std::vector<Ran> cases =
      run_pack(*load_for(device_, target_.arch, built.ptx, built.cubin), 0, candidates);
  const Ran& own = cases[one];
  const Tally tally = Judge(members[one].program, {}, false)
                          .judge(rows_for(own.inputs), rows_of(own.results), Engine::multiprecision);
  if (tally.wrong.empty()) return std::nullopt;
  Witness all{.index = tally.wrong.front().index};
  for (const Ran& each : cases) {
    for (const Column& column : each.inputs) all.inputs.push_back(column.at(all.index));
    for (const Column& column : each.results) all.actual.push_back(column.at(all.index));
  }
  return all;
}

std::optional<Crowd> Screen::isolate(const Candidate& failed) const {
  const auto place_in = [&](std::span<const Candidate> members) -> std::size_t {
    return std::ranges::find(members, failed.program.text(),
                             [](const Candidate& each) { return each.program.text(); }) -
           members.begin();
  };
  const auto goes_wrong = [&](std::span<const Candidate> members) {
    return wrong_among(members, place_in(members), true);
  };
  try {
    if (!failed.company || !goes_wrong(*failed.company)) return std::nullopt;
    std::vector<Candidate> needed = fewest(*failed.company, goes_wrong);
    const std::size_t place = place_in(needed);
    std::vector<const Op*> ops;
    for (const Candidate& member : needed) std::ranges::copy(member.program.ops(), std::back_inserter(ops));
    simplify_each(needed, Vocabulary(ops), [&](std::span<const Candidate> tried) {
      return wrong_among(tried, place, true).has_value();
    });
    Crowd crowd{.members = programs_in(needed),
                .symptom = "a wrong result from " + needed[place].program.text(),
                .witness = wrong_among(needed, place, true),
                .is_right_unoptimised = !wrong_among(needed, place, false)};
    return crowd.witness ? std::optional(std::move(crowd)) : std::nullopt;
  } catch (const KernelFault&) {
    return std::nullopt;
  } catch (const CannotRun&) {
    return std::nullopt;
  }
}

}  // namespace intrincheck
