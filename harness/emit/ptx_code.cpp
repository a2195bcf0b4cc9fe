#include "harness/emit/ptx_code.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "harness/kernel/surroundings.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {

int register_bits(Type type) { return std::max(storage_bits(type), 16); }

std::string ptx_code(const Op& op, std::span<const std::string> results,
                     std::span<const std::string> operands) {
  std::string code = op.code;
  std::string before;
  std::string after;
  int count = 0;
  // A predicate or a byte goes through a register that the statement declares itself.
  const auto own_register = [&](const std::string& outer, Type type, bool is_result) {
    if (type.format != pred && type.width != 8) return outer;
    const bool is_truth = type.format == pred;
    const std::string name = fmt::format("{}{}", is_truth ? "p" : "byte", count++);
    before += fmt::format(".reg {} {}; ", is_truth ? ".pred" : ".b8", name);
    if (is_result) {
      after += is_truth ? fmt::format(" selp.u32 {}, 1, 0, {};", outer, name)
                        : fmt::format(" cvt.u16.u8 {}, {};", outer, name);
    } else {
      before += is_truth ? fmt::format("setp.ne.u32 {}, {}, 0; ", name, outer)
                         : fmt::format("cvt.u8.u16 {}, {}; ", name, outer);
    }
    return name;
  };
  for (std::size_t i = 0; i < results.size(); ++i)
    code = replace_all(code, fmt::format("@{}", i), own_register(results[i], op.results[i], true));
  for (std::size_t i = 0; i < operands.size(); ++i) {
    code = replace_all(
        code, fmt::format("${}", i),
        std::cmp_equal(i, op.immediate) ? operands[i] : own_register(operands[i], op.operands[i], false));
  }
  code = before + code + after;
  return contains(code, ".reg") ? "{ " + code + " }" : code;
}

}  // namespace intrincheck
