#include "harness/search/reduce.hpp"

#include <algorithm>
#include <set>

#include "harness/report/progress.hpp"
#include "harness/support/parallel.hpp"

namespace intrincheck {
namespace {

using Route = std::vector<std::size_t>;

/// An operand of some call.
struct Place {
  Route route;
  const Expression* value;
  Type type;
};

void collect_places(const Expression& call, Route& route, std::vector<Place>& places) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (std::cmp_equal(i, call.op->immediate)) continue;
    route.push_back(i);
    places.push_back({route, &call.arguments[i], call.op->operands[i]});
    collect_places(call.arguments[i], route, places);
    route.pop_back();
  }
}

std::vector<Place> places_in(const Expression& root) {
  std::vector<Place> places;
  Route route;
  collect_places(root, route, places);
  return places;
}

Expression replaced_at(Expression root, const Route& route, Expression value) {
  Expression* at = &root;
  for (const std::size_t i : route) at = &at->arguments[i];
  *at = std::move(value);
  return root;
}

/// Equal constants of other widths stay.
Expression replaced_everywhere(Expression root, const Place& old, const Expression& value) {
  for (std::size_t i = 0; i < root.arguments.size(); ++i) {
    Expression& argument = root.arguments[i];
    if (std::cmp_equal(i, root.op->immediate)) continue;
    const bool is_old = argument == *old.value && root.op->operands[i].width == old.type.width;
    argument = is_old ? value : replaced_everywhere(argument, old, value);
  }
  return root;
}

/// Names the inputs a, b, c in the order of their first use, and notes what each was called.
void renumber(Expression& expression, std::vector<int>& former) {
  for (Expression& argument : expression.arguments) renumber(argument, former);
  if (!expression.is_input()) return;
  auto found = std::ranges::find(former, expression.input);
  if (found == former.end()) found = former.insert(found, expression.input);
  expression.input = static_cast<int>(found - former.begin());
}

class Steps {
 public:
  Steps(const Candidate& from, const Vocabulary& vocabulary)
      : program_(from.program), vocabulary_(vocabulary), values_(from.hint), size_(size_of(from.program)) {
    values_.resize(program_.inputs().size());
  }

  std::vector<Candidate> take_all() {
    const Expression& root = program_.root();
    offer(root, {});
    for (const Expression& plainer : plainer_calls(root)) offer(plainer);
    for (const Place& place : places_in(root)) {
      const Expression& old = *place.value;
      if (old.is_call()) offer(old);
      for (const Expression& value : stand_ins(place)) {
        offer(replaced_at(root, place.route, value));
        offer(replaced_everywhere(root, place, value));
      }
    }
    return smallest_first();
  }

  std::vector<Candidate> take_pieces() {
    offer_pieces(program_.root(), program_.surroundings());
    for (const Place& place : places_in(program_.root())) {
      if (place.value->is_call()) offer_pieces(*place.value, {});
    }
    return smallest_first();
  }

 private:
  std::vector<Candidate> smallest_first() {
    std::ranges::stable_sort(found_, {}, [](const Candidate& each) { return size_of(each.program); });
    return std::move(found_);
  }

  /// A call with an input in place of each call below it.
  Expression cut_off(Expression call) {
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      if (call.arguments[i].is_call())
        call.arguments[i] = input_for({{}, &call.arguments[i], call.op->operands[i]});
    }
    return call;
  }

  void offer_pieces(const Expression& call, Surroundings surroundings) {
    const Expression alone = cut_off(call);
    offer(alone, surroundings);
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      if (call.arguments[i].is_call())
        offer(replaced_at(alone, {i}, cut_off(call.arguments[i])), surroundings);
    }
  }

  Expression input_for(const Place& place) {
    values_.push_back(value_of(place));
    return Expression::of_input(static_cast<int>(values_.size() - 1));
  }

  std::vector<Expression> plainer_calls(const Expression& call) const {
    std::vector<Expression> calls;
    for (const Op* op : vocabulary_.plainer_than(*call.op))
      calls.push_back(
          Expression::call(*op, {call.arguments.begin(), call.arguments.begin() + std::ssize(op->operands)}));
    return calls;
  }

  Bits value_of(const Place& place) const {
    const Terms inputs(values_.begin(), values_.end());
    const Term value = field(outcomes_of(*place.value, inputs).front().value, 0, place.type.width);
    return Formula({value}).evaluate({.count = 1}, Engine::multiprecision)[0][0];
  }

  /// An input or a constant with the operand's value, one of its own operands, or itself with fewer
  /// modifiers.
  std::vector<Expression> stand_ins(const Place& place) {
    std::vector<Expression> found{input_for(place)};
    const Expression& old = *place.value;
    if (!old.is_call()) return found;
    found.push_back(Expression::of_constant({values_.back()}));
    for (const Place& below : places_in(old)) {
      if (below.type.width == place.type.width) found.push_back(*below.value);
    }
    std::ranges::move(plainer_calls(old), std::back_inserter(found));
    return found;
  }

  void offer(const Expression& root) { offer(root, program_.surroundings()); }

  void offer(Expression root, Surroundings surroundings) {
    std::vector<int> former;
    renumber(root, former);
    const Program bare(root);
    if (!surroundings.suit(bare.inputs(), bare.results().front())) return;
    Candidate candidate{Program(std::move(root), surroundings), {}};
    if (size_of(candidate.program) >= size_ || !seen_.insert(candidate.program.text()).second) return;
    for (const int input : former) candidate.hint.push_back(values_[input]);
    found_.push_back(std::move(candidate));
  }

  const Program& program_;
  const Vocabulary& vocabulary_;
  /// Of the program's inputs, and then of the ones that steps add.
  std::vector<Bits> values_;
  ProgramSize size_;
  std::set<std::string> seen_;
  std::vector<Candidate> found_;
};

