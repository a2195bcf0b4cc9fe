// An optimiser goes wrong as it folds one op into whichever uses it. So a defect is known by the op that
// feeds, and its users vary.
#include "harness/triage/grouping.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include <fmt/format.h>

#include "harness/support/text.hpp"
#include "harness/triage/candidates.hpp"

namespace intrincheck {
namespace {

using Keys = std::set<std::string>;

std::string class_of(Type type) { return type.format.is_float() ? " float" : " integer"; }

/// Ops that share a rule are one operation to an optimiser, and in LLVM for all lane counts too.
std::string kind_of(const Op& op) {
  if (op.path == Path::ir) return std::string(op.rule);
  return fmt::format("{}{} {}{}", op.rule, class_of(op.results.front()), op.results.front().lanes,
                     op.shape == Shape::conversion ? class_of(op.operands.front()) : "");
}

/// ptxas has other rewrites for each width of a value.
std::string key_of_producer(const Op& op) {
  return op.path == Path::ir ? kind_of(op) : fmt::format("{} {}", kind_of(op), op.results.front().width);
}

/// What a failure's defect may be known by.
Keys keys_of(const Reduced& failure) {
  if (!failure.message.empty()) return {outline_of_message(failure.message)};
  const Kernel& kernel = *failure.kernel;
  Surroundings around = kernel.surroundings();
  // With nothing to feed, an op goes wrong by its constants.
  if (around.are_plain() && call_count(kernel) == 1) return {fmt::format("{} alone", kernel.op().rule)};
  // Where two ops of a kind are made one, it is that which mishandles a third.
  const auto is_alike = [&](const Operand& each) {
    const Op* const op = kernel.program().op_of(each);
    return op != nullptr && kind_of(*op) == kind_of(kernel.op());
  };
  if (around.are_plain() && call_count(kernel) > 2 &&
      std::ranges::any_of(kernel.program().code.back().operands, is_alike))
    return {kind_of(kernel.op()) + " joined"};
  if (around.output == OutputMode::halves) around.output = OutputMode::bytes;
  if (around.output == OutputMode::branch || around.output == OutputMode::crowded)
    around.output = OutputMode::store;
  if (!around.are_plain()) return {around.suffix()};
  std::vector<const Op*> ops = kernel.ops();
  if (ops.size() > 1) ops.pop_back();
  Keys keys;
  for (const Op* op : ops) keys.insert(key_of_producer(*op));
  return keys;
}

struct Group {
  std::vector<std::size_t> members;
  /// The kinds of the last ops of its pairs, with the class of value that each is fed.
  Keys users;
};

/// Each time takes the key that most of the remaining failures have.
std::vector<Group> cover(std::span<const Reduced> failures) {
  std::map<std::string, std::set<std::size_t>> holders;
  for (std::size_t i = 0; i < failures.size(); ++i) {
    for (const std::string& key : keys_of(failures[i])) holders[key].insert(i);
  }
  std::vector<Group> groups;
  while (!holders.empty()) {
    const std::set<std::size_t> taken =
        std::ranges::max_element(holders, {}, [](const auto& entry) { return entry.second.size(); })->second;
    Group& group = groups.emplace_back(Group{{taken.begin(), taken.end()}});
    for (const std::size_t member : taken) {
      const Kernel& kernel = *failures[member].kernel;
      if (failures[member].message.empty() && call_count(kernel) == 2)
        group.users.insert(kind_of(kernel.op()) + class_of(kernel.ops().front()->results.front()));
      for (const std::string& key : keys_of(failures[member])) holders[key].erase(member);
    }
    std::erase_if(holders, [](const auto& entry) { return entry.second.empty(); });
  }
  return groups;
}

}  // namespace

std::vector<std::vector<std::size_t>> group_by_defect(std::span<const Reduced> failures) {
  std::vector<Group> merged;
  for (const Group& group : cover(failures)) {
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
