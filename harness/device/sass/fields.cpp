#include "harness/device/sass/fields.hpp"

#include <algorithm>

#include "harness/device/device.hpp"
#include "harness/support/text.hpp"

namespace intrincheck::sass {

Fields::Fields(const Syntax& syntax) : syntax_(syntax), unread_(split(syntax.form, ".")) {
  if (unread_.empty()) refuse();
  opcode_ = unread_.front();
  unread_.erase(unread_.begin());
}

bool Fields::has(std::string_view modifier) {
  const auto found = std::ranges::find(unread_, modifier);
  if (found == unread_.end()) return false;
  unread_.erase(found);
  return true;
}

void Fields::ignore(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view modifier : modifiers) std::erase(unread_, modifier);
}

std::size_t Fields::take() {
  if (left() == 0) refuse();
  return next_++;
}

bool Fields::marked(std::size_t position, std::string_view mark) {
  const std::vector<std::string>& marks = operand(position).marks;
  const auto found = std::ranges::find(marks, mark);
  if (found != marks.end()) read_marks_.insert(&*found);
  return found != marks.end();
}

void Fields::require_all_read() const {
  std::size_t marks = 0;
  for (const Operand& each : syntax_.operands) marks += each.marks.size();
  if (!unread_.empty() || left() > 0 || marks != read_marks_.size()) refuse();
}

void Fields::refuse() { throw CannotRun("the evaluator does not know"); }

}  // namespace intrincheck::sass
