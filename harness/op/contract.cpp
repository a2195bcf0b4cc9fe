#include "harness/op/contract.hpp"

#include <algorithm>

#include "reference/ops/float_bits.hpp"

namespace intrincheck {
namespace {

template <class Test>
bool has_type(const Op& op, const Test& test) {
  return std::ranges::any_of(op.operands, test) || std::ranges::any_of(op.results, test);
}

bool is_f32(Type type) { return type.format == f32; }

Terms flushed_operands(const std::vector<Type>& types, Terms operands) {
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!is_f32(types[i])) continue;
    operands[i] = map_lanes(types[i], operands[i], [](const Outcome& lane, int) {
                    return flushed(f32, lane.value);
                  }).value;
  }
  return operands;
}

/// Library code may have flushed a result before its last rounding brought that up to a normal number.
Outcome flushed_result(Type type, const Outcome& outcome, bool is_rounded) {
  if (!is_f32(type)) return outcome;
  return map_lanes(type, outcome, [&](const Outcome& lane, int) {
    const Outcome plain = transform(lane, [](const Term& bits) { return flushed(f32, bits); });
    const Term is_least = Term(is_rounded) & (magnitude(f32, lane.value) == f32.min_normal());
    return Outcome(plain.value, select(is_least, lane.value & f32.sign_bit(), plain.other), plain.open);
  });
}

void flush_subnormals(Op& op, bool must_flush) {
  if (op.approximation) {
    Approximation flushing = *op.approximation;
    flushing.ftz = flushing.may_keep_subnormals = true;
    op.approximation = std::make_shared<const Approximation>(std::move(flushing));
    return;
  }
  const bool is_rounded = !must_flush && op.shape != Shape::conversion && op.operands.size() > 1;
  op.meaning = [=, kept = op.meaning, own = op.flushed_meaning, operands = op.operands,
                results = op.results](const Terms& x) {
    const Terms inputs = flushed_operands(operands, x);
    Outcomes outcomes = own ? own(x) : kept(inputs);
    for (std::size_t r = 0; !own && r < outcomes.size(); ++r)
      outcomes[r] = flushed_result(results[r], outcomes[r], is_rounded);
    for (const Terms* each : {&x, &inputs}) {
      const Outcomes others = must_flush ? Outcomes{} : kept(*each);
      for (std::size_t r = 0; r < others.size(); ++r)
        outcomes[r] = either(results[r], outcomes[r], others[r]);
    }
    return outcomes;
  };
}

/// The condition that a value has a lane which the compiler takes not to occur, or whose sign it ignores.
Term is_assumed_away(Type type, const Term& bits, const FloatFlags& flags, bool is_operand) {
  Term found = 0;
  for (int lane = 0; type.format.is_float() && lane < type.lanes; ++lane) {
    const Term value = lane_of(bits, type, lane);
    if (flags.assumes_no_nans) found = found | is_nan(type.format, value);
    if (flags.assumes_no_infinities) found = found | is_infinite(type.format, value);
    if (flags.ignores_zero_signs && is_operand) found = found | is_zero(type.format, value);
  }
  return found;
}

void apply_assumptions(Op& op, const FloatFlags& flags) {
  op.meaning = [flags, meaning = op.meaning, operands = op.operands, results = op.results](const Terms& x) {
    Outcomes outcomes = meaning(x);
    Term is_open = 0;
    for (std::size_t i = 0; i < x.size(); ++i)
      is_open = is_open | is_assumed_away(operands[i], x[i], flags, true);
    for (std::size_t r = 0; r < outcomes.size(); ++r) {
      for (const Term& choice : {outcomes[r].value, outcomes[r].other})
        is_open = is_open | is_assumed_away(results[r], choice, flags, false);
    }
    for (std::size_t r = 0; r < outcomes.size(); ++r) {
      const Format format = results[r].format;
      if (flags.ignores_zero_signs && format.is_float()) {
        outcomes[r] = map_lanes(results[r], outcomes[r], [&](const Outcome& lane, int) {
          const Term may_be_zero = is_zero(format, lane.value) | is_zero(format, lane.other);
          return Outcome(lane.value, lane.other, lane.open | select(may_be_zero, format.sign_bit(), 0));
        });
      }
      outcomes[r] = unspecified_if(is_open, outcomes[r]);
    }
    return outcomes;
  };
}

Op fused_op(const Op& sum, std::size_t product) {
  Op op;
  static_cast<Signature&>(op) = sum;
  op.operands.push_back(sum.operands.at(product));
  op.meaning = sum.fused.at(product);
  op.flushing = sum.flushing;
  return op;
}

void leave_unspecified(Op& op) {
  op.meaning = [count = op.results.size()](const Terms&) {
    return Outcomes(count, unspecified_if(1, Term(0)));
  };
  op.approximation = nullptr;
  op.interval = nullptr;
}

}  // namespace

bool heeds_flags(const Op& op) { return op.path != Path::inline_asm; }

Op under(const Op& op, const FloatFlags& flags, bool is_alone) {
  Op copy = op;
  copy.declared = &op;
  if (!has_type(op, [](Type type) { return type.format.is_float(); })) return copy;
  copy.is_observed = false;
  if (op.adapt) op.adapt(copy, flags);
  // The headers write half arithmetic as PTX, which the front end's flag does not reach.
  if (!flags.fmad && op.results.front().format.width > 16) copy.contractible = false;
  for (std::size_t i = 0; i < op.fused.size(); ++i)
    copy.fused[i] = under(fused_op(op, i), flags, false).meaning;
  if (!flags.fmad) copy.selection.optional_modifiers.emplace_back(".rn");
  if (flags.ftz && copy.flushing != Flushing::never && has_type(op, is_f32)) {
    copy.selection.optional_modifiers.emplace_back(".ftz");
    flush_subnormals(copy, is_alone && copy.flushing == Flushing::always);
  }
  const bool assumes = flags.assumes_no_nans || flags.assumes_no_infinities || flags.ignores_zero_signs;
  if (!assumes && !flags.rewrites_freely) return copy;
  copy.selection = {};
  // Library code is compiled under the same assumptions, for which its error bounds were not made.
  const bool is_library = copy.approximation || copy.chaining == Chaining::rarely;
  const bool is_arithmetic =
      copy.shape == Shape::sum || copy.shape == Shape::product || copy.shape == Shape::fused;
  const bool is_divided = copy.shape == Shape::quotient || copy.shape == Shape::root;
  if (is_library || (flags.rewrites_freely && (is_divided || (is_arithmetic && !is_alone)))) {
    leave_unspecified(copy);
  } else {
    apply_assumptions(copy, flags);
  }
  return copy;
}

}  // namespace intrincheck
