#include "tests/support/random_program.hpp"

#include <fmt/format.h>

namespace intrincheck::test {
namespace {

class Writer {
 public:
  Writer(Random random, const std::vector<std::string>& binary, const std::string& comparison)
      : random_(random), binary_(binary), comparison_(comparison) {}

  std::string program() {
    visible_ = {random_.below(4) == 0 ? "A" : "a", "b"};
    // Every input must have a use.
    const std::string first = fmt::format("{}({},b)", binary_.front(), visible_.front());
    const std::string body = block(2);
    return fmt::format("{},{}", body, first);
  }

 private:
  std::string operand() {
    if (random_.below(8) == 0) return fmt::format("{:#x}", random_.bits(32));
    // The latest values are the likeliest, so that few are dead.
    return visible_[visible_.size() - 1 - random_.below(1 + random_.below(visible_.size()))];
  }

  std::string call(const std::string& op) {
    const std::string first = operand();
    return fmt::format("{}({},{})", op, first, visible_[random_.below(visible_.size())]);
  }

  std::string fresh_name() { return fmt::format("v{}", ++names_); }

  std::string value(int depth) {
    const std::uint64_t kind = random_.below(depth == 0 ? 3 : 5);
    if (kind == 0) return fmt::format("load.{}.b32({})", space_, operand());
    if (kind < 3) return call(random_.pick(binary_));
    if (kind == 3) {
      const std::string condition = call(comparison_);
      const std::string first = block(depth - 1);
      return fmt::format("if({}){{{}}}else{{{}}}", condition, first, block(depth - 1));
    }
    const std::string start = operand();
    const std::string variable = visible_.emplace_back(fresh_name());
    const std::string body = block(depth - 1);
    const std::string condition = call(comparison_);
    visible_.pop_back();
    return fmt::format("loop({},{}={}){{{}}}while({})", 1 + random_.below(4), variable, start, body,
                       condition);
  }

  std::string block(int depth) {
    const std::size_t outer = visible_.size();
    std::string text;
    for (std::uint64_t left = 1 + random_.below(3); left > 0; --left) {
      if (random_.below(3) == 0) text += call(fmt::format("store.{}.b32", space_)) + ";";
      const std::string defined = value(depth);
      text += fmt::format("{}={};", visible_.emplace_back(fresh_name()), defined);
    }
    text += visible_.back();
    visible_.resize(outer);
    return text;
  }

  Random random_;
  const std::vector<std::string>& binary_;
  const std::string& comparison_;
  std::string space_ = random_.pick(std::vector<std::string>{"local", "shared", "global"});
  std::vector<std::string> visible_;
  int names_ = 0;
};

}  // namespace

std::string random_program(Random random, const std::vector<std::string>& binary,
                           const std::string& comparison) {
  return Writer(random, binary, comparison).program();
}

}  // namespace intrincheck::test
