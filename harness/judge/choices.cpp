#include "harness/judge/choices.hpp"

#include <algorithm>

#include "reference/ops/float_bits.hpp"

namespace intrincheck {
namespace {

/// How often a meaning is worked out for one call at most.
constexpr std::size_t evaluation_limit = 12;

template <class Each>
Term any_lane(Type type, const Each& each) {
  Term any = 0;
  for (int lane = 0; lane < type.lanes; ++lane)
    any = any | each([&](const Term& bits) {
            return field(bits, lane * type.stride(), std::min<int>(type.format.width, 64));
          });
  return any;
}

/// Operands whose results show all that the op can give.
struct Samples {
  Term first;
  /// It differs from the first in every open bit.
  std::optional<Term> complement;
  std::optional<Term> second_choice;
  /// Whether the first two stand for all NaNs, or else for all values of the open bits.
  bool are_nans = false;
  /// The condition that they do not show all.
  Term miss_some = 0;

  std::size_t count() const { return 1 + (complement ? 1 : 0) + (second_choice ? 1 : 0); }
};

Samples one_sample(const Outcome& outcome) {
  return {.first = outcome.value, .miss_some = !is_exact(outcome)};
}

/// A quiet NaN with few bits set, and a signalling one with many.
void sample_nans(Samples& samples, const Allowed& operand) {
  const auto& [value, other, open] = operand.outcome;
  const Format format = operand.type.format;
  Bits quiet = 0;
  for (int lane = 0; lane < operand.type.lanes; ++lane)
    quiet |= format.quiet_bit() << (lane * operand.type.stride());
  samples.are_nans = true;
  samples.first = (value & ~open) | (open & quiet);
  samples.complement = samples.first ^ open;
  samples.miss_some = any_lane(operand.type, [&](const auto& lane) {
    const Term stays_nan = is_nan(format, lane(value)) & ((lane(open) & format.min_normal()) == 0) &
                           is_nan(format, lane(samples.first)) & is_nan(format, lane(*samples.complement));
    return (lane(open) != 0) & !stays_nan;
  });
}

/// Lanes choose apart from each other, so a sample shows all only if just one of them has a choice.
Term has_choices_in_several_lanes(const Allowed& operand) {
  const auto& [value, other, open] = operand.outcome;
  Term count = 0;
  any_lane(operand.type, [&](const auto& lane) {
    count = count + ((lane(open) != 0) | (lane(value) != lane(other)));
    return Term(0);
  });
  return (count > 1) & ((value | open) != (other | open));
}

Samples samples_of(const Op& op, std::size_t position, const Allowed& operand, Type wanted) {
  const auto& [value, other, open] = operand.outcome;
  const Type type = operand.type;
  Samples samples{.first = value};
  if (!open.is(0)) {
    if (type.format.is_float() && type.format.width >= 16 && type.format == wanted.format &&
        type.lanes == wanted.lanes && !op.reads_nan_payloads) {
      sample_nans(samples, operand);
    } else if (position < op.bitwise_operands) {
      samples.complement = value ^ open;
    } else {
      samples.miss_some = open != 0;
    }
  }
  if (other.same_as(value)) return samples;
  samples.second_choice = other;
  if (type.lanes > 1) samples.miss_some = samples.miss_some | has_choices_in_several_lanes(operand);
  return samples;
}

/// Opens the bits in which the results for two samples differ.
Outcome spanning(Type type, const Outcome& a, const Outcome& b, bool are_of_nans) {
  const bool has_one_choice = a.other.same_as(a.value) && b.other.same_as(b.value);
  const Term is_same =
      (a.value == b.value) & (a.open == b.open) & (has_one_choice ? Term(1) : a.other == b.other);
  Term open = a.open | b.open | (a.value ^ b.value);
  if (!has_one_choice) open = open | (a.value ^ a.other) | (a.value ^ b.other);
  Outcome both(a.value, a.value, open);
  if (type.format.is_float()) {
    // An outcome whose value is a NaN allows only NaNs, so its open bits are cleared unless that holds.
    both = map_lanes(type, both, [&](const Outcome& own, int lane) {
      Term all_nans = Term(are_of_nans);
      for (const Term* each : {&a.value, &b.value, &a.other, &b.other}) {
        if (!has_one_choice || each == &a.value || each == &b.value)
          all_nans = all_nans & is_nan(type.format, lane_of(*each, type, lane));
      }
      const Term value =
          select(all_nans & ((own.open & type.format.min_normal()) == 0), own.value, own.value & ~own.open);
      return Outcome(value, value, own.open);
    });
  }
  return select(is_same, a, both);
}

/// Goes through the samples of the operands from `position` on.
Outcomes over_samples(const Op& op, const Meaning& meaning, std::span<const Samples> samples, Terms& chosen) {
  if (chosen.size() == samples.size()) return meaning(chosen);
  const Samples& own = samples[chosen.size()];
  const auto with = [&](const Term& operand) {
    chosen.push_back(operand);
    Outcomes outcomes = over_samples(op, meaning, samples, chosen);
    chosen.pop_back();
    return outcomes;
  };
  Outcomes all = with(own.first);
  const Outcomes of_complement = own.complement ? with(*own.complement) : Outcomes{};
  for (std::size_t r = 0; r < of_complement.size(); ++r)
    all[r] = spanning(op.results[r], all[r], of_complement[r], own.are_nans);
  const Outcomes of_second = own.second_choice ? with(*own.second_choice) : Outcomes{};
  for (std::size_t r = 0; r < of_second.size(); ++r) all[r] = either(op.results[r], all[r], of_second[r]);
  return all;
}

}  // namespace

Outcomes over_choices(const Op& op, const Meaning& meaning, std::span<const Allowed> operands,
                      std::span<const Type> operand_types) {
  const auto is_wide = [](Type type) { return type.words() > 1; };
  const bool is_narrow =
      std::ranges::none_of(operand_types, is_wide) && std::ranges::none_of(op.results, is_wide);
  std::vector<Samples> samples;
  std::size_t evaluations = 1;
  Term miss_some = 0;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Allowed operand{cut(operands[i].outcome, 0, operand_types[i].width), operands[i].type};
    Samples own = is_narrow ? samples_of(op, i, operand, operand_types[i]) : one_sample(operand.outcome);
    if (evaluations * own.count() > evaluation_limit) own = one_sample(operand.outcome);
    evaluations *= own.count();
    miss_some = miss_some | own.miss_some;
    samples.push_back(std::move(own));
  }
  Terms chosen;
  Outcomes outcomes = over_samples(op, meaning, samples, chosen);
  for (std::size_t r = 0; r < outcomes.size() && !miss_some.is(0); ++r)
    outcomes[r] = cut(unspecified_if(miss_some, outcomes[r]), 0, op.results[r].width);
  return outcomes;
}

Term has_open_lane(const Allowed& value) {
  if (value.outcome.open.is(0)) return 0;
  if (value.type.words() > 1) return value.outcome.open != 0;
  return any_lane(value.type, [&](const auto& lane) {
    return lane(value.outcome.open) == low_mask(value.type.format.width);
  });
}

}  // namespace intrincheck
