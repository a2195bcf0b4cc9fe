#include "harness/result/findings.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "harness/kernel/text.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

Shown shown(Type type, std::span<const Bits> words) {
  Shown value{hex_of(words, (type.width + 3) / 4)};
  for (std::size_t w = words.size(); w-- > 0;) {
    const std::string part = describe(type.word(), words[w]);
    if (!part.empty()) value.meaning += (value.meaning.empty() ? "" : ", ") + part;
  }
  return value;
}

Shown allowed_text(Type type, std::span<const Bits> value, std::span<const Bits> other,
                   std::span<const Bits> open) {
  if (std::ranges::all_of(open, [&](Bits bits) { return bits == type.word().mask(); }))
    return {"unspecified"};
  Shown text = shown(type, value);
  const bool is_open = std::ranges::any_of(open, [](Bits bits) { return bits != 0; });
  if (type.lanes == 1 && type.format.is_float()) {
    const Bits of_any = type.format.sign_bit() | type.format.fraction_mask();
    if ((open.front() & of_any) == of_any) text = {"any NaN"};
    if (open.front() == (of_any ^ type.format.quiet_bit())) text = {"any quiet NaN"};
  }
  bool has_other = false;
  for (std::size_t w = 0; w < value.size(); ++w)
    has_other = has_other || (value[w] | open[w]) != (other[w] | open[w]);
  if (has_other) text.bits += " or " + shown(type, other).bits;
  if (is_open && !text.bits.starts_with("any")) {
    const bool only_nans =
        type.format.is_float() && type.lanes > 1 && std::ranges::all_of(open, [&](Bits bits) {
          return std::ranges::none_of(std::views::iota(0, int{type.word().lanes}), [&](int lane) {
            return ((bits >> (lane * type.stride())) & type.format.min_normal()) != 0;
          });
        });
    text.bits += only_nans ? ", with some other NaNs for a NaN"
                           : fmt::format(", with the bits of {} unspecified", shown(type, open).bits);
  }
  return text;
}

/// What the bound allows where the meaning leaves a result open.
Shown bounded_text(const Kernel& kernel, const std::vector<Bits>& inputs, std::size_t result) {
  const BoundJudge judge(kernel);
  const Type type = kernel.results().at(result);
  Bits nearest = 0;
  std::string reach;
  for (int lane = 0; lane < type.lanes; ++lane) {
    const Assessor::Target target = judge.assessor(result).target(judge.arguments_of(inputs, lane));
    if (target.bound.unit == Bound::Unit::outside) return {"unspecified"};
    nearest |= target.nearest << (lane * type.stride());
    if (!target.is_special)
      reach = target.bound.unit == Bound::Unit::undocumented ? ", with no documented bound"
                                                             : ", within " + text_of(target.bound);
  }
  Shown text = shown(type, {&nearest, 1});
  if (type.lanes == 1 && (nearest & type.format.magnitude_mask()) > type.format.overflow())
    return {"any NaN"};
  text.bits += reach;
  return text;
}

Shown interval_text(const Kernel& kernel, const Interval& interval, const Rows& row) {
  const Type type = kernel.results().front();
  const Columns parts =
      Formula({interval.low, interval.high, interval.includes_nan, allows_anything(type.format, interval),
               allows(type.format, interval, interval.low)})
          .evaluate(row, Engine::multiprecision);
  if (parts[3][0] != 0) return {"unspecified"};
  if (parts[4][0] == 0) return {"any NaN"};
  const Shown low = shown(type, parts[0]);
  const Shown high = shown(type, parts[1]);
  const Shown range =
      low == high ? low : Shown{low.bits + " to " + high.bits, low.meaning + " to " + high.meaning};
  return {range.bits + (parts[2][0] != 0 ? " or any NaN" : ""), range.meaning};
}

std::string error_text(const Assessment& found) {
  return std::isinf(found.error) ? "unbounded" : text_of(Bound{found.bound.unit, found.error});
}

void record_accuracy(Result& result, const Kernel& kernel, const Errors& errors) {
  Accuracy& accuracy = result.accuracy ? *result.accuracy : result.accuracy.emplace();
  accuracy.documented = kernel.approximation()->summary;
  if (!errors.worst) return;
  accuracy.profile.resize(errors.rank.first ? Errors::bin_count : accuracy.profile.size());
  for (std::size_t bin = 0; bin < accuracy.profile.size(); ++bin)
    accuracy.profile[bin] =
        std::max(accuracy.profile[bin], static_cast<int>(std::min(100 * errors.peaks.at(bin), 255.0F)));
  // JSON has no infinity.
  const std::pair rank(errors.rank.first, std::min(errors.rank.second, 1e300));
  if (!accuracy.worst.empty() && rank <= std::pair(accuracy.is_bounded, accuracy.severity)) return;
  std::tie(accuracy.is_bounded, accuracy.severity) = rank;
  accuracy.worst = error_text(BoundJudge(kernel).measure(*errors.worst));
  accuracy.at.clear();
  for (const Shown& operand : shown_values(kernel.inputs(), errors.worst->inputs))
    accuracy.at.push_back(text_of(operand));
}

