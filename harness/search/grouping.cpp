// An optimiser goes wrong as it folds one op into whichever uses it. So a defect is known by the op that
// feeds, and its users vary.
#include "harness/search/grouping.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include <fmt/format.h>

#include "harness/search/reduce.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

using Marks = std::set<std::string>;

std::string class_of(Type type) { return type.format.is_float() ? " float" : " integer"; }

/// Ops that share a rule are one operation to an optimiser, and in LLVM for all lane counts too.
std::string kind_of(const Op& op) {
  if (op.path == Path::ir) return std::string(op.rule);
  return fmt::format("{}{} {}{}", op.rule, class_of(op.results.front()), op.results.front().lanes,
                     op.shape == Shape::conversion ? class_of(op.operands.front()) : "");
}

/// ptxas has other rewrites for each width of a value.
std::string mark_of_feeder(const Op& op) {
  return op.path == Path::ir ? kind_of(op) : fmt::format("{} {}", kind_of(op), op.results.front().width);
}

/// What a symptom's defect may be known by.
Marks marks_of(const Symptom& symptom) {
  if (!symptom.message.empty()) return {outline_of_message(symptom.message)};
  const Program& program = *symptom.program;
  Surroundings around = program.surroundings();
  // With nothing to feed, an op goes wrong by its constants.
  if (around.are_plain() && size_of(program).front() == 1)
    return {fmt::format("{} alone", program.op().rule)};
  // Where two ops of a kind are made one, it is that which mishandles a third.
  const auto is_alike = [&](const Expression& each) {
    return each.is_call() && kind_of(*each.op) == kind_of(program.op());
  };
  if (around.are_plain() && size_of(program).front() > 2 &&
      std::ranges::any_of(program.root().arguments, is_alike))
    return {kind_of(program.op()) + " joined"};
  if (around.drain == Drain::halves) around.drain = Drain::bytes;
  if (around.drain == Drain::branch || around.drain == Drain::crowded) around.drain = Drain::store;
  if (!around.are_plain()) return {around.suffix()};
  std::vector<const Op*> ops = program.ops();
  if (ops.size() > 1) ops.pop_back();
  Marks marks;
  for (const Op* op : ops) marks.insert(mark_of_feeder(*op));
  return marks;
}

struct Group {
  std::vector<std::size_t> members;
  /// The kinds of the last ops of its pairs, with the class of value that each is fed.
  Marks users;
};

/// Each time takes the mark that most of the remaining symptoms have.
std::vector<Group> cover(std::span<const Symptom> symptoms) {
  std::map<std::string, std::set<std::size_t>> holders;
  for (std::size_t i = 0; i < symptoms.size(); ++i) {
    for (const std::string& mark : marks_of(symptoms[i])) holders[mark].insert(i);
  }
  std::vector<Group> groups;
  while (!holders.empty()) {
    const std::set<std::size_t> taken =
        std::ranges::max_element(holders, {}, [](const auto& entry) { return entry.second.size(); })->second;
    Group& group = groups.emplace_back(Group{{taken.begin(), taken.end()}});
    for (const std::size_t member : taken) {
      const Program& program = *symptoms[member].program;
      if (symptoms[member].message.empty() && size_of(program).front() == 2)
        group.users.insert(kind_of(program.op()) + class_of(program.ops().front()->results.front()));
      for (const std::string& mark : marks_of(symptoms[member])) holders[mark].erase(member);
    }
    std::erase_if(holders, [](const auto& entry) { return entry.second.empty(); });
  }
  return groups;
}

}  // namespace

std::vector<std::vector<std::size_t>> group_by_defect(std::span<const Symptom> symptoms) {
  std::vector<Group> merged;
  for (const Group& group : cover(symptoms)) {
    // Ops that go wrong with much the same users are folded by one rewrite.
    const auto larger = std::ranges::find_if(merged, [&](const Group& each) {
      const auto shared = std::ranges::count_if(
          group.users, [&](const std::string& user) { return each.users.contains(user); });
      return 2 * shared > std::ssize(group.users) && 2 * shared >= std::ssize(each.users);
    });
    if (larger == merged.end()) {
      merged.push_back(group);
    } else {
      larger->members.insert(larger->members.end(), group.members.begin(), group.members.end());
    }
  }
  std::vector<std::vector<std::size_t>> groups;
  groups.reserve(merged.size());
  for (Group& group : merged) groups.push_back(std::move(group.members));
  return groups;
}

}  // namespace intrincheck
