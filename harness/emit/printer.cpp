#include "harness/emit/printer.hpp"

#include <fmt/format.h>

#include "harness/support/text.hpp"

namespace intrincheck {

std::string filled_in(std::string code, const Values& results, const Values& operands) {
  for (std::size_t i = 0; i < results.size(); ++i)
    code = replace_all(code, fmt::format("@{}", i), results[i].text);
  for (std::size_t i = 0; i < operands.size(); ++i)
    code = replace_all(code, fmt::format("${}", i), operands[i].text);
  return code;
}

}  // namespace intrincheck