Finding bare_finding(const Kernel& kernel) {
  Finding finding;
  finding.program = kernel.text();
  for (const Op* op : kernel.ops()) finding.ops.push_back(op->name);
  return finding;
}

Verdict verdict_of(const Result& result) {
  if (is_failure(result.verdict)) return result.verdict;
  if (result.counts.mismatched > 0) return Verdict::fail;
  if (!result.findings.empty()) return Verdict::known;
  return result.counts.checked > 0 ? Verdict::pass : Verdict::not_run;
}

void record_known(Result& result, const Kernel& kernel, const KnownIssue& issue,
                  const Tally::OfIssue& found) {
  if (found.cases == 0) {
    if (found.unexpected_passes > 0 && std::ranges::count(result.unexpected_passes, issue.id) == 0)
      result.unexpected_passes.push_back(issue.id);
    return;
  }
  const auto earlier = std::ranges::find(result.findings, issue.id, &Finding::known);
  if (earlier != result.findings.end()) {
    earlier->count += found.cases;
    return;
  }
  Finding& finding = result.findings.emplace_back(found.witness ? finding_for(kernel, *found.witness)
                                                                : bare_finding(kernel));
  if (!found.witness) finding.message = "the sweep's digest is the one that the known issue predicts";
  finding.known = issue.id;
  finding.stage = issue.stage;
  finding.count = found.cases;
  finding.is_unstable = issue.is_unstable;
  if (issue.is_unstable) finding.evidence = "unstable";
}

}  // namespace

Result blank_result(const Kernel& kernel) {
  const Op& op = kernel.op();
  return {{.op = op.name,
           .program = kernel.name(),
           .family = std::string(op.family),
           .path = op.path,
           .rule = std::string(op.rule)}};
}

std::vector<Shown> shown_values(std::span<const Type> types, std::span<const Bits> words) {
  std::vector<Shown> values;
  for (const Type type : types) {
    if (words.empty()) break;
    values.push_back(shown(type, words.first(type.words())));
    words = words.subspan(type.words());
  }
  return values;
}

Shown joined(std::span<const Shown> values) {
  Shown all;
  for (const Shown& value : values) {
    all.bits += (all.bits.empty() ? "" : " ") + value.bits;
    if (!value.meaning.empty()) all.meaning += (all.meaning.empty() ? "" : "; ") + value.meaning;
  }
  return all;
}

std::string name_of_operand(const Finding& finding, std::size_t operand) {
  return contains(finding.program, program_separator) ? fmt::format("#{}", operand + 1)
                                                      : fmt::format("{:c}", 'a' + operand);
}

std::string text_of(const Shown& value) {
  return value.meaning.empty() ? value.bits : fmt::format("{} ({})", value.bits, value.meaning);
}

Evaluation evaluate_case(const Kernel& kernel, const std::vector<Bits>& inputs) {
  const Expectation expectation(kernel, kernel.input_terms());
  Terms outputs;
  for (const auto part : {&Outcome::value, &Outcome::other, &Outcome::open}) {
    for (const Outcome& word : expectation.words()) outputs.push_back(word.*part);
  }
  Rows row{.count = 1};
  for (const Bits& input : inputs) row.columns.emplace_back(&input, 1);
  std::vector<Bits> words;
  for (const Column& column : Formula(outputs).evaluate(row, Engine::multiprecision))
    words.push_back(column.front());

  const auto third = [&, count = std::ssize(expectation.words())](std::ptrdiff_t which) {
    return std::vector(words.begin() + (which * count), words.begin() + ((which + 1) * count));
  };
  Evaluation evaluation{shown_values(kernel.inputs(), inputs),
                        {},
                        shown_values(kernel.results(), words),
                        third(0),
                        third(1),
                        third(2)};
  std::size_t first = 0;
  for (const Type type : kernel.results()) {
    const auto part = [&](const std::vector<Bits>& all) {
      return std::span(all).subspan(first, type.words());
    };
    evaluation.allowed.push_back(
        allowed_text(type, part(evaluation.value), part(evaluation.other), part(evaluation.open)));
    if (kernel.approximation() != nullptr && evaluation.open[first] == type.mask())
      evaluation.allowed.back() = bounded_text(kernel, inputs, first);
    if (expectation.interval() && evaluation.open[first] == type.mask())
      evaluation.allowed.back() = interval_text(kernel, *expectation.interval(), row);
    first += type.words();
  }
  return evaluation;
}

