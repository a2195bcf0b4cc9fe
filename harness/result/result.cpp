#include "harness/result/result.hpp"

#include <algorithm>
#include <set>

#include "harness/support/text.hpp"

namespace intrincheck {

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, all_verdicts.size()> names{"pass",  "fail",        "compile-error",
                                                                    "known", "unsupported", "not-run"};
  return names.at(static_cast<std::size_t>(verdict));
}

namespace {

constexpr std::array<std::string_view, 8> symptom_names{"wrong-result",  "rejected", "compiler-crash",
                                                        "compiler-hang", "fault",    "kernel-hang",
                                                        "endless-loop",  "other"};

}  // namespace

std::string_view name_of(Symptom symptom) { return symptom_names.at(static_cast<std::size_t>(symptom)); }

std::optional<Symptom> parse_symptom(std::string_view name) {
  const auto* const found = std::ranges::find(symptom_names, name);
  return found == symptom_names.end() ? std::nullopt
                                      : std::optional(static_cast<Symptom>(found - symptom_names.begin()));
}

std::string key_of(const Result& result) {
  return result.program + " " + std::string(name_of(result.path)) + " " + result.arch + " " +
         result.toolchain + " " + result.device;
}

}  // namespace intrincheck