void add_to(std::map<std::string, Failure>& failures, const std::string& key, const Failure& failure) {
  const auto [entry, is_new] = failures.try_emplace(key, failure);
  if (is_new) return;
  entry->second.count += failure.count;
  std::ranges::copy(failure.origins, std::back_inserter(entry->second.origins));
}

/// The trials of all rounds. A step that was right on other inputs is tried again with each new hint.
class Memo {
 public:
  explicit Memo(const Screen& screen) : screen_(screen) {}

  /// A smaller program that is known to fail in this way.
  const Candidate* first_failing(const std::vector<Candidate>& steps, Trial::State state) const {
    for (const Candidate& step : steps) {
      const auto found = failed_.find(step.program.text());
      if (found != failed_.end() && found->second.state == state) return &found->second.candidate;
    }
    return nullptr;
  }

  void try_all(const std::vector<std::vector<Candidate>>& steps) {
    std::vector<Candidate> fresh;
    for (const std::vector<Candidate>& each : steps) {
      std::ranges::copy_if(each, std::back_inserter(fresh), [&](const Candidate& step) {
        const std::string text = step.program.text();
        return !failed_.contains(text) && ++tries_[text] <= try_limit;
      });
    }
    std::vector<Trial> trials = screen_.try_all(fresh);
    for (std::size_t i = 0; i < fresh.size(); ++i) {
      if (trials[i].failed())
        add_to(failed_, fresh[i].program.text(),
               {{fresh[i].program, std::move(trials[i].witness), std::move(trials[i].company)},
                trials[i].state});
    }
  }

 private:
  static constexpr int try_limit = 2;

  const Screen& screen_;
  std::map<std::string, Failure> failed_;
  std::map<std::string, int> tries_;
};

}  // namespace

ProgramSize size_of(const Program& program) {
  const std::vector<Place> places = places_in(program.root());
  ProgramSize size{1, program.surroundings().are_plain() ? 0U : 1U, 0, program.op().id.size()};
  for (const Place& place : places) {
    ++size[place.value->is_call() ? 0 : 2];
    if (place.value->is_call()) size[3] += place.value->op->id.size();
  }
  size[2] -= program.inputs().size();
  return size;
}

std::vector<Candidate> smaller_than(const Candidate& candidate, const Vocabulary& vocabulary) {
  return Steps(candidate, vocabulary).take_all();
}

std::vector<Candidate> pieces_of(const Candidate& candidate, const Vocabulary& vocabulary) {
  return Steps(candidate, vocabulary).take_pieces();
}

void simplify_each(std::vector<Candidate>& members, const Vocabulary& vocabulary,
                   const std::function<bool(std::span<const Candidate>)>& still_fails) {
  for (std::size_t m = 0; m < members.size();) {
    std::vector<Candidate> tried = members;
    const bool shrinks =
        std::ranges::any_of(smaller_than(members[m], vocabulary), [&](const Candidate& step) {
          tried[m] = step;
          return still_fails(tried);
        });
    if (shrinks) {
      members = std::move(tried);
    } else {
      ++m;
    }
  }
}

std::vector<Failure> reduce(std::vector<Failure> failures, const Screen& screen, const Vocabulary& vocabulary,
                            std::FILE* progress) {
  Progress shown(progress, "reducing", failures.size());
  Memo memo(screen);
  std::map<std::string, Failure> finished;
  for (bool is_first = true; !failures.empty(); is_first = false) {
    std::vector<std::vector<Candidate>> steps(failures.size());
    parallel_for(failures.size(), [&](std::size_t i) {
      steps[i] = (is_first ? pieces_of : smaller_than)(failures[i].candidate, vocabulary);
      // A step that is known to fail spares trying the others.
      if (const Candidate* known = memo.first_failing(steps[i], failures[i].state)) steps[i] = {*known};
    });
    memo.try_all(steps);
    std::map<std::string, Failure> next;
    for (std::size_t i = 0; i < failures.size(); ++i) {
      const Candidate* const smaller = memo.first_failing(steps[i], failures[i].state);
      if (smaller != nullptr) failures[i].candidate = *smaller;
      const std::string outline = outline_of(failures[i].candidate.program.text());
      const bool is_finished = (smaller == nullptr && !is_first) || finished.contains(outline);
      add_to(is_finished ? finished : next, outline, failures[i]);
    }
    shown.advance(failures.size() - next.size());
    failures.clear();
    for (auto& [outline, failure] : next) failures.push_back(std::move(failure));
  }
  for (auto& [outline, failure] : finished) failures.push_back(std::move(failure));
  return failures;
}

}  // namespace intrincheck
