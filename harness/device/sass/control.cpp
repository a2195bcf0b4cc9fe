// SASS's branches, reconvergence, special registers and warp-wide instructions.
#include "harness/device/sass/emitter.hpp"
#include "reference/ops/bits.hpp"
#include "reference/ops/float_bits.hpp"
#include "reference/ops/floating.hpp"
#include "reference/ops/warp.hpp"

namespace intrincheck::sass {
namespace {

using machine::Register;
using machine::Source;
using machine::Special;

Register special(Emitter& x, Special which) {
  const Register value = x.temporary();
  x.emit(machine::ReadSpecial{which, value});
  return value;
}

Register ballot(Emitter& x, Source condition) {
  const Register mask = x.temporary();
  x.emit(machine::Ballot{condition, mask});
  return mask;
}

/// The predicate that a control instruction may have besides its guard.
Source condition(Emitter& x) { return x.has_predicate() ? x.source() : Source::of(1); }

void require_no_condition(Emitter& x) {
  const Source holds = condition(x);
  if (holds.held_in || (holds.constant & 1U) == 0) Fields::refuse();
}

/// From this instruction to its target, in instructions.
std::ptrdiff_t branch_distance(Emitter& x) {
  const Operand& target = x.operand(x.take());
  if (target.kind != Operand::Kind::immediate) Fields::refuse();
  return static_cast<std::ptrdiff_t>(target.value - x.syntax().address) /
         static_cast<std::ptrdiff_t>(sizeof(InstructionWord));
}

/// .DIV is taken if a lane of the mask runs apart, and .CONV if none does.
void branch(Emitter& x) {
  x.ignore({"U", "REL", "NOINC"});
  Source holds = condition(x);
  const bool if_apart = x.has("DIV");
  if (if_apart || x.has("CONV")) {
    const Source mask = x.left() > 1 ? x.source() : Source::of(low_mask(32));
    const Register taken = x.temporary();
    x.compute(x.syntax().form, {holds, mask, special(x, Special::apart)}, taken,
              [&](const Terms& in) { return in[0] & (((in[1] & in[2]) != 0) == Term(if_apart)); });
    holds = taken;
  }
  x.emit(machine::Branch{branch_distance(x), holds});
}

void call(Emitter& x) {
  if (!x.has("REL")) Fields::refuse();
  branch(x);
}

/// The register holds an offset from the start of the kernel, which is the instruction's target.
void leave(Emitter& x) {
  if (!x.has("REL") || !x.has("NODEC")) Fields::refuse();
  const Source holds = condition(x);
  const Register position = x.temporary();
  x.compute("position", {x.source()}, position, [](const Terms& in) { return in[0] >> 4; });
  x.emit(machine::Branch{branch_distance(x), holds, position});
}

void begin_region(Emitter& x) {
  x.ignore({"RECONVERGENT", "RELIABLE"});
  require_no_condition(x);
  x.emit(machine::ReadSpecial{Special::together, x.destination()});
  branch_distance(x);
}

void end_region(Emitter& x) {
  x.ignore({"RECONVERGENT", "RELIABLE"});
  require_no_condition(x);
  x.emit(machine::Converge{x.source()});
}

void leave_region(Emitter& x) {
  x.ignore({"RELIABLE"});
  const Source holds = condition(x);
  x.emit(machine::Withdraw{x.destination(), holds});
}

void move_barrier(Emitter& x) {
  x.ignore({"32"});
  const Register to = x.destination();
  const Source from = x.source();
  x.emit(machine::Move{from, to});
  if (x.has("CLEAR") && from.held_in) x.emit(machine::Move{Source::of(0), *from.held_in});
}

/// ptxas uses Rpc only to keep a register for a moment.
void move_return_address(Emitter& x) {
  const bool is_written = x.left() > 0 && x.operand(0).name == "Rpc.LO";
  if (!x.has("32") || x.left() != 2 || (!is_written && x.operand(1).name != "Rpc.LO")) Fields::refuse();
  if (is_written) x.take();
  const Register to = is_written ? return_address() : x.destination();
  x.emit(machine::Move{is_written ? x.source() : return_address(), to});
  if (!is_written) x.take();
}

void synchronise_warp(Emitter& x) {
  x.ignore({"EXCLUSIVE"});
  const Source mask = x.has("ALL") ? Source::of(low_mask(32)) : x.source();
  if (x.has("COLLECTIVE")) branch_distance(x);
  x.emit(machine::Converge{mask});
}

void synchronise_block(Emitter& x) {
  x.ignore({"DEFER_BLOCKING"});
  if (!x.has("SYNC") || x.source().held_in) Fields::refuse();
  x.emit(machine::Barrier{});
}

void read_special(Emitter& x) {
  static const std::map<std::string_view, Special> varying{{"SR_TID.X", Special::thread},
                                                           {"SR_CTAID.X", Special::block},
                                                           {"SR_LANEID", Special::lane},
                                                           {"SR_VIRTUALSMID", Special::block}};
  static const std::map<std::string_view, Bits> fixed{
      {"SRZ", 0},        {"SR_TID.Y", 0},    {"SR_TID.Z", 0},     {"SR_CTAID.Y", 0},
      {"SR_CTAID.Z", 0}, {"SR_CgaCtaId", 0}, {"SR_LMEMHIOFF", 0}, {"SR_SWINHI", machine::shared_region}};
  const bool is_wide = x.opcode().starts_with("CS") && !x.has("32");
  const std::vector<Register> to = x.destinations(is_wide ? 2 : 1);
  const std::string& name = x.operand(x.take()).name;
  if (varying.contains(name) && !is_wide) {
    x.emit(machine::ReadSpecial{varying.at(name), to.front()});
    return;
  }
  if (!fixed.contains(name) || (is_wide && name != "SRZ")) Fields::refuse();
  for (const Register each : to) x.emit(machine::Move{Source::of(fixed.at(name)), each});
}

/// R2UR takes the lowest lane's value. Its predicate tells whether any other lane's differs.
void make_uniform(Emitter& x) {
  const Register differs = x.has_predicate() ? x.destination() : Register::discard;
  const Register to = x.destination();
  const Source value = x.source();
  const Register first = x.temporary();
  x.compute("lowest", {ballot(x, Source::of(1))}, first,
            [](const Terms& in) { return find_first_set(in[0], 32) - 1; });
  x.emit(machine::Exchange{value, first, first});
  x.emit(machine::Move{first, to});
  if (differs == Register::discard) return;
  x.compute("unequal", {value, first}, first, [](const Terms& in) { return in[0] != in[1]; });
  x.compute("any", {ballot(x, first)}, differs, [](const Terms& in) { return in[0] != 0; });
}

void shuffle(Emitter& x) {
  const auto mode = x.pick<Shuffle>(
      {{"IDX", Shuffle::index}, {"UP", Shuffle::up}, {"DOWN", Shuffle::down}, {"BFLY", Shuffle::butterfly}});
  const std::array to{x.destination(), x.destination()};
  const Source value = x.source();
  const Register lane = special(x, Special::lane);
  const Formula* const formula = x.formula(x.syntax().form, 3, [&](const Terms& in) {
    return shuffled_lane(mode, field(in[0], 0, 5), in[1], in[2]);
  });
  x.emit(machine::Compute{formula, {lane, x.source(), x.source()}, {lane, to[0]}});
  x.emit(machine::Exchange{value, lane, to[1]});
}

void vote(Emitter& x) {
  const auto mode = x.pick<Vote>({{"ALL", Vote::all}, {"ANY", Vote::any}, {"EQ", Vote::uniform}});
  const Register mask = x.has_predicate() ? Register::discard : x.destination();
  const Register verdict = x.destination();
  const Register holding = ballot(x, x.source());
  x.emit(machine::Move{holding, mask});
  x.compute(x.syntax().form, {ballot(x, Source::of(1)), holding}, verdict,
            [&](const Terms& in) { return voted(mode, in[0], in[1]); });
}

void reduce(Emitter& x) {
  using enum Update;
  const bool is_absolute = x.syntax().form.contains("ABS");
  const auto update = x.pick<Update>({{"SUM", add},
                                      {"MIN", minimum},
                                      {"MAX", maximum},
                                      {"OR", bit_or},
                                      {"XOR", bit_xor},
                                      {"MINABS", minimum},
                                      {"MAXABS", maximum}},
                                     bit_and);
  const auto format = x.pick<Format>({{"S32", s32}, {"F32", f32}}, u32);
  const Extremum mode{.format = f32,
                      .is_max = update == maximum,
                      .keeps_nan = format == f32 && x.has("NAN"),
                      .absolute = is_absolute};
  const auto fold = [&](const Terms& in) {
    return format == f32 ? float_extremum(mode, in).value
                         : updated(update, format, false, wrap(in[0], format), wrap(in[1], format)).value;
  };
  const Register to = x.destination();
  Source value = x.source();
  // A lane alone gets its absolute value and its canonical NaN too.
  if (format == f32) {
    const Register prepared = x.temporary();
    x.compute("first " + x.syntax().form, {value, value}, prepared, fold);
    value = prepared;
  }
  x.emit(machine::Reduce{x.formula(x.syntax().form, 2, [&](const Terms& in) { return Terms{fold(in)}; }),
                         value, to});
}

void trap(Emitter& x) {
  if (!x.has("TRAP")) Fields::refuse();
  while (x.left() > 0) x.take();
  x.emit(machine::Fault{"it reached a trap"});
}

void nothing(Emitter& /*x*/) {}

}  // namespace

Actions control_actions() {
  return {{"BAR", synchronise_block},
          {"BMOV", move_barrier},
          {"BPT", trap},
          {"BRA", branch},
          {"BREAK", leave_region},
          {"BSSY", begin_region},
          {"BSYNC", end_region},
          {"CALL", call},
          {"CREDUX", reduce},
          {"CS2R", read_special},
          {"CS2UR", read_special},
          {"ENDCOLLECTIVE", nothing},
          {"EXIT", [](Emitter& x) { x.emit(machine::Exit{condition(x)}); }},
          {"NOP", nothing},
          {"R2UR", make_uniform},
          {"REDUX", reduce},
          {"RET", leave},
          {"RPCMOV", move_return_address},
          {"S2R", read_special},
          {"S2UR", read_special},
          {"SHFL", shuffle},
          {"VOTE", vote},
          {"VOTEU", vote},
          {"WARPSYNC", synchronise_warp},
          {"YIELD", nothing}};
}

}  // namespace intrincheck::sass
