#include "harness/mutate/mutants.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "generators/random.hpp"
#include "harness/support/hash.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

/// An op's name, and that name less each word but the first. Two ops that share one differ in a single word.
std::vector<std::string> stems_of(const Op& op) {
  const std::vector<std::string_view> words = split(op.id, "._/");
  std::vector<std::string> stems{fmt::to_string(fmt::join(words, "."))};
  for (std::size_t dropped = 1; dropped < words.size(); ++dropped) {
    std::vector<std::string_view> rest = words;
    rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(dropped));
    stems.push_back(fmt::to_string(fmt::join(rest, ".")));
  }
  return stems;
}

/// Whether one op's code can stand in the other's kernel.
bool interchangeable(const Op& a, const Op& b) {
  const auto alike = [&](Type x, Type y) {
    return a.path == Path::builtin ? x == y : x.width == y.width && (x.format == pred) == (y.format == pred);
  };
  return a.path == b.path && a.immediate == b.immediate &&
         std::ranges::equal(a.operands, b.operands, alike) && std::ranges::equal(a.results, b.results, alike);
}

Mutant with_code_of(const Op& op, const Op& other) {
  Mutant mutant{op, other, "becomes " + other.id};
  mutant.op.code = other.code;
  mutant.op.header = other.header;
  mutant.op.selection = other.selection;
  mutant.op.targets = other.targets.features != Features::baseline ? other.targets : op.targets;
  return mutant;
}

Mutant with_operands_changed(const Op& op, std::string code, std::string fault,
                             const std::function<Terms(Terms)>& change) {
  Mutant mutant{op, op, std::move(fault)};
  mutant.op.code = std::move(code);
  mutant.actual.meaning = [meaning = op.meaning, change](const Terms& x) { return meaning(change(x)); };
  if (op.buggy_semantics)
    mutant.actual.buggy_semantics = [buggy_semantics = op.buggy_semantics, change](const Terms& x) {
      return buggy_semantics(change(x));
    };
  return mutant;
}

Mutant with_operands_swapped(const Op& op, std::size_t i, std::size_t j) {
  const std::string first = fmt::format("${}", i);
  const std::string second = fmt::format("${}", j);
  const std::string code =
      replace_all(replace_all(replace_all(op.code, first, "$t"), second, first), "$t", second);
  return with_operands_changed(op, code, fmt::format("swaps operands {:c} and {:c}", 'a' + i, 'a' + j),
                               [i, j](Terms x) {
                                 std::swap(x[i], x[j]);
                                 return x;
                               });
}

Mutant with_halves_swapped(const Op& op, std::size_t i) {
  const std::string operand = fmt::format("${}", i);
  const std::string code =
      op.path == Path::inline_asm
          ? fmt::format(".reg .b32 swapped; prmt.b32 swapped, {}, 0, 0x1032; {}", operand,
                        replace_all(op.code, operand, "swapped"))
          : replace_all(op.code, operand,
                        fmt::format("as<decltype({0})>(__byte_perm(as<u32>({0}), 0, 0x1032))", operand));
  return with_operands_changed(op, code, fmt::format("swaps the halves of operand {:c}", 'a' + i),
                               [i](Terms x) {
                                 x[i] = field(x[i], 16, 16) | (field(x[i], 0, 16) << 16);
                                 return x;
                               });
}

std::vector<std::function<Mutant()>> faults_for(const Op* op,
                                                const std::multimap<std::string, const Op*>& by_stem) {
  std::vector<std::function<Mutant()>> choices;
  std::set<const Op*> seen{op};
  for (const std::string& stem : stems_of(*op)) {
    for (auto [entry, end] = by_stem.equal_range(stem); entry != end; ++entry) {
      const Op* other = entry->second;
      if (interchangeable(*op, *other) && seen.insert(other).second)
        choices.emplace_back([=] { return with_code_of(*op, *other); });
    }
  }
  for (std::size_t j = 0; j < op->operands.size(); ++j) {
    if (op->operands[j].lanes > 1 && op->operands[j].width == 32)
      choices.emplace_back([=] { return with_halves_swapped(*op, j); });
    for (std::size_t i = 0; i < j; ++i) {
      if (op->operands[i] == op->operands[j])
        choices.emplace_back([=] { return with_operands_swapped(*op, i, j); });
    }
  }
  return choices;
}

}  // namespace

std::deque<Mutant> make_mutants(std::span<const Op* const> ops, const Catalog& catalog, Target arch,
                                std::size_t per_op, Seed seed) {
  // Whether a fault changes the function is decided by the meaning, which must therefore say it all.
  const auto is_mutable = [&](const Op& op) {
    return op.path != Path::ir && op.targets.includes(arch) && !op.approximation && !op.wraps_ptx;
  };
  std::multimap<std::string, const Op*> by_stem;
  for (const Op& op : catalog.ops()) {
    if (!is_mutable(op)) continue;
    for (std::string& stem : stems_of(op)) by_stem.emplace(std::move(stem), &op);
  }

  std::deque<Mutant> mutants;
  for (const Op* op : ops) {
    if (!is_mutable(*op)) continue;
    std::vector<std::function<Mutant()>> choices = faults_for(op, by_stem);
    Random random(seed, hash64(op->id));
    for (std::size_t taken = 0; taken < choices.size() && (per_op == 0 || taken < per_op); ++taken) {
      std::swap(choices[taken], choices[taken + random.below(choices.size() - taken)]);
      mutants.push_back(choices[taken]());
    }
  }
  return mutants;
}

}  // namespace intrincheck
