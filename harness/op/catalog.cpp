#include "harness/op/catalog.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

std::array<std::string_view, 4> names_of(const Op& op) {
  return {op.name, op.id, op.path == Path::builtin ? op.cuda_name() : op.id, op.family};
}

bool on_any(const Op& op, std::span<const Path> paths) {
  return std::ranges::find(paths, op.path) != paths.end();
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, std::size_t{0});
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      diagonal =
          std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

const Op& Catalog::add(Op op) {
  if (find(op.path, op.id) != nullptr) throw std::logic_error(op.id + " is declared twice");
  const Op& added = ops_.emplace_back(std::move(op));
  by_id_.emplace(added.id, &added);
  return added;
}

const Op* Catalog::find(Path path, std::string_view id) const {
  for (auto [entry, end] = by_id_.equal_range(id); entry != end; ++entry) {
    if (entry->second->path == path) return entry->second;
  }
  return nullptr;
}

const Op& Catalog::resolve(std::string_view name, std::span<const Path> paths,
                           std::optional<std::size_t> operands) const {
  for (const Path path : paths) {
    const Op* op = find(path, name);
    if (op == nullptr) continue;
    if (!operands || op->operands.size() == *operands) return *op;
    const Op* variant = find(path, fmt::format("{}/{}", name, *operands));
    return variant != nullptr ? *variant : *op;
  }
  std::vector<std::string_view> overloads;
  const Op* found = nullptr;
  for (const Op& op : ops_) {
    if (!on_any(op, paths)) continue;
    if (op.name == name) return op;
    if (op.path != Path::builtin || op.cuda_name() != name) continue;
    overloads.push_back(op.id);
    found = &op;
  }
  if (found == nullptr) unknown(name);
  if (overloads.size() > 1)
    throw UserError(fmt::format("{} is overloaded; name one of {}", name, fmt::join(overloads, ", ")));
  return *found;
}

std::vector<const Op*> Catalog::select(std::span<const std::string> patterns,
                                       std::span<const Path> paths) const {
  std::vector<bool> wanted(ops_.size(), patterns.empty());
  for (const std::string& pattern : patterns) {
    const auto mark = [&](const auto& matches) {
      bool any = false;
      for (std::size_t i = 0; i < ops_.size(); ++i) {
        if (on_any(ops_[i], paths) && std::ranges::any_of(names_of(ops_[i]), matches)) wanted[i] = any = true;
      }
      return any;
    };
    // A name wins over a glob, so that operator*.f16 is one op.
    if (mark([&](std::string_view name) { return name == pattern; })) continue;
    if (!mark([&](std::string_view name) { return glob_matches(pattern, std::string(name)); }))
      unknown(pattern);
  }
  std::vector<const Op*> selected;
  for (std::size_t i = 0; i < ops_.size(); ++i) {
    if (wanted[i] && on_any(ops_[i], paths)) selected.push_back(&ops_[i]);
  }
  return selected;
}

void Catalog::unknown(std::string_view name) const {
  constexpr std::size_t longest_compared = 64;
  std::set<std::pair<std::size_t, std::string_view>> near;
  for (const Op& op : ops_) {
    for (const std::string_view known : names_of(op)) {
      if (glob_matches(std::string(name), std::string(known))) {
        throw UserError(
            fmt::format("'{}' is on the {} path, which was not chosen", printable(name), name_of(op.path)));
      }
      near.emplace(edit_distance(name.substr(0, longest_compared), known), known);
      if (near.size() > 3) near.erase(std::prev(near.end()));
    }
  }
  std::vector<std::string_view> suggestions;
  suggestions.reserve(near.size());
  for (const auto& [distance, known] : near) suggestions.push_back(known);
  throw UserError(
      fmt::format("no op matches '{}'; the nearest are {}", printable(name), fmt::join(suggestions, ", ")));
}

}  // namespace intrincheck
