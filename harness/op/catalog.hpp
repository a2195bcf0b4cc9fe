// Every declared op, and the ways to name one.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>

#include "harness/op/op.hpp"

namespace intrincheck {

class Catalog {
 public:
  /// Throws std::logic_error if the path already has an op with this id.
  const Op& add(Op op);

  const std::deque<Op>& ops() const { return ops_; }

  /// For a rule that cuts across families: each op, to change anything but its id.
  std::deque<Op>& ops_to_amend() { return ops_; }

  /// The op with this id, or null.
  const Op* find(Path path, std::string_view id) const;
  Op* find(Path path, std::string_view id) { return const_cast<Op*>(std::as_const(*this).find(path, id)); }

  /// The one op that a user means by a name: an id, a CUDA name or a report name. The number of operands
  /// picks between forms that are spelled alike. Throws UserError if there is none, or several that differ.
  const Op& resolve(std::string_view name, std::span<const Path> paths,
                    std::optional<std::size_t> operands) const;

  /// The ops on these paths that any pattern matches; all of them if there is no pattern. A pattern is a name
  /// or a glob, over ops' names and families. Throws UserError for one that matches nothing.
  std::vector<const Op*> select(std::span<const std::string> patterns, std::span<const Path> paths) const;

 private:
  [[noreturn]] void unknown(std::string_view name) const;

  std::deque<Op> ops_;
  std::unordered_multimap<std::string_view, const Op*> by_id_;
};

}  // namespace intrincheck
