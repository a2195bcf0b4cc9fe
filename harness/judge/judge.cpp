#include "harness/judge/judge.hpp"

#include <algorithm>
#include <bit>

#include "generators/random.hpp"
#include "harness/judge/interpreter.hpp"
#include "harness/judge/known_results.hpp"

namespace intrincheck {
namespace {

/// The first output of a judge's formula. A value from `first_issue` on names a known issue.
enum Status : std::uint8_t { as_observed, drifted, wrong, first_issue };

/// The outputs: the status, whether the case is unjudged, and the known issue that should have made it
/// wrong and did not, counted from 1.
Terms judgement(const Kernel& kernel, const IssueList& issues, bool notes_drift, std::size_t result_count) {
  const Expectation expectation(kernel, kernel.input_terms());
  const std::vector<Type> types = kernel.result_words();
  Terms actual = expectation.observed();
  int column = static_cast<int>(kernel.input_words());
  for (std::size_t w = 0; w < (result_count == 0 ? types.size() : result_count); ++w)
    actual.at(w) = Term::input(column++, storage_bits(types[w]));

  // A bounded op's assessment follows its results. It counts unless the meaning is exact.
  const bool is_bounded = kernel.approximation() != nullptr;
  const auto is_assessed = [&](Assessment::State state) {
    if (!is_bounded) return Term(state == Assessment::State::unjudged);
    return (Term::input(column, 2) == static_cast<int>(state)) & !is_exact(expectation.words().front());
  };
  const Term error = is_bounded ? Term::input(column + 1, 32) : 0;
  const Term allowed = expectation.allows(actual) & !is_assessed(Assessment::State::wrong);
  Term failure = int{wrong};
  Term unexpected_pass = 0;
  const Terms jointly = explained_jointly(issues, kernel, expectation.inputs(), actual);
  for (std::size_t i = issues.size(); i-- > 0;) {
    Term applies = condition_of(*issues[i], kernel, expectation.inputs());
    if (const auto limit = issues[i]->max_error)
      applies = applies & Term(is_bounded) & (error <= std::bit_cast<std::uint32_t>(*limit));
    if (const Bits mask = issues[i]->wrong_bits_in(kernel); mask != 0) {
      Terms mended = actual;
      mended.front() = (actual.front() & ~mask) | (expectation.observed().front() & mask);
      applies = applies & expectation.allows(mended);
    }
    const Terms defect = wrong_words(*issues[i], kernel, expectation.inputs(), actual);
    failure = select((applies & all_equal(actual, defect)) | jointly[i], first_issue + i, failure);
    if (issues[i]->names_result)
      unexpected_pass = select(allowed & applies & !expectation.allows(defect), i + 1, unexpected_pass);
  }
  const Term success = notes_drift ? select(expectation.is_observed(actual), int{as_observed}, int{drifted})
                                   : int{as_observed};
  return {select(allowed, success, failure),
          expectation.is_unspecified() & allowed & is_assessed(Assessment::State::unjudged), unexpected_pass};
}

Witness witness_at(const Rows& inputs, const Rows& actual, std::size_t row) {
  Witness witness{.index = inputs.first + row};
  for (const auto column : inputs.columns) witness.inputs.push_back(column[row]);
  for (const auto column : actual.columns) witness.actual.push_back(column[row]);
  return witness;
}

Bits hash_at(const Rows& inputs, const Rows& actual, std::size_t row) {
  Bits hash = 0;
  for (const Rows* rows : {&inputs, &actual}) {
    for (const auto column : rows->columns) hash = Random(Seed{hash}, column[row]).bits();
  }
  return hash;
}

void keep_first(std::optional<Witness>& kept, const std::optional<Witness>& other) {
  if (other && (!kept || other->index < kept->index)) kept = other;
}

}  // namespace

Counts& Counts::operator+=(const Counts& other) {
  checked += other.checked;
  unjudged += other.unjudged;
  mismatched += other.mismatched;
  known += other.known;
  drifted += other.drifted;
  return *this;
}

Tally& Tally::operator+=(const Tally& other) {
  counts += other.counts;
  fingerprint += other.fingerprint;
  wrong.insert(wrong.end(), other.wrong.begin(), other.wrong.end());
  std::ranges::stable_sort(wrong, {}, &Witness::index);
  wrong.resize(std::min(wrong.size(), witness_limit));
  keep_first(drift, other.drift);
  errors += other.errors;
  issues.resize(std::max(issues.size(), other.issues.size()));
  for (std::size_t i = 0; i < other.issues.size(); ++i) {
    issues[i].cases += other.issues[i].cases;
    issues[i].fingerprint += other.issues[i].fingerprint;
    issues[i].unexpected_passes += other.issues[i].unexpected_passes;
    keep_first(issues[i].witness, other.issues[i].witness);
  }
  return *this;
}

Expectation::Expectation(const Kernel& kernel, Terms inputs)
    : types_(kernel.result_words()),
      inputs_(std::move(inputs)),
      words_(word_outcomes_of(kernel, inputs_)),
      interval_(kernel.interval(inputs_)) {}

Terms Expectation::observed() const {
  Terms values;
  for (const Outcome& word : words_) values.push_back(word.value);
  return values;
}

Term Expectation::allows(const Terms& words) const {
  const Format format = types_.front().format;
  Term allowed = interval_ ? (words_.front().open != types_.front().mask()) |
                                 intrincheck::allows(format, *interval_, words.front())
                           : 1;
  for (std::size_t w = 0; w < words_.size(); ++w)
    allowed = allowed & intrincheck::allows(types_[w], words_[w], words.at(w));
  return allowed;
}

Term Expectation::is_observed(const Terms& words) const {
  Term observed = 1;
  for (std::size_t w = 0; w < words_.size(); ++w) {
    const auto& [value, other, open] = words_[w];
    const Term is_second_choice = (words.at(w) == other) & ((other | open) == (value | open));
    observed = observed & ((words[w] == value) | (open.is(0) || other.same_as(value) ? 0 : is_second_choice));
  }
  return observed;
}

Term Expectation::is_unspecified() const {
  Term open = interval_ ? allows_anything(types_.front().format, *interval_) : 1;
  for (std::size_t w = 0; w < words_.size(); ++w) open = open & (words_[w].open == types_[w].mask());
  return open;
}

Judge::Judge(const Kernel& kernel, const IssueList& issues, bool notes_drift, std::size_t result_count)
    : formula_(judgement(kernel, issues, notes_drift, result_count)), issue_count_(issues.size()) {
  if (kernel.approximation() != nullptr) bounds_.emplace(kernel);
}

Tally Judge::judge(const Rows& inputs, const Rows& actual, Engine engine) const {
  Rows rows{inputs.columns, actual.count};
  rows.columns.insert(rows.columns.end(), actual.columns.begin(), actual.columns.end());
  Tally tally;
  const Columns assessed = bounds_ ? bounds_->screen(inputs, actual, tally.errors) : Columns{};
  rows.columns.insert(rows.columns.end(), assessed.begin(), assessed.end());
  const Columns outputs = formula_.evaluate(rows, engine);

  const auto confirmed = [&](std::size_t row) {
    Rows one{.count = 1};
    for (const auto column : rows.columns) one.columns.push_back(column.subspan(row, 1));
    if (engine != Engine::multiprecision &&
        formula_.evaluate(one, Engine::multiprecision)[0][0] != outputs[0][row]) {
      throw std::logic_error("the reference's machine-word and multiprecision engines disagree");
    }
    return witness_at(inputs, actual, row);
  };
  tally.issues.resize(issue_count_);
  for (std::size_t row = 0; row < rows.count; ++row) {
    tally.counts.unjudged += outputs[1][row];
    if (const Bits issue = outputs[2][row]; issue != 0) ++tally.issues[issue - 1].unexpected_passes;
    const Bits status = outputs[0][row];
    if (status == as_observed) continue;
    if (status == drifted) {
      if (tally.counts.drifted++ == 0) tally.drift = confirmed(row);
    } else if (status == wrong) {
      tally.fingerprint += hash_at(inputs, actual, row);
      if (tally.counts.mismatched++ < Tally::witness_limit) tally.wrong.push_back(confirmed(row));
    } else {
      ++tally.counts.known;
      Tally::OfIssue& issue = tally.issues[status - first_issue];
      issue.fingerprint += hash_at(inputs, actual, row);
      if (issue.cases++ == 0) issue.witness = confirmed(row);
    }
  }
  tally.counts.checked = rows.count - tally.counts.unjudged;
  return tally;
}

}  // namespace intrincheck
