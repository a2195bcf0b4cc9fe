#include "harness/device/machine/slice.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace intrincheck::machine {
namespace {

struct Flow {
  std::vector<Source> from;
  std::vector<Register> to;
  bool has_effect = false;
};

Flow flow_of(const Compute& each) { return {each.inputs, each.outputs}; }
Flow flow_of(const Move& each) { return {{each.from}, {each.to}}; }
Flow flow_of(const ReadSpecial& each) { return {{}, {each.to}}; }
Flow flow_of(const Load& each) { return {{}, each.to}; }
Flow flow_of(const Store& each) { return {each.from, {}, true}; }
Flow flow_of(const Atomic& each) { return {each.operands, each.old, true}; }
Flow flow_of(const Exchange& each) { return {{each.value, each.lane}, {each.to}}; }
Flow flow_of(const Ballot& each) { return {{each.condition}, {each.to}}; }
Flow flow_of(const Reduce& each) { return {{each.value}, {each.to}}; }
Flow flow_of(const Exit& each) { return {{each.condition}, {}, each.condition.held_in.has_value()}; }
Flow flow_of(const auto& /*control*/) { return {.has_effect = true}; }

bool branches(const Instruction* instruction) {
  return !instruction->operations.empty() && std::holds_alternative<Branch>(instruction->operations.back());
}

}  // namespace

std::vector<bool> slice_of_stores(std::span<const Instruction* const> code) {
  std::vector<bool> kept(code.size(), std::ranges::any_of(code, branches));
  std::set<Register> needed;
  for (std::size_t i = code.size(); i-- > 0;) {
    for (const Operation& operation : std::views::reverse(code[i]->operations)) {
      const Flow flow = std::visit([](const auto& each) { return flow_of(each); }, operation);
      if (!flow.has_effect && std::ranges::none_of(flow.to, [&](Register to) { return needed.contains(to); }))
        continue;
      kept[i] = true;
      for (const Register to : code[i]->guard ? std::vector<Register>() : flow.to) needed.erase(to);
      for (const Source& from : flow.from) {
        if (from.held_in) needed.insert(*from.held_in);
      }
      if (code[i]->guard) needed.insert(*code[i]->guard);
    }
  }
  return kept;
}

}  // namespace intrincheck::machine