Finding finding_for(const Kernel& kernel, const Witness& witness) {
  const Evaluation evaluation = evaluate_case(kernel, witness.inputs);
  const std::vector<Shown> actual = shown_values(kernel.results(), witness.actual);
  Finding finding = bare_finding(kernel);
  finding.operands = evaluation.operands;
  finding.expected = joined(std::span(evaluation.allowed).first(actual.size()));
  finding.actual = joined(actual);
  if (kernel.approximation() != nullptr && evaluation.open.front() == kernel.results().front().mask()) {
    const Assessment found = BoundJudge(kernel).measure(witness);
    finding.message = "error " + error_text(found);
    if (found.state != Assessment::State::wrong)
      finding.message += ": multiprecision allows this, so the host's libm is at fault";
  }
  return finding;
}

void record(Result& result, const Kernel& kernel, const IssueList& issues, const Tally& tally) {
  const bool is_first = result.counts.checked + result.counts.unjudged == 0;
  const std::size_t earlier = result.findings.size();
  result.counts += tally.counts;
  if (kernel.approximation() != nullptr) record_accuracy(result, kernel, tally.errors);
  for (const Witness& witness : tally.wrong) {
    Finding finding = finding_for(kernel, witness);
    const auto is_same_case = [&](const Finding& each) {
      return each.operands == finding.operands && each.actual == finding.actual;
    };
    if (std::ranges::none_of(result.findings, is_same_case)) result.findings.push_back(std::move(finding));
  }
  for (std::size_t i = 0; i < tally.issues.size(); ++i)
    record_known(result, kernel, *issues.at(i), tally.issues[i]);
  for (Finding& finding : std::span(result.findings).subspan(is_first ? earlier : result.findings.size())) {
    finding.fingerprint = finding.known.empty() ? tally.fingerprint : 0;
    for (std::size_t i = 0; i < tally.issues.size(); ++i)
      finding.fingerprint += issues[i]->id == finding.known ? tally.issues[i].fingerprint : 0;
  }
  if (tally.drift && !result.drift) {
    result.drift = finding_for(kernel, *tally.drift);
    result.drift->expected =
        joined(std::span<const Shown>(evaluate_case(kernel, tally.drift->inputs).observed));
  }
  result.verdict = verdict_of(result);
  if (result.verdict == Verdict::not_run) result.note = "the documents specify none of these cases";
}

void record_problem(Result& result, const Kernel& kernel, const IssueList& issues, const Problem& problem) {
  Finding& finding = result.findings.emplace_back(bare_finding(kernel));
  static_cast<Problem&>(finding) = problem;
  const auto issue = std::ranges::find_if(
      issues, [&](const KnownIssue* each) { return each->has_message(problem.message); });
  if (issue == issues.end()) {
    result.verdict = is_compile_error(problem.symptom) ? Verdict::compile_error : Verdict::fail;
    return;
  }
  finding.known = (*issue)->id;
  finding.stage = (*issue)->stage;
  if (!is_failure(result.verdict)) result.verdict = Verdict::known;
}

void excuse(Result& result, const KnownIssue& issue) {
  for (Finding& finding : result.findings) {
    if (finding.known.empty())
      std::tie(finding.known, finding.stage, finding.is_unstable) =
          std::tie(issue.id, issue.stage, issue.is_unstable);
  }
  result.counts.known += std::exchange(result.counts.mismatched, 0);
  result.verdict = Verdict::known;
}

std::string sass_text(const Finding& finding, std::string_view indent, std::size_t most_lines) {
  std::array columns{finding.sass, finding.unoptimised_sass};
  if (columns[0].empty()) return "";
  for (std::vector<std::string>& lines : columns) {
    for (std::string& line : lines) line = printable(line);
    if (lines.size() <= most_lines) continue;
    lines[most_lines - 1] = fmt::format("... and {} more", lines.size() - most_lines + 1);
    lines.resize(most_lines);
  }
  columns[0].insert(columns[0].begin(), "the machine code:");
  if (!columns[1].empty()) columns[1].insert(columns[1].begin(), "with ptxas -O0:");
  const std::size_t width = std::ranges::max(columns[0], {}, &std::string::size).size() + 3;
  columns[0].resize(std::max(columns[0].size(), columns[1].size()));
  std::string text;
  for (std::size_t i = 0; i < columns[0].size(); ++i) {
    text += i < columns[1].size() ? fmt::format("{}{:<{}}{}\n", indent, columns[0][i], width, columns[1][i])
                                  : fmt::format("{}{}\n", indent, columns[0][i]);
  }
  return text;
}

}  // namespace intrincheck
